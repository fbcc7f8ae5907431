//! A short account of how an output is wrong, as data, whatever the output's size.

mod align;
pub mod edits;
mod excerpt;
mod hint;
pub mod row;
#[cfg(test)]
mod tests;

use std::io;

use self::excerpt::Excerpt;
use super::compare::{Both, Differences, Extent, numeric_error};
use crate::model::{CompareMode, Comparison, DiffSize, Mismatch, Row};
use crate::support::text::{Content, Printable};
use crate::support::units::{counted, grouped};

/// Rows, and how many differing lines they stand for.
#[derive(Default)]
struct Drawing {
    rows: Vec<Row>,
    shown: u64,
    differing: u64,
}

/// `None` when the output is right; otherwise a one-line message and the detail.
pub fn explain(
    comparison: &Comparison,
    originals: &Both<Content>,
    size: DiffSize,
) -> io::Result<Option<(String, Mismatch)>> {
    let texts = comparison.prepare(originals)?;
    // Each of these takes three rows.
    let spots = size.choose(3, size.lines());
    let found = comparison.differences(&texts, Extent::Everything { spots })?;
    if found.count == 0 {
        return Ok(None);
    }
    let lines = texts.try_map(Content::count_lines)?;
    let mut reached = Both::default();
    let excerpts = |spot| Excerpt::pair(&texts, spot, &mut reached, comparison);
    let mut spots = found.spots.iter().map(excerpts).collect::<io::Result<Vec<_>>>()?;
    // The end of the output is no line of its own, so it does not show an expected line again.
    spots.dedup_by(|later, earlier| {
        later.expected.line == earlier.expected.line && later.actual.line > lines.actual
    });
    let first = &spots[0];
    let drawing = if comparison.mode == CompareMode::Tokens || lines.expected == lines.actual {
        side_by_side(comparison, &texts.expected, &spots, &found, size)?
    } else {
        align::draw(comparison, &texts, first, size)?
    };
    let mismatch = Mismatch {
        line: first.actual.line,
        column: first.actual.column,
        differing_lines: drawing.differing,
        hidden_lines: drawing.differing.saturating_sub(drawing.shown),
        rows: drawing.rows,
        hint: hint::find(comparison, &texts, first)?.map(Printable::of),
    };
    let what = headline(comparison, first, lines);
    let extent = describe_extent(comparison, &found, lines, drawing.differing);
    let message = format!("line {}, column {}: {what} ({extent})", mismatch.line, mismatch.column);
    Ok(Some((message, mismatch)))
}

/// Pairs each differing line with the line at the same position in the other text. Showing
/// insertions and deletions instead would mislead when the output is a list of answers.
fn side_by_side(
    comparison: &Comparison,
    expected: &Content,
    spots: &[Both<Excerpt>],
    found: &Differences,
    size: DiffSize,
) -> io::Result<Drawing> {
    let mut rows = Vec::from_iter(spots[0].expected.line_before(expected, comparison, size)?);
    let mut previous = None;
    for spot in spots {
        if previous.replace(spot.actual.line).is_some_and(|line| line + 1 < spot.actual.line) {
            rows.push(Row::gap());
        }
        rows.extend(row::pair(spot, comparison, size));
    }
    Ok(Drawing { rows, shown: spots.len() as u64, differing: found.lines })
}

/// What the first difference is, such as `expected '7', got '8'`.
fn headline(comparison: &Comparison, first: &Both<Excerpt>, lines: Both<u64>) -> String {
    let described = Both {
        expected: first.expected.describe(&first.actual),
        actual: first.actual.describe(&first.expected),
    };
    let got = if lines.actual == 0 { "no output" } else { &described.actual };
    let error = comparison.tolerance.and_then(|_| {
        numeric_error(&first.expected.token(), &first.actual.token(), comparison.dialect)
    });
    format!(
        "expected {}, got {got}{}",
        described.expected,
        error.map(|text| format!("; {text}")).unwrap_or_default()
    )
}

/// How much differs, such as `2 of 30 lines differ`.
fn describe_extent(
    comparison: &Comparison,
    found: &Differences,
    lines: Both<u64>,
    differing: u64,
) -> String {
    let verb = |count| if count == 1 { "differs" } else { "differ" };
    if comparison.mode == CompareMode::Tokens {
        format!("{} {}", counted(found.count, "token"), verb(found.count))
    } else if lines.expected == lines.actual {
        format!("{} of {} {}", grouped(differing), counted(lines.expected, "line"), verb(differing))
    } else {
        format!("expected {}, got {}", counted(lines.expected, "line"), grouped(lines.actual))
    }
}
