//! Noticing an answer that lies beside its input under a name that no layout knows.
//!
//! Advising `bless` there would replace the judge's answer with the program's own.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::cases::layout::SIGNS_OF_AN_ANSWER;
use crate::os::files::is_program;
use crate::support::paths;

/// Files of these kinds are often named after a case, and are not its answer.
const NEVER_ANSWERS: [&str; 26] = [
    "args", "bak", "c", "cc", "class", "cpp", "desc", "err", "exe", "go", "h", "hint",
    "interaction", "java", "jpg", "js", "kt", "md", "o", "pas", "pdf", "png", "py", "rs", "sh",
    "yaml",
];

pub struct PossibleAnswers<'a> {
    root: &'a Path,
    by_stem: HashMap<String, PathBuf>,
    /// Only names with a word that suggests an answer: `result3.txt` for `input3.txt`.
    by_digits: HashMap<String, PathBuf>,
    /// Folders beside an `in` folder, under names that no layout knows.
    other_folders: Vec<PathBuf>,
}

impl<'a> PossibleAnswers<'a> {
    pub fn among(root: &'a Path, spare_files: &[PathBuf], other_folders: Vec<PathBuf>) -> Self {
        let mut possible_answers =
            Self { root, by_stem: HashMap::new(), by_digits: HashMap::new(), other_folders };
        let mut candidates: Vec<&PathBuf> =
            spare_files.iter().filter(|path| may_be_answer(&root.join(path))).collect();
        candidates.sort();
        for path in candidates {
            let name = lower_case(path.file_name().unwrap_or_default());
            if SIGNS_OF_AN_ANSWER.iter().any(|word| name.contains(word)) {
                possible_answers.by_digits.entry(digits(&name)).or_insert_with(|| path.clone());
            }
            possible_answers.by_stem.entry(stem(&name)).or_insert_with(|| path.clone());
        }
        possible_answers
    }

    pub fn of(&self, input: &OsStr) -> Option<PathBuf> {
        let name = lower_case(input);
        // With no number to go by, only `input.txt` and the like can be told to go with `result.txt`.
        let by_digits = self
            .by_digits
            .get(&digits(&name))
            .filter(|_| !digits(&name).is_empty() || name.starts_with("in"));
        let beside =
            self.by_stem.get(&stem(&name)).or_else(|| self.by_stem.get(&name)).or(by_digits);
        let elsewhere = || {
            self.other_folders
                .iter()
                .map(|folder| folder.join(input))
                .find(|path| self.root.join(path).is_file())
        };
        beside.cloned().or_else(elsewhere)
    }
}

fn may_be_answer(path: &Path) -> bool {
    let extension = paths::extension(path);
    !NEVER_ANSWERS.contains(&extension) && !extension.ends_with('~') && !is_program(path)
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn stem(name: &str) -> String {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()
}

fn digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_digit).collect()
}
