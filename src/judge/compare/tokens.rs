//! Compares two texts token by token, without ever holding a long token in memory.

use std::io;

use super::{Both, Differences, Extent};
use crate::model::{Comparison, Dialect};
use crate::support::text::Cursor;

/// A token of this many bytes or more is compared a piece at a time, and never as a number.
const PIECE_BYTES: usize = 4096;

/// Whether this byte separates tokens: the same set as `isspace` in C.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn differences(
    comparison: &Comparison,
    mut texts: Both<Cursor>,
    extent: Extent,
) -> io::Result<Differences> {
    let mut found = Differences::none(extent);
    let mut pieces = Both::<Vec<u8>>::default();
    // True until a difference is found on the current line of the actual output.
    let mut line_is_clean = true;
    loop {
        // Skip what the texts share, but only up to a space, since a token may differ further on.
        let ahead = texts.actual.peek()?;
        let shared = &ahead[..comparison.shared_start(texts.expected.peek()?, ahead)];
        let whole_tokens = shared.iter().rposition(|&byte| is_space(byte)).map_or(0, |at| at + 1);
        line_is_clean = line_is_clean || shared[..whole_tokens].contains(&b'\n');
        texts.advance(whole_tokens);
        if comparison.dialect == Dialect::IcpcWithSpaces && !skip_equal_spaces(&mut texts)? {
            found.add(texts.offsets(), std::mem::take(&mut line_is_clean));
        }
        texts.expected.skip_while(is_space)?;
        while texts.actual.skip_while(|byte| byte != b'\n' && is_space(byte))? == Some(b'\n') {
            texts.actual.advance(1);
            line_is_clean = true;
        }
        if texts.expected.at_end() && texts.actual.at_end() {
            return Ok(found);
        }
        let spot = texts.offsets();
        if !next_tokens_match(comparison, &mut texts, &mut pieces)? {
            found.add(spot, std::mem::take(&mut line_is_clean));
            if extent == Extent::FirstDifference {
                return Ok(found);
            }
        }
    }
}

/// Moves past the whitespace that both texts have, and says whether neither has more.
fn skip_equal_spaces(texts: &mut Both<Cursor>) -> io::Result<bool> {
    loop {
        let space = |ahead: &[u8]| ahead.first().copied().filter(|&byte| is_space(byte));
        match (space(texts.expected.peek()?), space(texts.actual.peek()?)) {
            (Some(expected), Some(actual)) if expected == actual => texts.advance(1),
            (expected, actual) => return Ok(expected == actual),
        }
    }
}

/// Consumes one token of each text and compares them. `pieces` are buffers to reuse.
fn next_tokens_match(
    comparison: &Comparison,
    texts: &mut Both<Cursor>,
    pieces: &mut Both<Vec<u8>>,
) -> io::Result<bool> {
    let mut all_match = true;
    let mut fits_one_piece = true;
    loop {
        read_piece(&mut texts.expected, &mut pieces.expected)?;
        read_piece(&mut texts.actual, &mut pieces.actual)?;
        let Both { expected, actual } = &*pieces;
        let longest = expected.len().max(actual.len());
        fits_one_piece &= longest < PIECE_BYTES;
        let is_close = || fits_one_piece && comparison.are_close(expected, actual);
        all_match &= comparison.shared_start(expected, actual) == longest || is_close();
        if longest < PIECE_BYTES {
            return Ok(all_match);
        }
    }
}

/// Replaces `piece` with the next bytes of the current token, [`PIECE_BYTES`] at most.
fn read_piece(text: &mut Cursor, piece: &mut Vec<u8>) -> io::Result<()> {
    piece.clear();
    loop {
        let ahead = text.peek()?;
        let len = ahead
            .iter()
            .take(PIECE_BYTES - piece.len())
            .take_while(|&&byte| !is_space(byte))
            .count();
        piece.extend(&ahead[..len]);
        let may_go_on = len > 0 && len == ahead.len();
        text.advance(len);
        if !may_go_on {
            return Ok(());
        }
    }
}
