//! Lining up two texts when one has lines that the other lacks.

use std::io;

use similar::{DiffOp, DiffTag};

use super::Drawing;
use super::excerpt::{Excerpt, trim};
use super::{edits, row};
use crate::judge::compare::{Both, Extent};
use crate::model::{Comparison, Letters, Row, RowKind};
use crate::support::text::Content;

/// Alignment takes quadratic time at worst, so it sees only a window of each text: at most this
/// many lines and bytes, starting at the first line that differs.
const WINDOW_LINES: usize = 400;
const WINDOW_BYTES: u64 = 1 << 20;
/// The most differing lines that a diff shows.
const LINES_SHOWN: u64 = 5;

struct Line {
    number: u64,
    offset: u64,
    text: Vec<u8>,
}

/// Draws the missing, extra and changed lines, starting at the `first` difference.
pub fn draw(
    comparison: &Comparison,
    texts: &Both<Content>,
    first: &Both<Excerpt>,
) -> io::Result<Drawing> {
    let windows = texts.zip(first).try_map(|&(text, start)| window(text, start, comparison))?;
    let edits = find_edits(&windows, comparison.letters);
    let (trusted, unaligned_from) = trusted_edits(&edits, &windows, texts, first);
    let mut differing: u64 = trusted.iter().map(differing_lines).sum();
    if let Some(offsets) = unaligned_from {
        // The rest is counted without alignment, each line against the one at the same position.
        let rest = texts.zip(&offsets).map(|&(text, &offset)| text.skip(offset));
        differing += comparison.differences(&rest, Extent::Everything)?.count;
    }
    let mut drawing = Drawing { rows: Vec::new(), shown: 0, differing: differing.max(1) };
    drawing.rows.extend(first.expected.line_before(&texts.expected, comparison)?);
    for edit in if trusted.is_empty() { &edits } else { trusted } {
        add_rows(&mut drawing, edit, &windows, comparison);
    }
    if drawing.shown == 0 {
        // The difference lies beyond the window, far along a line.
        drawing.rows.extend(row::pair(first, comparison));
        drawing.shown = 1;
    }
    drawing.rows.pop_if(|row| row.kind == RowKind::Gap);
    Ok(drawing)
}

/// The edits that turn the expected window into the actual one, including the equal stretches.
fn find_edits(windows: &Both<Vec<Line>>, letters: Letters) -> Vec<DiffOp> {
    let key = |line: &Line| match letters {
        Letters::AsWritten => line.text.clone(),
        Letters::AnyCase => line.text.to_ascii_lowercase(),
    };
    let keys = windows.map(|lines| Vec::from_iter(lines.iter().map(key)));
    let keys = keys.map(|keys| Vec::from_iter(keys.iter().map(Vec::as_slice)));
    edits::between(&keys.expected, &keys.actual)
}

/// The edits that are real differences, and the offsets of any text that they do not cover.
///
/// If a window stops before its text does, the edits after the last equal line are left out: they
/// may only come from the two windows ending at different places.
fn trusted_edits<'a>(
    edits: &'a [DiffOp],
    windows: &Both<Vec<Line>>,
    texts: &Both<Content>,
    first: &Both<Excerpt>,
) -> (&'a [DiffOp], Option<Both<u64>>) {
    if reaches_end(&windows.expected, &texts.expected)
        && reaches_end(&windows.actual, &texts.actual)
    {
        return (edits, None);
    }
    let Some(at) = edits.iter().rposition(|edit| edit.tag() == DiffTag::Equal) else {
        return (&[], Some(first.map(|excerpt| excerpt.line_start)));
    };
    let last_equal_line = Both {
        expected: windows.expected[edits[at].old_range().end - 1].offset,
        actual: windows.actual[edits[at].new_range().end - 1].offset,
    };
    (&edits[..at], Some(last_equal_line))
}

/// Whether the window is known to hold all the rest of its text.
fn reaches_end(window: &[Line], text: &Content) -> bool {
    window.len() < WINDOW_LINES
        && window.first().is_none_or(|line| line.offset + WINDOW_BYTES >= text.len())
}

/// Reads the lines to align, without their line ends and any blanks that the comparison forgives.
fn window(text: &Content, start: &Excerpt, comparison: &Comparison) -> io::Result<Vec<Line>> {
    let bytes = text.read(start.line_start..start.line_start + WINDOW_BYTES)?;
    let mut next = start.line_start;
    let line = |(number, raw): (u64, &[u8])| {
        let offset = next;
        next += raw.len() as u64;
        Line {
            number,
            offset,
            text: trim(raw.strip_suffix(b"\n").unwrap_or(raw), comparison).to_vec(),
        }
    };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(WINDOW_LINES);
    Ok((start.line..).zip(lines).map(line).collect())
}

fn differing_lines(edit: &DiffOp) -> u64 {
    match edit.tag() {
        DiffTag::Equal => 0,
        _ => edit.old_range().len().max(edit.new_range().len()) as u64,
    }
}

/// Adds the rows for one edit, until [`LINES_SHOWN`] differing lines have been drawn.
fn add_rows(
    drawing: &mut Drawing,
    edit: &DiffOp,
    windows: &Both<Vec<Line>>,
    comparison: &Comparison,
) {
    let expected = &windows.expected[edit.old_range()];
    let actual = &windows.actual[edit.new_range()];
    let unpaired_row = |kind, line: &Line| row::whole(kind, line.number, &line.text);
    if edit.tag() == DiffTag::Equal && drawing.shown < LINES_SHOWN {
        drawing.rows.push(unpaired_row(RowKind::Context, &expected[0]));
        if expected.len() > 1 {
            drawing.rows.push(Row::gap());
        }
    }
    for at in 0..differing_lines(edit).min(LINES_SHOWN - drawing.shown) as usize {
        drawing.shown += 1;
        match (expected.get(at), actual.get(at)) {
            (Some(expected), Some(actual)) => {
                let shared = comparison.shared_start(&expected.text, &actual.text);
                let spot = Both { expected, actual }
                    .map(|line| Excerpt::of_line(line.number, &line.text, shared));
                drawing.rows.extend(row::pair(&spot, comparison));
            }
            (missing, extra) => {
                drawing.rows.extend(missing.map(|line| unpaired_row(RowKind::Expected, line)));
                drawing.rows.extend(extra.map(|line| unpaired_row(RowKind::Actual, line)));
            }
        }
    }
}
