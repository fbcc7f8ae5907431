//! Token against token, without ever holding a long one.

use std::io;

use super::{Both, Comparison, Differences, Extent};
use crate::text::Cursor;

/// Longer tokens are compared a piece at a time, and are never numbers.
const PIECE: usize = 4096;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn differences(
    comparison: &Comparison,
    mut texts: Both<Cursor>,
    extent: Extent,
) -> io::Result<Differences> {
    let (mut found, mut pieces) = (Differences::default(), Both::<Vec<u8>>::default());
    let mut line_is_clean = true;
    loop {
        let ahead = texts.actual.peek()?;
        let shared = &ahead[..comparison.shared_start(texts.expected.peek()?, ahead)];
        let whole_tokens = shared.iter().rposition(|&byte| is_space(byte)).map_or(0, |at| at + 1);
        line_is_clean = line_is_clean || shared[..whole_tokens].contains(&b'\n');
        texts.advance(whole_tokens);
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

fn next_tokens_match(
    comparison: &Comparison,
    texts: &mut Both<Cursor>,
    pieces: &mut Both<Vec<u8>>,
) -> io::Result<bool> {
    let (mut all_match, mut is_whole) = (true, true);
    loop {
        read_piece(&mut texts.expected, &mut pieces.expected)?;
        read_piece(&mut texts.actual, &mut pieces.actual)?;
        let Both { expected, actual } = &*pieces;
        let longest = expected.len().max(actual.len());
        is_whole &= longest < PIECE;
        let is_close =
            || is_whole && comparison.tolerance.is_some_and(|t| t.accepts(expected, actual));
        all_match &= comparison.shared_start(expected, actual) == longest || is_close();
        if longest < PIECE {
            return Ok(all_match);
        }
    }
}

fn read_piece(text: &mut Cursor, piece: &mut Vec<u8>) -> io::Result<()> {
    piece.clear();
    loop {
        let ahead = text.peek()?;
        let len =
            ahead.iter().take(PIECE - piece.len()).take_while(|&&byte| !is_space(byte)).count();
        piece.extend(&ahead[..len]);
        let may_go_on = len > 0 && len == ahead.len();
        text.advance(len);
        if !may_go_on {
            return Ok(());
        }
    }
}
