//! Reading JSON one level at a time. Each value stays a slice of its text, which keeps its place,
//! every digit of a number, and both entries of a repeated key.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::support::text::position_after;
use crate::support::units::ByteSize;

/// Values are compared by recursion, and each level reads its text again.
pub const DEEPEST: usize = 128;
/// Both texts are held in memory.
pub const LARGEST: ByteSize = ByteSize::mib(64);

/// Why a text cannot be compared as JSON.
#[derive(Debug)]
pub struct NotJson {
    pub line: usize,
    pub column: usize,
    /// It goes on as a sentence about the text, such as `is not JSON: expected value`.
    pub cause: String,
}

/// The outermost level of a value.
pub enum Level<'a> {
    Object(Entries<'a>),
    Array(Items<'a>),
    Text(Cow<'a, str>),
    Number(&'a str),
    /// `true`, `false` or `null`.
    Word(&'a str),
}

/// The values that are still to come in an array, or the keys and values in an object. They are
/// read one at a time, since a list of them would be many times the size of their text.
#[derive(Clone)]
pub struct Items<'a>(&'a str);

/// The entries that are still to come in an object, in their order.
#[derive(Clone)]
pub struct Entries<'a>(Items<'a>);

/// The one value that `text` holds.
pub fn whole(text: &[u8]) -> Result<&RawValue, NotJson> {
    let value = serde_json::from_slice(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = if text.trim_ascii().is_empty() { "it is empty" } else { cause };
        let cause = format!("is not JSON: {cause}");
        NotJson { line: error.line().max(1), column: error.column().max(1), cause }
    })?;
    let Some(offset) = first_too_deep(text) else { return Ok(value) };
    let (line, column) = position_after(&text[..offset]);
    Err(NotJson { line, column, cause: format!("nests JSON deeper than the limit of {DEEPEST}") })
}

/// The offset of the bracket that goes past the limit, in a text that is JSON.
fn first_too_deep(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut is_in_string = false;
    let mut bytes = text.iter().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (is_in_string, byte) {
            (true, b'\\') => drop(bytes.next()),
            (_, b'"') => is_in_string = !is_in_string,
            (false, b'[' | b'{') if depth == DEEPEST => return Some(offset),
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth -= 1,
            _ => {}
        }
    }
    None
}

impl<'a> Level<'a> {
    pub fn of(value: &'a RawValue) -> Self {
        let text = value.get();
        match text.as_bytes()[0] {
            b'{' => Self::Object(Entries(Items(&text[1..]))),
            b'[' => Self::Array(Items(&text[1..])),
            b'"' => Self::Text(unescaped(value)),
            b't' | b'f' | b'n' => Self::Word(text),
            _ => Self::Number(text),
        }
    }
}

/// A string with half a surrogate pair stands for no text, so it stays as it is written.
fn unescaped(string: &RawValue) -> Cow<'_, str> {
    let text = string.get();
    if !text.contains('\\') {
        return text[1..text.len() - 1].into();
    }
    serde_json::from_str(text).map_or(text.into(), Cow::Owned)
}

impl<'a> Iterator for Items<'a> {
    type Item = &'a RawValue;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.0.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        if rest.starts_with([']', '}']) {
            return None;
        }
        let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest))
            .expect("the whole text has been read as JSON");
        self.0 = &rest[value.get().len()..];
        Some(value)
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (Cow<'a, str>, &'a RawValue);

    fn next(&mut self) -> Option<Self::Item> {
        Some((unescaped(self.0.next()?), self.0.next()?))
    }
}

impl<'a> Entries<'a> {
    /// How many bytes further on `later` is.
    pub fn distance_to(&self, later: &Self) -> usize {
        self.0.0.len() - later.0.0.len()
    }

    /// The entry that is this many bytes further on.
    pub fn at(&self, distance: usize) -> Option<(Cow<'a, str>, &'a RawValue)> {
        Self(Items(&self.0.0[distance..])).next()
    }

    /// Its key alone, which spares reading a value that may be long.
    pub fn key_at(&self, distance: usize) -> Option<Cow<'a, str>> {
        Items(&self.0.0[distance..]).next().map(unescaped)
    }
}

/// A number's exact value: whether it is negative, its digits with no zero at either end, and the
/// power of ten of the last. Absent if the exponent is too long to count with.
pub fn exact_value(number: &str) -> Option<(bool, String, i128)> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{}{fraction}", whole.trim_start_matches('-'));
    let digits = all_digits.trim_matches('0');
    if digits.is_empty() {
        return Some((false, String::new(), 0));
    }
    let final_zeros = all_digits.len() - all_digits.trim_end_matches('0').len();
    let power =
        exponent.parse::<i128>().ok()?.checked_add(final_zeros as i128 - fraction.len() as i128)?;
    Some((whole.starts_with('-'), digits.into(), power))
}
