//! The patterns that layouts are written in.
//!
//! | Sign | Matches |
//! |---|---|
//! | `*` | Any text |
//! | `%` | A number |
//! | `#` | A digit, then any digits and letters: `10a` |
//! | `{in,input}` | One of these words, with no other letter next to it |
//!
//! All else matches itself, in any letter case.

/// No pattern has more wildcards than this.
const WILDCARDS: usize = 2;

#[derive(Debug)]
pub struct Pattern {
    pieces: Vec<Piece>,
}

#[derive(Debug)]
enum Piece {
    Text(String),
    /// Text that must be in this very letter case.
    Exact(String),
    Wildcard(Wildcard),
    Word(Vec<String>),
}

#[derive(Debug, Clone, Copy)]
enum Wildcard {
    Anything,
    Number,
    Serial,
}

/// One way in which a name fits a pattern.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Match<'a> {
    /// What each wildcard stood for. An input and its answer have the same.
    pub wildcards: [&'a [u8]; WILDCARDS],
    /// The word in braces as the name spells it, and its place in their list.
    pub word: &'a [u8],
    pub word_rank: usize,
}

impl Pattern {
    pub fn parse(mut text: &str) -> Self {
        let mut pieces = Vec::new();
        while let Some(first) = text.chars().next() {
            let (piece, len) = match first {
                '*' => (Piece::Wildcard(Wildcard::Anything), 1),
                '%' => (Piece::Wildcard(Wildcard::Number), 1),
                '#' => (Piece::Wildcard(Wildcard::Serial), 1),
                '{' => {
                    let end = text.find('}').unwrap_or(text.len() - 1);
                    (Piece::Word(text[1..end].split(',').map(String::from).collect()), end + 1)
                }
                _ => {
                    let len = text.find(['*', '%', '#', '{']).unwrap_or(text.len());
                    (Piece::Text(text[..len].into()), len)
                }
            };
            pieces.push(piece);
            text = &text[len..];
        }
        Self { pieces }
    }

    /// A pattern that a user wrote, in which nothing but the `*` between these two is special.
    pub fn around((before, after): (&str, &str)) -> Self {
        let star = Piece::Wildcard(Wildcard::Anything);
        Self { pieces: vec![Piece::Exact(before.into()), star, Piece::Exact(after.into())] }
    }

    /// Every way in which `name` fits, starting with the one whose first wildcard is longest.
    pub fn matches<'a>(&self, name: &'a [u8]) -> Vec<Match<'a>> {
        let mut search = Matcher { name, found: Vec::new() };
        search.go_on(&self.pieces, 0, 0, Match::default());
        search.found
    }

    /// The name that has these wildcards and this word. An upper-case word makes the rest so.
    pub fn fill(&self, wildcards: [&[u8]; WILDCARDS], word: &[u8]) -> Vec<u8> {
        let is_upper = word.len() > 1 && !word.iter().any(u8::is_ascii_lowercase);
        let mut wildcards = wildcards.into_iter();
        let mut name = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) if is_upper => name.extend(text.to_ascii_uppercase().bytes()),
                Piece::Text(text) | Piece::Exact(text) => name.extend(text.bytes()),
                Piece::Wildcard(_) => name.extend(wildcards.next().unwrap_or_default()),
                Piece::Word(_) => name.extend(word),
            }
        }
        name
    }
}

impl Wildcard {
    /// The shortest and the longest start of `text` that this can stand for.
    fn lengths(self, text: &[u8]) -> std::ops::RangeInclusive<usize> {
        let run = |is_part: fn(&u8) -> bool| text.iter().take_while(|byte| is_part(byte)).count();
        match self {
            Self::Anything => 0..=text.len(),
            Self::Serial if run(u8::is_ascii_digit) > 0 => 1..=run(u8::is_ascii_alphanumeric),
            Self::Number | Self::Serial => 1..=run(u8::is_ascii_digit),
        }
    }
}

struct Matcher<'a> {
    name: &'a [u8],
    found: Vec<Match<'a>>,
}

impl<'a> Matcher<'a> {
    /// Fits `pieces` to the name from `at` on. `used` wildcards have been filled so far.
    fn go_on(&mut self, pieces: &[Piece], at: usize, used: usize, mut so_far: Match<'a>) {
        let rest = &self.name[at..];
        let starts_with = |text: &str| {
            rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()))
        };
        match pieces {
            [] if rest.is_empty() => self.found.push(so_far),
            [] => {}
            [Piece::Text(text), later @ ..] => {
                if starts_with(text) {
                    self.go_on(later, at + text.len(), used, so_far);
                }
            }
            [Piece::Exact(text), later @ ..] => {
                if rest.starts_with(text.as_bytes()) {
                    self.go_on(later, at + text.len(), used, so_far);
                }
            }
            [Piece::Wildcard(wildcard), later @ ..] => {
                for len in wildcard.lengths(rest).rev() {
                    so_far.wildcards[used] = &rest[..len];
                    self.go_on(later, at + len, used + 1, so_far);
                }
            }
            [Piece::Word(_), ..] if self.name[..at].last().is_some_and(u8::is_ascii_alphabetic) => {
            }
            [Piece::Word(words), later @ ..] => {
                for (word_rank, word) in words.iter().enumerate() {
                    if starts_with(word)
                        && !rest.get(word.len()).is_some_and(u8::is_ascii_alphabetic)
                    {
                        let with_word = Match { word: &rest[..word.len()], word_rank, ..so_far };
                        self.go_on(later, at + word.len(), used, with_word);
                    }
                }
            }
        }
    }
}
