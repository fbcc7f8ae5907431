//! The table of layouts: what a name says about a file's part in a case.

pub mod pattern;

use std::path::Path;
use std::sync::LazyLock;

use self::pattern::{Match, Pattern};
use crate::support::files;
use crate::support::search::is_hidden;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileRole {
    Input,
    Answer,
}

/// Whether a fitting name alone marks a case, or only a fitting pair does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Recognition {
    /// The name is enough, so an input with no answer is MISSING.
    ByName,
    /// The name could be anything, until two such names nearby make a pair.
    ByPair,
}

/// The words that `{IN}` and `{OUT}` stand for. Of several answers to one input, the one with the
/// earliest word wins, since a second `X.out` is usually the user's own output.
const IN: &str = "in,inp,input,stdin";
const OUT: &str = "ans,answer,expected_output,expected-output,expected,out,output,stdout";

/// Input pattern, answer pattern, and how it is recognised. The first row that fits a name decides.
/// [`super::pattern`] explains the signs.
const FILE_LAYOUTS: &[(&str, &str, Recognition)] = &[
    ("*.{IN}", "*.{OUT,golden,ok,sol,exp}", Recognition::ByName),
    ("*.{IN}.#", "*.{OUT}.#", Recognition::ByName),
    ("*.{IN}.txt", "*.{OUT}.txt", Recognition::ByName),
    ("%", "%.a", Recognition::ByName),
    ("{IN}*.txt", "{OUT}*.txt", Recognition::ByName),
    ("{IN}", "{OUT}", Recognition::ByPair),
    ("{IN}#", "{OUT}#", Recognition::ByPair),
    ("{IN}_#", "{OUT}_#", Recognition::ByPair),
    ("{IN}-#", "{OUT}-#", Recognition::ByPair),
    ("{IN,i}.#", "{OUT,o}.#", Recognition::ByPair),
    ("*{IN}*.txt", "*{OUT}*.txt", Recognition::ByPair),
    ("*{IN}*.dat", "*{OUT}*.dat", Recognition::ByPair),
    ("*{IN}*.json", "*{OUT}*.json", Recognition::ByPair),
    ("*{IN}*.csv", "*{OUT}*.csv", Recognition::ByPair),
];

/// For suites that keep their inputs in one folder and their answers in another beside it.
const FOLDER_LAYOUT: (&str, &str, Recognition) =
    ("{IN,inputs}", "{OUT,outputs,answers,expected_outputs}", Recognition::ByName);

/// The word that `bless` gives to the answer of an input with this word.
const ANSWER_FOR_INPUT_WORD: [(&str, &str); 6] = [
    ("in", "out"),
    ("inp", "out"),
    ("input", "output"),
    ("inputs", "outputs"),
    ("stdin", "stdout"),
    ("i", "o"),
];

/// A name that no layout knows is more likely an answer's than an input's if it holds one of these.
pub const SIGNS_OF_AN_ANSWER: [&str; 9] =
    ["ans", "out", "exp", "res", "sol", "gold", "correct", "snap", "want"];

static FILES: LazyLock<Vec<Layout>> =
    LazyLock::new(|| FILE_LAYOUTS.iter().map(Layout::of).collect());
static FOLDERS: LazyLock<Layout> = LazyLock::new(|| Layout::of(&FOLDER_LAYOUT));

struct Layout {
    input: Pattern,
    answer: Pattern,
    recognition: Recognition,
}

impl Layout {
    fn of(&(input, answer, recognition): &(&str, &str, Recognition)) -> Self {
        let parse = |text: &str| Pattern::parse(&text.replace("IN", IN).replace("OUT", OUT));
        Self { input: parse(input), answer: parse(answer), recognition }
    }

    fn fits<'a>(&self, name: &'a [u8]) -> impl Iterator<Item = (FileRole, Match<'a>)> {
        let inputs = self.input.matches(name).into_iter().map(|found| (FileRole::Input, found));
        inputs.chain(self.answer.matches(name).into_iter().map(|found| (FileRole::Answer, found)))
    }
}

/// One way to read a file's name.
#[derive(Debug, Clone, Copy)]
pub struct NameMatch<'a> {
    /// The index of its row in the table.
    pub layout: usize,
    pub role: FileRole,
    pub found: Match<'a>,
}

impl<'a> NameMatch<'a> {
    /// The one match of a name that is enough by itself, or else every possible one.
    pub fn all_of(name: &'a [u8]) -> Vec<Self> {
        let mut name_matches = Vec::new();
        for (index, layout) in FILES.iter().enumerate() {
            for (role, found) in layout.fits(name) {
                name_matches.push(Self { layout: index, role, found });
                if layout.recognition == Recognition::ByName {
                    return name_matches;
                }
            }
        }
        name_matches
    }

    pub fn recognition(&self) -> Recognition {
        FILES[self.layout].recognition
    }

    /// Whether a lone file of this name is worth a warning. `log_in.txt` is not.
    pub fn is_suggestive(&self) -> bool {
        let mut rest = self.found.wildcards.into_iter().flatten();
        self.found.word.len() > "out".len()
            || self.found.wildcards == [b"", b""]
            || rest.any(u8::is_ascii_digit)
    }

    /// The name of this input's answer, with `word` or else the usual one.
    pub fn answer_name(&self, word: Option<&[u8]>) -> Vec<u8> {
        let usual = answer_word(self.found.word);
        FILES[self.layout].answer.fill(self.found.wildcards, word.unwrap_or(usual.as_bytes()))
    }
}

/// Whether a file's name alone makes it an input or an answer.
pub fn has_case_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    NameMatch::all_of(name)
        .first()
        .is_some_and(|name_match| name_match.recognition() == Recognition::ByName)
}

/// Whether a file that lies directly in this folder has a case's name.
pub fn holds_case_names(folder: &Path) -> bool {
    let mut names = files::entries_of(folder).map(|entry| entry.file_name());
    names.any(|name| {
        !is_hidden(&name) && has_case_name(name.as_ref()) && folder.join(name).is_file()
    })
}

/// The usual extensions of an answer, the best first.
pub fn answer_extensions() -> impl Iterator<Item = &'static str> {
    OUT.split(',').chain(["golden"])
}

/// The role of the files under a folder of this name, and its rank among such folders.
pub fn folder_role(name: &[u8]) -> Option<(FileRole, usize)> {
    FOLDERS.fits(name).next().map(|(role, found)| (role, found.word_rank))
}

/// The word for an answer that goes with this word for an input, in the same letter case.
pub fn answer_word(input_word: &[u8]) -> String {
    let pair = ANSWER_FOR_INPUT_WORD
        .iter()
        .find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(input_word));
    let mut word = pair.map_or("", |(_, answer)| answer).to_owned();
    if !input_word.iter().any(u8::is_ascii_lowercase) {
        word.make_ascii_uppercase();
    } else if input_word[0].is_ascii_uppercase() && !word.is_empty() {
        word[..1].make_ascii_uppercase();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_match(name: &str) -> NameMatch<'_> {
        NameMatch::all_of(name.as_bytes())[0]
    }

    #[test]
    fn an_input_and_its_answer_share_a_layout_and_its_wildcards() {
        let pairs = [
            ("a.b.in", "a.b.golden"),
            ("x.stdin", "x.stdout"),
            ("kamen.in.10a", "kamen.out.10a"),
            ("a.in.txt", "a.expected.txt"),
            ("01", "01.a"),
            ("input.txt", "expected_output.txt"),
            ("IN1.TXT", "ans1.txt"),
            ("input", "output"),
            ("in1", "out1"),
            ("input_7", "output_7"),
            ("I.1", "O.1"),
            ("sample_input_1.txt", "sample_output_1.txt"),
            ("1.in.json", "1.out.json"),
        ];
        for (input, answer) in pairs {
            let [input, answer] = [input, answer].map(name_match);
            assert_eq!((input.role, answer.role), (FileRole::Input, FileRole::Answer), "{input:?}");
            assert_eq!(
                (input.layout, input.found.wildcards),
                (answer.layout, answer.found.wildcards)
            );
        }
    }

    #[test]
    fn a_word_counts_only_as_a_whole() {
        for name in
            ["index.txt", "login.txt", "outline", "main.cpp", "gen_input.py", "a.in.bak", "1a"]
        {
            assert!(NameMatch::all_of(name.as_bytes()).is_empty(), "{name}");
        }
    }

    #[test]
    fn the_judges_answer_outranks_an_output() {
        let ranks = ["a.ans", "a.expected", "a.out", "a.golden"]
            .map(|name| name_match(name).found.word_rank);
        assert!(ranks.is_sorted_by(|better, worse| better < worse));
    }

    #[test]
    fn a_new_answer_is_named_in_the_inputs_style() {
        let names = [
            ("a.in", "a.out"),
            ("P.INP", "P.OUT"),
            ("INPUT1.TXT", "OUTPUT1.TXT"),
            ("Input1.txt", "Output1.txt"),
            ("x.stdin", "x.stdout"),
            ("I.3", "O.3"),
            ("07", "07.a"),
        ];
        for (input, answer) in names {
            assert_eq!(name_match(input).answer_name(None), answer.as_bytes());
        }
    }
}
