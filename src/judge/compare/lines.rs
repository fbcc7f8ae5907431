//! Compares two texts line by line, without ever holding a whole line in memory.

use std::io;

use super::{Both, Differences, Extent};
use crate::model::{CompareMode, Comparison};
use crate::support::text::Cursor;

pub fn differences(
    comparison: &Comparison,
    mut texts: Both<Cursor>,
    extent: Extent,
) -> io::Result<Differences> {
    let mut found = Differences::none(extent);
    let is_blank = |byte| comparison.is_blank(byte);
    loop {
        let shared = comparison.shared_start(texts.expected.peek()?, texts.actual.peek()?);
        if shared > 0 {
            texts.advance(shared);
            continue;
        }
        if texts.expected.at_end() && texts.actual.at_end() {
            return Ok(found);
        }
        // The lines stop matching here. They still count as equal if only blanks are left in both.
        let spot = texts.offsets();
        let stops = [texts.expected.skip_while(is_blank)?, texts.actual.skip_while(is_blank)?];
        let lines_are_over = stops.iter().all(|stop| matches!(stop, None | Some(b'\n')));
        if !lines_are_over || comparison.mode == CompareMode::Exact {
            found.add(spot, true);
        }
        let expected_continues = skip_line(&mut texts.expected)?;
        let actual_continues = skip_line(&mut texts.actual)?;
        if expected_continues != actual_continues {
            // One text has ended, so each remaining line of the other is a difference.
            let end = texts.offsets();
            let longer = if expected_continues { &mut texts.expected } else { &mut texts.actual };
            let mut more = !longer.at_end();
            while more && (found.count == 0 || extent != Extent::FirstDifference) {
                found.add(end, true);
                more = skip_line(longer)? && !longer.at_end();
            }
            // Those lines were all recorded at the same offsets, which need showing only once.
            found.spots.dedup();
            return Ok(found);
        }
        if found.count > 0 && extent == Extent::FirstDifference {
            return Ok(found);
        }
    }
}

/// Moves past the next line end, and says whether there was one.
fn skip_line(text: &mut Cursor) -> io::Result<bool> {
    while let ahead @ [_, ..] = text.peek()? {
        let (newline, len) = (memchr::memchr(b'\n', ahead), ahead.len());
        text.advance(newline.map_or(len, |at| at + 1));
        if newline.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
