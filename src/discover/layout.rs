//! What a file's name says about its part in a case.

/// Lower ranks win when an input has several answers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Answer { rank: u8 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    /// `X.in`
    Extension,
    /// `T.in.10a`
    Infix,
    /// `input1.txt`
    Prefix,
    /// `01` and `01.a`
    Number,
    /// `sample_input_1.txt`
    Loose,
}

/// A name taken apart: `before`, the word that gives its role, and `after`.
#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub role: Role,
    pub style: Style,
    pub before: &'a [u8],
    pub word: &'a [u8],
    pub after: &'a [u8],
}

/// A second `X.out` is usually the user's own output, so it comes last.
const WORDS: [(&str, Role); 7] = [
    ("input", Role::Input),
    ("inp", Role::Input),
    ("in", Role::Input),
    ("ans", Role::Answer { rank: 0 }),
    ("expected", Role::Answer { rank: 1 }),
    ("output", Role::Answer { rank: 2 }),
    ("out", Role::Answer { rank: 2 }),
];

pub fn role_of(word: &[u8]) -> Option<Role> {
    WORDS.iter().find(|(known, _)| word.eq_ignore_ascii_case(known.as_bytes())).map(|found| found.1)
}

/// The word for an answer that goes with this word for an input, in the same letter case.
pub fn answer_word(input_word: &[u8]) -> &'static str {
    match (input_word.len() == "input".len(), input_word) {
        (true, b"INPUT") => "OUTPUT",
        (true, b"Input") => "Output",
        (true, _) => "output",
        (false, b"IN" | b"INP") => "OUT",
        (false, _) => "out",
    }
}

impl<'a> Name<'a> {
    pub fn parse(name: &'a [u8]) -> Option<Self> {
        let is_number = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
        let is_dot = |byte: &u8| *byte == b'.';
        let Some(dot) = name.iter().rposition(is_dot) else {
            return is_number(name).then_some(Self {
                role: Role::Input,
                style: Style::Number,
                before: name,
                word: b"",
                after: b"",
            });
        };
        let (stem, extension) = (&name[..dot], &name[dot + 1..]);
        let named = |style, before, word, after| {
            Some(Self { role: role_of(word)?, style, before, word, after })
        };
        if is_number(stem) && extension.eq_ignore_ascii_case(b"a") {
            return Some(Self {
                role: Role::Answer { rank: 0 },
                style: Style::Number,
                before: stem,
                word: extension,
                after: b"",
            });
        }
        let is_text = extension.eq_ignore_ascii_case(b"txt");
        let infix = || {
            let dot = stem.iter().rposition(is_dot)?;
            let is_numbered = extension.first()?.is_ascii_digit()
                && extension.iter().all(u8::is_ascii_alphanumeric);
            named(Style::Infix, &stem[..=dot], &stem[dot + 1..], extension)
                .filter(|_| is_text || is_numbered)
        };
        let prefix = || {
            let (word, rest) =
                stem.split_at(stem.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
            named(Style::Prefix, b"", word, rest).filter(|_| is_text)
        };
        named(Style::Extension, &name[..=dot], extension, b"").or_else(infix).or_else(prefix)
    }

    /// One reading for each role's word that stands anywhere in a text file's name.
    pub fn loose_readings(name: &'a [u8]) -> impl Iterator<Item = Self> {
        let (stem, extension) = name.split_at(name.len().saturating_sub(".txt".len()));
        let stem = if extension.eq_ignore_ascii_case(b".txt") { stem } else { b"" };
        let mut end = 0;
        stem.chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic()).filter_map(
            move |word| {
                end += word.len();
                let (before, after) = (&stem[..end - word.len()], &stem[end..]);
                Some(Self { role: role_of(word)?, style: Style::Loose, before, word, after })
            },
        )
    }

    /// The name of this input's answer, given the whole of its own and the word to use.
    pub fn answer_name(&self, whole: &[u8], word: &[u8]) -> Vec<u8> {
        match self.style {
            Style::Number => [whole, b".a"].concat(),
            _ => [self.before, word, &whole[self.before.len() + self.word.len()..]].concat(),
        }
    }
}
