//! Ways to make a dust input smaller.

use std::ops::Range;

use super::{Dust, tuned};
use crate::support::reduce::{Edits, lower, pass, spans};

pub fn passes(dust: &Dust) -> Vec<Edits<Dust>> {
    let amounts = &dust.room.amounts;
    let purifier = dust.room.purifier;
    let seconds = dust.seconds as u64;
    let keeps_purifier =
        move |rows: &Range<usize>| rows.end <= purifier || rows.start > purifier + 1;
    let lowered_amounts = amounts
        .cells
        .clone()
        .into_iter()
        .enumerate()
        .flat_map(|(at, amount)| lower(amount.into(), 0).map(move |to| (at, to as u16)));
    vec![
        pass(lower(seconds, 1), |dust, seconds_left| dust.seconds = seconds_left as usize),
        pass(lower(seconds, 1), play_ahead),
        pass(spans(amounts.rows).filter(keeps_purifier), remove_rows),
        // The first column holds the purifier, so it always stays.
        pass(spans(amounts.columns - 1), |dust, span| {
            dust.room.amounts.remove_columns(span.start + 1..span.end + 1);
        }),
        pass(spans(amounts.cells.len()), |dust, span| dust.room.amounts.cells[span].fill(0)),
        pass(lowered_amounts, |dust, (at, to)| dust.room.amounts.cells[at] = to),
    ]
}

/// Starts from the state that has only `seconds_left` seconds to go.
fn play_ahead(dust: &mut Dust, seconds_left: u64) {
    tuned::skip(&mut dust.room, dust.seconds - seconds_left as usize);
    dust.seconds = seconds_left as usize;
}

fn remove_rows(dust: &mut Dust, span: Range<usize>) {
    if span.start < dust.room.purifier {
        dust.room.purifier -= span.len();
    }
    dust.room.amounts.remove_rows(span);
}
