//! Other people's bytes: reading them in bounded memory, decoding them, and showing them safely.

mod content;
pub mod encoding;
mod printable;

pub use content::{Content, Cursor, Spool};
pub use printable::{
    Printable, head_lines, path_text, shell_path, shell_word, tail_lines, whole_lines,
};

/// Whether `byte` begins a character, taking the text as UTF-8.
pub fn starts_char(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// The first character's bytes, or the first byte if that begins none.
pub fn first_char(bytes: &[u8]) -> &[u8] {
    match bstr::decode_utf8(bytes) {
        (Some(_), len) => &bytes[..len],
        (None, len) => &bytes[..len.min(1)],
    }
}

/// At most this many characters, of which the last is `…` if any were left out.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

/// The line and column, both from 1, of the byte that follows `before`.
pub fn position_after(before: &[u8]) -> (usize, usize) {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let column = before[line_start..].iter().filter(|&&byte| starts_char(byte)).count();
    (count_newlines(before) + 1, column + 1)
}

/// Finds the places of many offsets in one text, without going through it for each.
pub struct LineStarts(Vec<usize>);

impl LineStarts {
    pub fn of(text: &str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self([0].into_iter().chain(after_newlines).collect())
    }

    /// The number of the line that holds `offset`, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset)
    }

    /// The line and the column, both from 1. `text` is the one that this was made of.
    pub fn position(&self, text: &str, offset: usize) -> (usize, usize) {
        let line = self.line(offset);
        (line, position_after(&text.as_bytes()[self.0[line - 1]..offset.min(text.len())]).1)
    }
}

fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}
