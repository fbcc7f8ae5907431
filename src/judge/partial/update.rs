//! A pattern for a new output, which keeps as much of the old pattern as still matches.

use std::io;

use bstr::ByteSlice;

use super::pattern::{ANY_LINES, ANY_TEXT, LineMatcher, lines_of, lines_of_pattern};
use crate::model::{Comparison, OutputForm};
use crate::support::text::{Content, encoding};

/// Lining up takes a step for each line of the pattern against each line of the output.
const MOST_STEPS: usize = 1 << 22;

/// The places of a pattern's line and of the output's line that it matches.
type Match = (usize, usize);

/// The answer to write in place of `old`, which is empty or is what `output` has failed against.
pub fn updated_answer(
    comparison: &Comparison,
    old: &Content,
    output: &Content,
) -> io::Result<Content> {
    if comparison.form != OutputForm::Pattern || output.is_binary() {
        return Ok(output.clone());
    }
    let output = output.bytes()?;
    // An editor may have saved it with other line ends than the program prints.
    let plain = if output.contains(&b'\r') { None } else { encoding::normalise(old)? };
    Ok(updated_pattern(&plain.as_ref().unwrap_or(old).bytes()?, &output).into())
}

pub(super) fn updated_pattern(pattern: &[u8], output: &[u8]) -> Vec<u8> {
    let (old, new) = (lines_of_pattern(pattern), Vec::from_iter(lines_of(output)));
    let literals = Vec::from_iter(new.iter().map(|line| as_literal(line)));
    let literals = Vec::from_iter(literals.iter().map(|line| &line[..]));
    let mut lines = Vec::new();
    let (mut old_done, mut new_done) = (0, 0);
    for (in_old, in_new) in matches(&old, &new) {
        lines.extend(between_matches(&old[old_done..in_old], &literals[new_done..in_new]));
        lines.push(old[in_old]);
        (old_done, new_done) = (in_old + 1, in_new + 1);
    }
    lines.extend(between_matches(&old[old_done..], &literals[new_done..]));
    if lines.last() == Some(&ANY_LINES) && pattern.ends_with(b"\n") {
        lines.push(b"");
    }
    lines.join(&b'\n')
}

/// A line of output that looks like a wildcard would accept anything from then on. This is the nearest that a pattern can come to it.
fn as_literal(line: &[u8]) -> Vec<u8> {
    if line == ANY_LINES { b"..[..].".into() } else { line.replace(ANY_TEXT, "[.[..].]") }
}

/// A `...` stays, with as many new lines on each side of it as had stood there. If lines stood
/// between two of them, nothing shows which new lines take their place, so all are written.
fn between_matches<'a>(old: &[&'a [u8]], new: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let blocks =
        Vec::from_iter(old.split(|line| *line == ANY_LINES).filter(|_| old.contains(&ANY_LINES)));
    let [before, after] = blocks[..] else { return new.into() };
    let (start, rest) = new.split_at(before.len().min(new.len()));
    [start, &[ANY_LINES], &rest[rest.len().saturating_sub(after.len())..]].concat()
}

/// As many as there can be, in order.
fn matches(old: &[&[u8]], new: &[&[u8]]) -> Vec<Match> {
    let matchers = Vec::from_iter(old.iter().map(|line| LineMatcher::of(line)));
    let is_match = |&(in_old, in_new): &Match| {
        old[in_old] != ANY_LINES && matchers[in_old].matches(new[in_new])
    };
    let start = (0..old.len()).zip(0..new.len()).take_while(is_match).count();
    let end = (start..old.len()).rev().zip((start..new.len()).rev()).take_while(is_match).count();
    let (height, width) = (old.len() - start - end, new.len() - start - end);
    let in_whole = |(row, column): Match| (start + row, start + column);
    let middle = if height * width <= MOST_STEPS {
        longest_chain(height, width, |cell| is_match(&in_whole(cell)))
    } else {
        (0..height).zip(0..width).filter(|&cell| is_match(&in_whole(cell))).collect()
    };
    let last = (old.len() - end..old.len()).zip(new.len() - end..);
    (0..start).zip(0..).chain(middle.into_iter().map(in_whole)).chain(last).collect()
}

/// The most matching cells of a table that each lie below and to the right of the one before.
fn longest_chain(height: usize, width: usize, is_match: impl Fn(Match) -> bool) -> Vec<Match> {
    let mut lengths = vec![vec![0_u32; width + 1]; height + 1];
    for row in (0..height).rev() {
        for column in (0..width).rev() {
            let with_this = lengths[row + 1][column + 1] + u32::from(is_match((row, column)));
            lengths[row][column] =
                with_this.max(lengths[row + 1][column]).max(lengths[row][column + 1]);
        }
    }
    let (mut chain, mut row, mut column) = (Vec::new(), 0, 0);
    while row < height && column < width {
        if is_match((row, column)) {
            chain.push((row, column));
            (row, column) = (row + 1, column + 1);
        } else if lengths[row + 1][column] == lengths[row][column] {
            row += 1;
        } else {
            column += 1;
        }
    }
    chain
}
