//! The end of what a helper printed.

use crate::os::Captured;
use crate::support::text::{Content, tail_lines};

const LAST_WORDS_LINES: usize = 5;

pub fn last_words(stderr: &Captured) -> String {
    tail_lines(&stderr.end, LAST_WORDS_LINES).iter().map(|line| format!("\n{line}")).collect()
}

pub fn end_of(text: &Content) -> Vec<u8> {
    text.skip(text.len().saturating_sub(Captured::END_BYTES as u64))
        .bytes()
        .map(Vec::from)
        .unwrap_or_default()
}
