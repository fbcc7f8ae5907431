//! Answers that state only a part of the output: `--compare pattern` and `--compare contains`.

mod contains;
mod pattern;
#[cfg(test)]
mod tests;
pub mod update;

use std::io;

use bstr::ByteSlice;

use super::compare::Both;
use super::diff::row;
use crate::model::{Comparison, DiffSize, Letters, Mismatch, OutputForm, RowKind};
use crate::support::text::{Content, Printable, encoding};

/// A message quotes this many characters of a line.
const CHARS_QUOTED: usize = 60;

/// The first line of an answer that found no match. Lines count from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Miss {
    answer_line: usize,
    output_line: usize,
    /// Whether any later line of the output would have done too.
    was_sought: bool,
}

/// `None` when the output is right; otherwise a one-line message and the detail.
pub fn explain(
    comparison: &Comparison,
    originals: &Both<Content>,
    size: DiffSize,
) -> io::Result<Option<(String, Mismatch)>> {
    let is_pattern = comparison.form == OutputForm::Pattern;
    let answer = if is_pattern {
        originals.expected.clone()
    } else {
        encoding::decode(&originals.expected)?
    };
    let texts = Both { expected: answer.bytes()?, actual: originals.actual.bytes()? };
    let find = if is_pattern { pattern::first_miss } else { contains::first_miss };
    let first_miss = |answer: &[u8]| match comparison.letters {
        Letters::AsWritten => find(answer, &texts.actual),
        Letters::AnyCase => find(&answer.to_ascii_lowercase(), &texts.actual.to_ascii_lowercase()),
    };
    let Some(miss) = first_miss(&texts.expected) else { return Ok(None) };
    let (message, mut mismatch) = miss.drawn(texts.map(|text| &**text), size);
    let line = texts
        .expected
        .lines()
        .nth(miss.answer_line)
        .filter(|_| !is_pattern)
        .map(<[u8]>::trim_ascii);
    if line.is_some_and(|line| texts.actual.contains_str(line)) {
        mismatch.hint = Some(Printable::of(
            "the output has that text, but too early, or as a part of a longer word or number",
        ));
    } else if let Some(plain) = encoding::normalise(&answer)?
        && first_miss(&plain.bytes()?).is_none()
    {
        mismatch.hint = Some(Printable::of(
            "only the answer's line ends or encoding differ; save it as UTF-8 with LF",
        ));
    }
    Ok(Some((message, mismatch)))
}

impl Miss {
    fn drawn(self, texts: Both<&[u8]>, size: DiffSize) -> (String, Mismatch) {
        let places = Both { expected: self.answer_line, actual: self.output_line };
        let lines = texts
            .zip(&places)
            .map(|&(text, &at)| text.split_inclusive(|&byte| byte == b'\n').nth(at));
        let Both { expected, actual } = lines.map(|line| quoted(*line));
        let number = self.output_line as u64 + 1;
        let message = if self.was_sought {
            format!("from line {number} on, nothing matches {expected}")
        } else if lines.expected.is_none() && lines.actual.is_none() {
            format!(
                "line {number}: the output and the answer end differently; one lacks its last line end"
            )
        } else {
            format!("line {number}: expected {expected}, got {actual}")
        };
        let row = |kind, at: usize, line: &[u8]| {
            row::whole(kind, at as u64 + 1, line.strip_suffix(b"\n").unwrap_or(line), size)
        };
        let rows = [
            lines.expected.map(|line| row(RowKind::Expected, self.answer_line, line)),
            lines
                .actual
                .filter(|_| !self.was_sought)
                .map(|line| row(RowKind::Actual, self.output_line, line)),
        ];
        let rows = rows.into_iter().flatten().collect();
        (
            message,
            Mismatch { line: number, column: 1, differing_lines: 1, rows, ..Mismatch::default() },
        )
    }
}

fn quoted(line: Option<&[u8]>) -> String {
    let Some(line) = line else { return "end of output".into() };
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    format!(
        "'{}'",
        Printable::of(&line[..line.len().min(4 * CHARS_QUOTED + 4)]).clipped(CHARS_QUOTED)
    )
}
