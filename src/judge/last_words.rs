//! The end of what a helper printed, to go after an error's message.

use crate::os::Captured;
use crate::support::text::tail_lines;

const LAST_WORDS_LINES: usize = 5;

pub fn last_words(stderr: &Captured) -> String {
    tail_lines(&stderr.end, LAST_WORDS_LINES).iter().map(|line| format!("\n{line}")).collect()
}
