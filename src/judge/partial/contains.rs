//! Finding an answer's lines in an output, in order, each as whole words and numbers.

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use bstr::ByteSlice;

use super::Miss;
use crate::support::text::position_after;

/// An answer with no line would accept anything, so it stands for no output.
pub(super) fn first_miss(answer: &[u8], output: &[u8]) -> Option<Miss> {
    if answer.trim_ascii().is_empty() && !output.trim_ascii().is_empty() {
        return Some(Miss { answer_line: usize::MAX, output_line: 0, was_sought: false });
    }
    let mut done = 0;
    let wanted = answer.lines().map(<[u8]>::trim_ascii).enumerate();
    for (answer_line, line) in wanted.filter(|(_, line)| !line.is_empty()) {
        let Some(start) = find_whole(line, output, done) else {
            let output_line = position_after(&output[..done]).0 - 1;
            return Some(Miss { answer_line, output_line, was_sought: true });
        };
        done = start + line.len();
    }
    None
}

/// The first place at or after `from` where the text stands by itself.
fn find_whole(text: &[u8], output: &[u8], from: usize) -> Option<usize> {
    let is_whole = |&start: &usize| {
        !is_inside_a_word(output, start) && !is_inside_a_word(output, start + text.len())
    };
    let first = from + output[from..].find(text)?;
    // Searching afresh after each place that will not do would take quadratic time.
    let among_overlapping = || {
        let finder = NFA::new([text]).ok()?;
        let places = finder.try_find_overlapping_iter(output[first..].into()).ok()?;
        places.map(|found| first + found.start()).find(is_whole)
    };
    Some(first).filter(is_whole).or_else(among_overlapping)
}

/// Whether a word or a number goes on across this offset.
fn is_inside_a_word(text: &[u8], at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let (Some(last), Some(next)) = (bstr::decode_last_utf8(before).0, bstr::decode_utf8(after).0)
    else {
        return false;
    };
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    // Korean, Chinese and Japanese put no space between a number and a word.
    let is_number_beside_a_script = |digit: char, other: char| {
        digit.is_ascii_digit() && !other.is_ascii() && other.is_alphabetic()
    };
    if is_letter(last) && is_letter(next) && !ends_in_a_colour_code(before) {
        return !is_number_beside_a_script(last, next) && !is_number_beside_a_script(next, last);
    }
    last.is_ascii_digit() && joins_a_number(text, at)
        || next.is_ascii_digit() && joins_a_number(text, at - 1)
}

fn ends_in_a_colour_code(text: &[u8]) -> bool {
    const LONGEST: usize = 40;
    let code = text[text.len().saturating_sub(LONGEST)..]
        .strip_suffix(b"m")
        .and_then(|end| end.rsplit_once_str("\x1b["));
    code.is_some_and(|(_, numbers)| {
        numbers.iter().all(|&byte| byte.is_ascii_digit() || byte == b';')
    })
}

/// Whether the byte at this offset is a point, a comma between thousands or a minus, in a number
/// that lies on both sides of it or starts with it.
fn joins_a_number(text: &[u8], at: usize) -> bool {
    let digits_after =
        text[at + 1..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    let before = at.checked_sub(1).map_or(b' ', |before| text[before]);
    match text[at] {
        b'.' => digits_after > 0 && !before.is_ascii_alphabetic() && before != b'.',
        b',' => digits_after == 3 && before.is_ascii_digit(),
        b'-' => digits_after > 0 && !before.is_ascii_alphanumeric() && before != b'-',
        _ => false,
    }
}
