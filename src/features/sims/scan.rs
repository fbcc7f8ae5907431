//! Reading an input's values, and saying exactly where one is wrong.

use std::ops::{Range, RangeInclusive};

use fearless_simd::Level;

use super::digits;
use crate::program::NoAnswer;
use crate::support::text::{Printable, position_after};
use crate::support::units::grouped;

/// A cursor over an input whose values are separated by whitespace.
pub struct Scanner<'a> {
    text: &'a [u8],
    offset: usize,
    /// Where the value read last begins.
    start: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self::at(text, 0)
    }

    pub fn at(text: &'a [u8], offset: usize) -> Self {
        Self { text, offset, start: offset }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Bounds how many values can still come, whatever a header claims.
    pub fn bytes_left(&self) -> usize {
        self.text.len() - self.offset
    }

    /// Reads a number within `range`; `what` names it in the error. A number too large for `usize`
    /// counts as `usize::MAX`.
    pub fn number(&mut self, what: &str, range: RangeInclusive<usize>) -> Result<usize, NoAnswer> {
        match self.short_number(&range) {
            Some(value) => Ok(value),
            None => self.any_number(what, range),
        }
    }

    /// Appends `count` numbers, all under 65,536.
    pub fn numbers(
        &mut self,
        count: usize,
        what: &str,
        range: RangeInclusive<usize>,
        into: &mut Vec<u16>,
    ) -> Result<(), NoAnswer> {
        let filled = into.len();
        // A header may claim more numbers than the input can hold. One slot more than the bytes
        // left is enough to reach the error, and avoids a huge allocation.
        into.resize(filled + count.min(self.bytes_left() + 1), 0);
        let mut slots = &mut into[filled..];
        while !slots.is_empty() {
            let (numbers, bytes) =
                digits::read_run(Level::new(), &self.text[self.offset..], &range, slots);
            self.offset += bytes;
            // The run stopped within a block of something unusual or of the end of the list, so
            // read one block's worth of numbers singly.
            let end = slots.len().min(numbers + digits::BLOCK_NUMBERS);
            for slot in &mut slots[numbers..end] {
                *slot = self.number(what, range.clone())? as u16;
            }
            slots = &mut slots[end..];
        }
        Ok(())
    }

    /// The fast path of [`Self::number`]. It consumes nothing when it returns `None`.
    fn short_number(&mut self, range: &RangeInclusive<usize>) -> Option<usize> {
        let (value, bytes) = digits::read_one(&self.text[self.offset..])?;
        range.contains(&value).then(|| {
            self.start = self.offset;
            self.offset += bytes;
            value
        })
    }

    /// The slow path of [`Self::number`], for any length and any whitespace.
    #[cold]
    fn any_number(&mut self, what: &str, range: RangeInclusive<usize>) -> Result<usize, NoAnswer> {
        let word = self.word();
        let value = word.iter().try_fold(0usize, |value, byte| {
            let digit = char::from(*byte).to_digit(10)?;
            Some(value.saturating_mul(10).saturating_add(digit as usize))
        });
        value.filter(|value| !word.is_empty() && range.contains(value)).ok_or_else(|| {
            self.refuse(match range.into_inner() {
                (low, usize::MAX) => format!("{what} ({low} or more)"),
                (low, high) => format!("{what} ({low} to {})", grouped(high)),
            })
        })
    }

    /// The next run of characters other than whitespace; empty at the end of the input.
    pub fn word(&mut self) -> &'a [u8] {
        while let width @ 1.. = space_width(&self.text[self.offset..]) {
            self.offset += width;
        }
        self.start = self.offset;
        let word = self.last_word();
        self.offset += word.len();
        self.offset += space_width(&self.text[self.offset..]);
        word
    }

    /// The text of the value read last.
    pub fn last_word(&self) -> &'a [u8] {
        let rest = &self.text[self.start..];
        let first_space = (0..rest.len()).find(|&at| space_width(&rest[at..]) > 0);
        &rest[..first_space.unwrap_or(rest.len())]
    }

    /// Passes the next `len` bytes if `accept` returns true for them, and says where they are.
    pub fn take_if(
        &mut self,
        len: usize,
        accept: impl FnOnce(&[u8]) -> bool,
    ) -> Option<Range<usize>> {
        let place = self.offset..self.offset + len;
        self.text.get(place.clone()).filter(|bytes| accept(bytes))?;
        self.offset = place.end;
        Some(place)
    }

    /// Takes the next word if it is `wanted`.
    pub fn take_word(&mut self, wanted: &[u8]) -> bool {
        let before = self.offset;
        let matches = self.word() == wanted;
        if !matches {
            self.offset = before;
        }
        matches
    }

    /// Fails unless only whitespace is left.
    pub fn finish(&mut self) -> Result<(), NoAnswer> {
        if self.word().is_empty() { Ok(()) } else { Err(self.refuse("the end of the input")) }
    }

    /// An error that points at the value read last and quotes it.
    pub fn refuse(&self, expected: impl Into<String>) -> NoAnswer {
        let found = match self.last_word() {
            [] => "the end of the input".to_owned(),
            word => format!("'{}'", Printable::of(&word[..word.len().min(200)]).clipped(40)),
        };
        self.refuse_within(0, expected, found)
    }

    /// An error that points `offset` bytes into the value read last.
    pub fn refuse_within(
        &self,
        offset: usize,
        expected: impl Into<String>,
        found: String,
    ) -> NoAnswer {
        let (line, column) = position_after(&self.text[..self.start + offset]);
        NoAnswer::Refused { line, column, expected: expected.into(), found }
    }
}

/// The length in bytes of the whitespace character that `text` starts with, or 0 if there is none.
fn space_width(text: &[u8]) -> usize {
    match text {
        [b' ' | b'\t'..=b'\r', ..] => 1,
        // U+00A0, the no-break space.
        [0xC2, 0xA0, ..] => 2,
        // U+2007 and U+202F, two more no-break spaces, and U+3000, the ideographic space.
        [0xE2, 0x80, 0x87 | 0xAF, ..] | [0xE3, 0x80, 0x80, ..] => 3,
        _ => 0,
    }
}
