//! The rows of a diff: cut to fit the screen, escaped, and with the differing characters marked.

use std::io;

use similar::{DiffOp, DiffTag};
use unicode_width::UnicodeWidthStr;

use super::edits;
use super::excerpt::{CONTEXT_BYTES, Excerpt, trim};
use crate::judge::compare::Both;
use crate::model::{CompareMode, Comparison, DiffSize, Row, RowKind, Span};
use crate::support::text::{Content, Printable, first_char};

/// The columns kept before a difference that is too far along its line for the start to be shown.
const COLUMNS_BEFORE: usize = 32;
/// The columns that are always available from a difference on.
const MIN_COLUMNS_AFTER: usize = 8;

/// One character as it is shown, and whether it differs.
type Glyph = (String, bool);

impl Row {
    pub fn gap() -> Self {
        Self { kind: RowKind::Gap, line: 0, spans: Vec::new(), marker: None }
    }

    fn new(kind: RowKind, line: u64, glyphs: &[Glyph]) -> Self {
        let span = |run: &[Glyph]| Span {
            text: String::from_iter(run.iter().map(|g| g.0.as_str())).into(),
            changed: run[0].1,
        };
        Self {
            kind,
            line,
            spans: glyphs.chunk_by(|a, b| a.1 == b.1).map(span).collect(),
            marker: None,
        }
    }
}

/// The row for a line that is shown by itself, with nothing marked.
pub fn whole(kind: RowKind, line: u64, bytes: &[u8], size: DiffSize) -> Row {
    // This is more than a row can show, so the rest of a long line need not be looked at.
    let start = &bytes[..bytes.len().min(8 * size.columns())];
    Row::new(kind, line, &fit(glyphs(start), size.columns()))
}

/// The expected line and the actual one, in a window that holds their first difference.
pub fn pair(spot: &Both<Excerpt>, comparison: &Comparison, size: DiffSize) -> [Row; 2] {
    let room = size.columns();
    // A head is the part of a line before the difference, and a tail is the rest.
    let mut tails = spot.map(|excerpt| glyphs(&excerpt.after));
    let fits = |excerpt: &Excerpt| {
        width(&glyphs(&excerpt.before)) + width(&glyphs(&excerpt.after)).min(MIN_COLUMNS_AFTER)
            <= room
    };
    let head_room = if fits(&spot.expected) && fits(&spot.actual) { room } else { COLUMNS_BEFORE };
    let mut heads = spot.map(|excerpt| {
        let mut head = fit(glyphs(&excerpt.before).into_iter().rev().collect(), head_room);
        head.reverse();
        head
    });
    // The tails are marked before they are cut to fit, or else their cut ends would seem to differ.
    // They keep twice what a row can show, so that an insertion does not put the visible part out of step.
    tails.expected.truncate(2 * room);
    tails.actual.truncate(2 * room);
    if comparison.mode == CompareMode::Tokens {
        mark_token(&mut tails.expected);
        mark_token(&mut tails.actual);
    } else {
        mark_characters(&mut tails);
        reveal_blanks(&mut tails, spot);
    }
    for (head, tail) in [(&heads.expected, &mut tails.expected), (&heads.actual, &mut tails.actual)]
    {
        *tail = fit(std::mem::take(tail), room.saturating_sub(width(head)).max(MIN_COLUMNS_AFTER));
    }
    let marker = Some(width(&heads.actual) as u16);
    heads.expected.append(&mut tails.expected);
    heads.actual.append(&mut tails.actual);
    [
        Row::new(RowKind::Expected, spot.expected.line, &heads.expected),
        Row { marker, ..Row::new(RowKind::Actual, spot.actual.line, &heads.actual) },
    ]
}

fn glyphs(mut bytes: &[u8]) -> Vec<Glyph> {
    let mut glyphs = Vec::new();
    while let character @ [_, ..] = first_char(bytes) {
        glyphs.push((Printable::of(character).to_string(), false));
        bytes = &bytes[character.len()..];
    }
    glyphs
}

fn width(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|glyph| glyph.0.width()).sum()
}

/// Cuts to about `room` columns, ending in an ellipsis if anything was cut.
fn fit(mut glyphs: Vec<Glyph>, room: usize) -> Vec<Glyph> {
    let mut used = 0;
    let overflows = |glyph: &Glyph| {
        used += glyph.0.width().max(1);
        used > room
    };
    if let Some(first_cut) = glyphs.iter().position(overflows) {
        glyphs.truncate(first_cut.max(1));
        glyphs.push(("…".into(), false));
    }
    glyphs
}

/// Marks the first token as changed.
fn mark_token(tail: &mut [Glyph]) {
    tail.iter_mut()
        .take_while(|glyph| ![" ", r"\t"].contains(&&*glyph.0))
        .for_each(|glyph| glyph.1 = true);
}

/// Marks the characters that differ between the two tails.
fn mark_characters(tails: &mut Both<Vec<Glyph>>) {
    let Both { expected, actual } = tails;
    let changes_by_position = expected.iter().zip(&*actual).filter(|(a, b)| a != b).count();
    let [old, new] = [&*expected, &*actual]
        .map(|tail| Vec::from_iter(tail.iter().map(|glyph| glyph.0.as_bytes())));
    let mut edits = edits::between(&old, &new);
    edits.retain(|edit| edit.tag() != DiffTag::Equal);
    let changes_by_alignment: usize =
        edits.iter().map(|edit| edit.old_range().len().max(edit.new_range().len())).sum();
    // Tails of equal length are compared position by position, as suits the rows of a grid, unless
    // aligning them more than halves the number of changes.
    if expected.len() == actual.len() && changes_by_position <= 2 * changes_by_alignment {
        for (a, b) in expected.iter_mut().zip(actual).filter(|(a, b)| a != b) {
            a.1 = true;
            b.1 = true;
        }
        return;
    }
    // When most characters differ, the few that match do so by chance, so one stretch is marked.
    if let [first, .., last] = &edits[..]
        && 2 * changes_by_alignment > expected.len().max(actual.len())
    {
        let old_index = first.old_range().start;
        let new_index = first.new_range().start;
        let old_len = last.old_range().end - old_index;
        let new_len = last.new_range().end - new_index;
        edits = vec![DiffOp::Replace { old_index, old_len, new_index, new_len }];
    }
    for edit in edits {
        expected[edit.old_range()]
            .iter_mut()
            .chain(&mut actual[edit.new_range()])
            .for_each(|glyph| glyph.1 = true);
    }
}

/// Spaces and line ends are drawn only where they are the difference.
fn reveal_blanks(tails: &mut Both<Vec<Glyph>>, spot: &Both<Excerpt>) {
    let only_line_end_differs = tails.expected.is_empty() && tails.actual.is_empty();
    for (tail, excerpt) in
        [(&mut tails.expected, &spot.expected), (&mut tails.actual, &spot.actual)]
    {
        tail.iter_mut()
            .filter(|glyph| glyph.1 && glyph.0 == " ")
            .for_each(|glyph| glyph.0 = "·".into());
        if only_line_end_differs && !excerpt.ends_text {
            tail.push((r"\n".into(), true));
        }
    }
}

impl Excerpt {
    /// The line above as a row of context, unless the place is too far along for it to help.
    pub fn line_before(
        &self,
        text: &Content,
        comparison: &Comparison,
        size: DiffSize,
    ) -> io::Result<Option<Row>> {
        if self.line == 1 || self.column > size.columns() as u64 {
            return Ok(None);
        }
        let end = self.line_start - 1;
        let start = text.after_last(end, |byte| byte == b'\n')?;
        let bytes = text.read(start..end.min(start + CONTEXT_BYTES))?;
        Ok(Some(whole(RowKind::Context, self.line - 1, trim(&bytes, comparison), size)))
    }
}
