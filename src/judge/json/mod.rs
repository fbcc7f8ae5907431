//! `--compare json`: whether two texts hold the same value, and the path to where they do not.

mod parse;
#[cfg(test)]
mod tests;
mod unpaired;
mod walk;

use std::io;

use serde_json::value::RawValue;

use self::parse::LARGEST;
use self::walk::Difference;
use super::compare::{Both, numeric_error};
use crate::model::{Comparison, DiffSize, Mismatch, Row, RowKind, Span};
use crate::support::text::{Content, Printable, encoding, position_after, shortened};
use crate::support::units::counted;

pub use parse::NotJson;

/// A longer value or path is cut short where it is shown.
const CHARS_SHOWN: usize = 60;
const PATH_CHARS_SHOWN: usize = 200;

/// A one-line message and the detail, which are absent when the output is right.
pub type Explanation = Option<(String, Mismatch)>;

/// The inner error is about the expected text.
pub fn explain(
    comparison: &Comparison,
    originals: &Both<Content>,
    size: DiffSize,
) -> io::Result<Result<Explanation, NotJson>> {
    let (expected, actual) =
        (read(&encoding::decode(&originals.expected)?)?, read(&originals.actual)?);
    Ok(expected.and_then(|expected| {
        let expected_value = parse::whole(&expected)?;
        let actual = match actual {
            Ok(actual) => actual,
            Err(fault) => return Ok(Some(of_bad_output(&fault, b""))),
        };
        Ok(match parse::whole(&actual) {
            Ok(actual_value) => of_values(
                comparison,
                Both { expected: expected_value, actual: actual_value },
                Both { expected: &expected, actual: &actual },
                size,
            ),
            Err(fault) => Some(of_bad_output(&fault, &actual)),
        })
    }))
}

/// The message for an output that could never be an answer, if this is one.
pub fn why_not_json(output: &Content) -> io::Result<Option<String>> {
    Ok(fault_in(output)?.map(|fault| of_bad_output(&fault, b"").0))
}

pub fn fault_in(text: &Content) -> io::Result<Option<NotJson>> {
    Ok(read(text)?.and_then(|text| parse::whole(&text).map(drop)).err())
}

fn read(text: &Content) -> io::Result<Result<Vec<u8>, NotJson>> {
    if text.len() > LARGEST.0 {
        let cause = format!("is larger than {LARGEST}, the limit for JSON");
        return Ok(Err(NotJson { line: 1, column: 1, cause }));
    }
    Ok(Ok(text.bytes()?.into_owned()))
}

fn of_bad_output(NotJson { line, column, cause }: &NotJson, text: &[u8]) -> (String, Mismatch) {
    let whole_line = text.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default();
    let near = &whole_line[column.saturating_sub(CHARS_SHOWN / 2).min(whole_line.len())..];
    let near = shortened(String::from_utf8_lossy(near).trim_end(), CHARS_SHOWN);
    let row = row(RowKind::Actual, *line, "", &near);
    let mismatch = Mismatch {
        line: *line as u64,
        column: *column as u64,
        differing_lines: 1,
        rows: Vec::from_iter((!near.is_empty()).then_some(row)),
        ..Mismatch::default()
    };
    (format!("line {line}, column {column}: the output {cause}"), mismatch)
}

/// Each value is a slice of its text.
fn of_values(
    comparison: &Comparison,
    values: Both<&RawValue>,
    texts: Both<&[u8]>,
    size: DiffSize,
) -> Explanation {
    let found = walk::differences(comparison, values, size);
    let first = found.shown.first()?;
    let (line, column) = positions(first, texts).actual;
    let mismatch = Mismatch {
        line: line as u64,
        column: column as u64,
        differing_lines: found.count,
        hidden_lines: found.count - found.shown.len() as u64,
        rows: found.shown.iter().flat_map(|difference| rows(difference, texts)).collect(),
        hint: None,
    };
    let Both { expected, actual } = first.values.map(|&value| shown(value));
    let error = comparison.tolerance.and_then(|_| {
        let [expected, actual] = [&expected, &actual].map(|text| text.as_bytes());
        numeric_error(expected, actual, comparison.dialect)
    });
    let message = format!(
        "at {}: expected {expected}, got {actual}{} ({})",
        shortened(&first.path, PATH_CHARS_SHOWN),
        error.map(|text| format!("; {text}")).unwrap_or_default(),
        counted(found.count, "difference"),
    );
    Some((message, mismatch))
}

/// The line and column of each value, or of what should have held it.
fn positions(difference: &Difference, texts: Both<&[u8]>) -> Both<(usize, usize)> {
    let values =
        difference.values.zip(&difference.parents).map(|&(value, parent)| value.unwrap_or(parent));
    values.zip(&texts).map(|(value, text)| {
        position_after(&text[..value.get().as_ptr().addr() - text.as_ptr().addr()])
    })
}

fn rows(difference: &Difference, texts: Both<&[u8]>) -> [Row; 2] {
    let positions = positions(difference, texts);
    let label = format!("{}: ", shortened(&difference.path, PATH_CHARS_SHOWN));
    [
        row(RowKind::Expected, positions.expected.0, &label, &shown(difference.values.expected)),
        row(RowKind::Actual, positions.actual.0, &label, &shown(difference.values.actual)),
    ]
}

fn row(kind: RowKind, line: usize, label: &str, value: &str) -> Row {
    let spans = [(label, false), (value, true)]
        .map(|(text, changed)| Span { text: Printable::of(text), changed });
    Row { kind, line: line as u64, spans: spans.into(), marker: None }
}

/// The start of a value, on one line.
fn shown(value: Option<&RawValue>) -> String {
    let Some(value) = value else { return "nothing".into() };
    let lines = value.get().lines().map(str::trim).take(CHARS_SHOWN);
    shortened(&Vec::from_iter(lines).join(" "), CHARS_SHOWN)
}
