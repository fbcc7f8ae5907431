//! Lining up two texts when one has lines that the other lacks.

use std::io;

use similar::{DiffOp, DiffTag};

use super::excerpt::{Excerpt, trim};
use super::{Drawing, edits, row};
use crate::judge::compare::{Both, Extent};
use crate::model::{Comparison, DiffSize, Letters, Row, RowKind};
use crate::support::text::Content;

/// Alignment takes quadratic time at worst, so it sees only a window of each text: at most this
/// many lines and bytes, starting at the first line that differs.
const BRIEF_WINDOW_LINES: usize = 400;
const WHOLE_WINDOW_LINES: usize = 2000;
const WINDOW_BYTES: u64 = 1 << 20;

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
    size: DiffSize,
) -> io::Result<Drawing> {
    let mut drawing = Drawing::default();
    drawing.rows.extend(first.expected.line_before(&texts.expected, comparison, size)?);
    let mut rest = draw_window(&mut drawing, comparison, texts, first, Both::default(), size)?;
    while let Some(Rest { texts, lines_before, is_in_step }) = rest.take() {
        if size == DiffSize::Brief || !is_in_step || drawing.shown >= size.lines() as u64 {
            // The rest is counted without alignment, each line against the one at the same position.
            drawing.differing +=
                comparison.differences(&texts, Extent::Everything { spots: 0 })?.count;
        } else if let Some(spot) =
            comparison.differences(&texts, Extent::FirstDifference)?.spots.first()
        {
            let next = Excerpt::pair(&texts, spot, &mut Both::default(), comparison)?;
            drawing.rows.push(Row::gap());
            rest = draw_window(&mut drawing, comparison, &texts, &next, lines_before, size)?;
        }
    }
    drawing.differing = drawing.differing.max(1);
    drawing.rows.pop_if(|row| row.kind == RowKind::Gap);
    Ok(drawing)
}

/// What is left of two texts after a window of them.
struct Rest {
    texts: Both<Content>,
    lines_before: Both<u64>,
    /// Whether both start with a line that they share.
    is_in_step: bool,
}

/// `texts` are the ends of the whole texts, which have `lines_before` them.
fn draw_window(
    drawing: &mut Drawing,
    comparison: &Comparison,
    texts: &Both<Content>,
    first: &Both<Excerpt>,
    lines_before: Both<u64>,
    size: DiffSize,
) -> io::Result<Option<Rest>> {
    let most_lines = size.choose(BRIEF_WINDOW_LINES, WHOLE_WINDOW_LINES);
    let windows =
        texts.zip(first).try_map(|&(text, start)| window(text, start, most_lines, comparison))?;
    let edits = find_edits(&windows, comparison.letters);
    let is_last = reaches_end(&windows.expected, &texts.expected, most_lines)
        && reaches_end(&windows.actual, &texts.actual, most_lines);
    // The edits after the last equal line may only come from the two windows ending at different places.
    let last_equal = edits.iter().rposition(|edit| edit.tag() == DiffTag::Equal);
    let trusted = if is_last { &edits[..] } else { &edits[..last_equal.unwrap_or(0)] };
    drawing.differing += trusted.iter().map(differing_lines).sum::<u64>();

    let (rows_before, shown_before) = (drawing.rows.len(), drawing.shown);
    for edit in if trusted.is_empty() { &edits } else { trusted } {
        add_rows(drawing, edit, &windows, comparison, size);
    }
    if drawing.shown == shown_before {
        // The difference lies beyond the window, far along a line.
        drawing.rows.extend(row::pair(first, comparison, size));
        drawing.shown += 1;
    }
    for row in drawing.rows[rows_before..].iter_mut().filter(|row| row.kind != RowKind::Gap) {
        row.line +=
            if row.kind == RowKind::Actual { lines_before.actual } else { lines_before.expected };
    }
    if is_last {
        return Ok(None);
    }
    let starts = match last_equal.map(|at| edits[at]) {
        Some(equal) => {
            let lines = Both {
                expected: &windows.expected[equal.old_range().end - 1],
                actual: &windows.actual[equal.new_range().end - 1],
            };
            lines.map(|line| (line.number, line.offset))
        }
        None => first.map(|excerpt| (excerpt.line, excerpt.line_start)),
    };
    Ok(Some(Rest {
        texts: texts.zip(&starts).map(|&(text, &(_, offset))| text.skip(offset)),
        lines_before: lines_before.zip(&starts).map(|&(before, (number, _))| before + number - 1),
        is_in_step: !trusted.is_empty(),
    }))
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

/// Whether the window is known to hold all the rest of its text.
fn reaches_end(window: &[Line], text: &Content, most_lines: usize) -> bool {
    window.len() < most_lines
        && window.first().is_none_or(|line| line.offset + WINDOW_BYTES >= text.len())
}

/// Reads the lines to align, without their line ends and any blanks that the comparison forgives.
fn window(
    text: &Content,
    start: &Excerpt,
    most_lines: usize,
    comparison: &Comparison,
) -> io::Result<Vec<Line>> {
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
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(most_lines);
    Ok((start.line..).zip(lines).map(line).collect())
}

fn differing_lines(edit: &DiffOp) -> u64 {
    match edit.tag() {
        DiffTag::Equal => 0,
        _ => edit.old_range().len().max(edit.new_range().len()) as u64,
    }
}

/// Adds the rows for one edit, until the drawing has reached its size.
fn add_rows(
    drawing: &mut Drawing,
    edit: &DiffOp,
    windows: &Both<Vec<Line>>,
    comparison: &Comparison,
    size: DiffSize,
) {
    let room = size.lines() as u64 - drawing.shown;
    let expected = &windows.expected[edit.old_range()];
    let actual = &windows.actual[edit.new_range()];
    let unpaired_row = |kind, line: &Line| row::whole(kind, line.number, &line.text, size);
    if edit.tag() == DiffTag::Equal && room > 0 {
        drawing.rows.push(unpaired_row(RowKind::Context, &expected[0]));
        if expected.len() > 1 {
            drawing.rows.push(Row::gap());
        }
    }
    for at in 0..differing_lines(edit).min(room) as usize {
        drawing.shown += 1;
        match (expected.get(at), actual.get(at)) {
            (Some(expected), Some(actual)) => {
                let shared = comparison.shared_start(&expected.text, &actual.text);
                let spot = Both { expected, actual }
                    .map(|line| Excerpt::of_line(line.number, &line.text, shared));
                drawing.rows.extend(row::pair(&spot, comparison, size));
            }
            (missing, extra) => {
                drawing.rows.extend(missing.map(|line| unpaired_row(RowKind::Expected, line)));
                drawing.rows.extend(extra.map(|line| unpaired_row(RowKind::Actual, line)));
            }
        }
    }
}
