//! Lining up two texts when one has lines that the other lacks.

use std::io;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::Drawing;
use super::excerpt::{Excerpt, trim};
use super::row::{self, Row, RowKind};
use crate::compare::{Both, Comparison, Extent, Letters};
use crate::text::Content;

/// Alignment takes quadratic time at worst, so it sees only this much, from the first difference on.
const WINDOW_LINES: usize = 400;
const WINDOW_BYTES: u64 = 1 << 20;
const LINES_SHOWN: u64 = 5;

struct Line {
    number: u64,
    offset: u64,
    text: Vec<u8>,
}

pub fn draw(
    comparison: &Comparison,
    texts: &Both<Content>,
    first: &Both<Excerpt>,
) -> io::Result<Drawing> {
    let windows = texts.zip(first).try_map(|&(text, start)| window(text, start, comparison))?;
    let keys = windows.map(|lines| {
        let key = |line: &Line| match comparison.letters {
            Letters::AsWritten => line.text.clone(),
            Letters::AnyCase => line.text.to_ascii_lowercase(),
        };
        Vec::from_iter(lines.iter().map(key))
    });
    let edits = capture_diff_slices(Algorithm::Myers, &keys.expected, &keys.actual);
    let is_cut = |lines: &[Line], text: &Content| {
        lines.len() == WINDOW_LINES
            || lines.first().is_some_and(|line| line.offset + WINDOW_BYTES < text.len())
    };
    let is_whole =
        !is_cut(&windows.expected, &texts.expected) && !is_cut(&windows.actual, &texts.actual);
    // Edits after the last equal line may only be the windows ending at different places.
    let anchor = edits.iter().rposition(|edit| edit.tag() == DiffTag::Equal);
    let (trusted, resume) = match anchor {
        _ if is_whole => (&edits[..], None),
        Some(at) => {
            let (expected, actual) = (edits[at].old_range().end - 1, edits[at].new_range().end - 1);
            (
                &edits[..at],
                Some(Both {
                    expected: windows.expected[expected].offset,
                    actual: windows.actual[actual].offset,
                }),
            )
        }
        None => (&edits[..0], Some(first.map(|excerpt| excerpt.line_start))),
    };
    let mut differing: u64 = trusted.iter().map(differing_lines).sum();
    if let Some(offsets) = resume {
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

fn add_rows(
    drawing: &mut Drawing,
    edit: &DiffOp,
    windows: &Both<Vec<Line>>,
    comparison: &Comparison,
) {
    let (expected, actual) =
        (&windows.expected[edit.old_range()], &windows.actual[edit.new_range()]);
    let alone = |kind, line: &Line| row::whole(kind, line.number, &line.text);
    if edit.tag() == DiffTag::Equal && drawing.shown < LINES_SHOWN {
        drawing.rows.push(alone(RowKind::Context, &expected[0]));
        drawing.rows.extend((expected.len() > 1).then(Row::gap));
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
                drawing.rows.extend(missing.map(|line| alone(RowKind::Expected, line)));
                drawing.rows.extend(extra.map(|line| alone(RowKind::Actual, line)));
            }
        }
    }
}
