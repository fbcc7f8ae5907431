//! How each placeholder in shell code is quoted. This follows quotes and brackets, and no grammar.

use std::collections::VecDeque;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

/// `<<END`, `<<-'END'` or the like, with the word that ends the document.
static HERE_DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^<<-?[ \t]*(?:'([^']*)'|"([^"]*)"|\\?([^\s;|&<>()'"]+))"#)
        .expect("the pattern is valid")
});

static CASE_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^case\s+\S+\s+in\s").expect("the pattern is valid"));

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Bare,
    /// As bare, but `)` ends a pattern and closes nothing.
    InCase,
    Single,
    Double,
    Backticks,
    Comment,
    HereDocument,
    Arithmetic,
    /// In `$'` and `'`.
    WithEscapes,
}

pub struct Place<'a> {
    pub offset: usize,
    pub name: &'a str,
    pub quoting: Quoting,
}

#[derive(Default)]
struct Nesting<'a> {
    open: Vec<Quoting>,
    /// The words that will end the here-documents which have been announced.
    document_ends: VecDeque<&'a [u8]>,
}

/// Each place where one of the `names` stands in the code.
pub fn places<'a>(code: &[u8], names: &[&'a str]) -> Vec<Place<'a>> {
    let mut places = Vec::new();
    let mut nesting = Nesting::default();
    let mut offset = 0;
    while offset < code.len() {
        let (before, rest) = code.split_at(offset);
        offset += match names.iter().find(|name| rest.starts_with(name.as_bytes())) {
            Some(name) => {
                places.push(Place { offset, name, quoting: nesting.innermost() });
                name.len()
            }
            None => nesting.follow(before, rest),
        };
    }
    places
}

impl<'a> Nesting<'a> {
    fn innermost(&self) -> Quoting {
        self.open.last().copied().unwrap_or(Quoting::Bare)
    }

    /// Takes in the sign that `rest` starts with, and returns that sign's length.
    fn follow(&mut self, before: &[u8], rest: &'a [u8]) -> usize {
        use Quoting::*;
        let starts_a_word = before.last().is_none_or(u8::is_ascii_whitespace);
        let (opened, len): (&[Quoting], usize) = match (self.innermost(), rest) {
            (HereDocument, _) => return self.follow_document(before, rest),
            // The line's end may also start a here-document, so it is looked at again.
            (Comment, [b'\n', ..]) => return self.close(0),
            (Single | WithEscapes, [b'\'', ..])
            | (Double, [b'"', ..])
            | (Backticks, [b'`', ..])
            | (Bare | Arithmetic, [b')', ..]) => return self.close(1),
            (Single | Comment, _) => (&[], 1),
            (_, [b'\\', _, ..]) => (&[], 2),
            (WithEscapes, _) => (&[], 1),
            (_, [b'$', b'(', b'(', ..]) => (&[Arithmetic, Arithmetic], 3),
            (_, [b'$', b'(', ..]) => (&[Bare], 2),
            (_, [b'`', ..]) => (&[Backticks], 1),
            (Arithmetic, [b'(', ..]) => (&[Arithmetic], 1),
            (Double | Arithmetic, _) => (&[], 1),
            (InCase, _) if rest.starts_with(b"esac") => return self.close("esac".len()),
            (_, [b'c', ..]) if CASE_START.is_match(rest) => (&[InCase], 1),
            (_, [b'(', ..]) => (&[Bare], 1),
            (_, [b'$', b'\'', ..]) => (&[WithEscapes], 2),
            (_, [b'\'', ..]) => (&[Single], 1),
            (_, [b'"', ..]) => (&[Double], 1),
            (_, [b'#', ..]) if starts_a_word => (&[Comment], 1),
            (_, [b'<', b'<', b'<', ..]) => (&[], 3),
            (_, [b'<', b'<', ..]) => {
                let end = HERE_DOCUMENT.captures(rest).map(|found| found.extract::<1>().1[0]);
                self.document_ends.extend(end);
                (&[], 2)
            }
            (_, [b'\n', ..]) if !self.document_ends.is_empty() => (&[HereDocument], 1),
            _ => (&[], 1),
        };
        self.open.extend(opened);
        len
    }

    fn follow_document(&mut self, before: &[u8], rest: &[u8]) -> usize {
        let line = before.ends_with(b"\n").then(|| rest.lines().next()).flatten();
        let is_the_end = |line: &&[u8]| {
            self.document_ends.front() == Some(&line.trim_start_with(|letter| letter == '\t'))
        };
        let Some(end) = line.filter(is_the_end) else { return 1 };
        self.document_ends.pop_front();
        self.close(end.len())
    }

    fn close(&mut self, len: usize) -> usize {
        self.open.pop();
        len
    }
}
