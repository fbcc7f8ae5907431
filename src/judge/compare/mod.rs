//! Decides whether an output is right, in one pass and bounded memory. `diff` explains the result.

mod lines;
mod numbers;
mod only_numbers;
#[cfg(test)]
mod tests;
mod tokens;

use std::io;

pub use numbers::numeric_error;
pub use only_numbers::{PROMPT_ENDS, Reduced};
pub use tokens::is_space;

use crate::model::{CompareMode, Comparison, Dialect, Letters};
use crate::support::text::{Content, Cursor, encoding};

/// One thing for the expected text and one for the actual output.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Both<T> {
    pub expected: T,
    pub actual: T,
}

impl<T> Both<T> {
    pub fn map<'a, U>(&'a self, convert: impl Fn(&'a T) -> U) -> Both<U> {
        Both { expected: convert(&self.expected), actual: convert(&self.actual) }
    }

    pub fn try_map<'a, U>(
        &'a self,
        convert: impl Fn(&'a T) -> io::Result<U>,
    ) -> io::Result<Both<U>> {
        Ok(Both { expected: convert(&self.expected)?, actual: convert(&self.actual)? })
    }

    pub fn zip<'a, U>(&'a self, other: &'a Both<U>) -> Both<(&'a T, &'a U)> {
        Both { expected: (&self.expected, &other.expected), actual: (&self.actual, &other.actual) }
    }
}

/// What a pass over two texts found.
#[derive(Debug, Default)]
pub struct Differences {
    /// The offsets at which the first few differing lines, or tokens, part ways.
    pub spots: Vec<Both<u64>>,
    /// Lines or tokens that differ from the one at the same position.
    pub count: u64,
    /// Lines of the actual output that hold a difference.
    pub lines: u64,
    most_spots: usize,
}

impl Differences {
    fn none(extent: Extent) -> Self {
        let most_spots = match extent {
            Extent::FirstDifference => 1,
            Extent::Everything { spots } => spots,
        };
        Self { most_spots, ..Self::default() }
    }

    /// Records a difference. `is_first_on_line` says that its line has no earlier one.
    fn add(&mut self, spot: Both<u64>, is_first_on_line: bool) {
        if is_first_on_line && self.spots.len() < self.most_spots {
            self.spots.push(spot);
        }
        self.count += 1;
        self.lines += u64::from(is_first_on_line);
    }
}

/// How far a pass goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    FirstDifference,
    /// This many places of difference are remembered, and the rest are only counted.
    Everything {
        spots: usize,
    },
}

impl Comparison {
    /// The texts as this mode sees them. Unless it is exact, the expected one is decoded and neither has
    /// final whitespace. An output is never decoded, since no judge would do that.
    pub fn prepare(&self, texts: &Both<Content>) -> io::Result<Both<Content>> {
        if self.mode == CompareMode::Exact {
            return Ok(texts.clone());
        }
        let decoded = encoding::decode(&texts.expected)?;
        // An output that has the very bytes of the file is right, however that was saved.
        let is_as_saved = !decoded.is_same(&texts.expected) && Self::EXACT.accepts(texts)?;
        let texts = if is_as_saved {
            texts.clone()
        } else {
            Both { expected: decoded, actual: texts.actual.clone() }
        };
        if self.dialect != Dialect::Own {
            return Ok(texts);
        }
        texts.try_map(|text| {
            let is_kept = |byte| byte != b'\n' && !self.is_blank(byte);
            Ok(text.slice(0..text.after_last(text.len(), is_kept)?))
        })
    }

    /// Compares texts that have been through [`Self::prepare`].
    pub fn differences(&self, texts: &Both<Content>, extent: Extent) -> io::Result<Differences> {
        let cursors = texts.map(Content::cursor);
        match self.mode {
            CompareMode::Lines | CompareMode::Exact => lines::differences(self, cursors, extent),
            CompareMode::Tokens => tokens::differences(self, cursors, extent),
        }
    }

    pub fn accepts(&self, texts: &Both<Content>) -> io::Result<bool> {
        Ok(self.differences(&self.prepare(texts)?, Extent::FirstDifference)?.count == 0)
    }

    /// Whether two tokens that are not the same text are numbers within the tolerance.
    fn are_close(&self, expected: &[u8], actual: &[u8]) -> bool {
        self.tolerance.is_some_and(|tolerance| match self.dialect {
            Dialect::Own => tolerance.accepts(expected, actual),
            Dialect::Icpc | Dialect::IcpcWithSpaces => tolerance.accepts_as_icpc(expected, actual),
        })
    }

    /// Whether this byte is forgiven at the end of a line.
    pub fn is_blank(&self, byte: u8) -> bool {
        match self.mode {
            CompareMode::Exact => false,
            CompareMode::Lines => matches!(byte, b' ' | b'\t' | b'\r'),
            CompareMode::Tokens => byte != b'\n' && is_space(byte),
        }
    }

    /// The length of the start that two texts share.
    pub fn shared_start(&self, left: &[u8], right: &[u8]) -> usize {
        let equal = |a: &[u8], b: &[u8]| {
            a == b || self.letters == Letters::AnyCase && a.eq_ignore_ascii_case(b)
        };
        let mut len = 0;
        // Each step compares up to `most` blocks of `stride` bytes. Differences often lie close
        // together, so the blocks start small and grow; they shrink again to find the exact byte.
        for (stride, most) in [(1, 16), (64, 8), (4096, usize::MAX), (64, 64), (1, 64)] {
            let pairs = left[len..].chunks_exact(stride).zip(right[len..].chunks_exact(stride));
            let strides = match stride {
                1 => pairs.take(most).take_while(|(a, b)| a[0] == b[0] || equal(a, b)).count(),
                _ => pairs.take(most).take_while(|(a, b)| equal(a, b)).count(),
            };
            len += stride * strides;
            if stride == 1 && strides < most {
                break;
            }
        }
        len
    }
}

impl Both<Cursor<'_>> {
    fn offsets(&self) -> Both<u64> {
        self.map(Cursor::offset)
    }

    pub fn advance(&mut self, count: usize) {
        self.expected.advance(count);
        self.actual.advance(count);
    }
}
