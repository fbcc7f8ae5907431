//! Ways to make a dust input smaller.

use std::ops::Range;

use super::{Dust, tuned};
use crate::reduce::{Pass, lower, pass, spans};

pub fn passes(dust: &Dust) -> Vec<Pass<Dust>> {
    let (amounts, purifier, seconds) =
        (&dust.room.amounts, dust.room.purifier, dust.seconds as u64);
    let spares_purifier =
        move |rows: &Range<usize>| rows.end <= purifier || rows.start > purifier + 1;
    let lowerings = amounts
        .cells
        .clone()
        .into_iter()
        .enumerate()
        .flat_map(|(at, amount)| lower(amount.into(), 0).map(move |to| (at, to as u16)));
    vec![
        pass(lower(seconds, 1), |dust, left| dust.seconds = left as usize),
        pass(lower(seconds, 1), play_ahead),
        pass(spans(amounts.rows).filter(spares_purifier), remove_rows),
        pass(spans(amounts.columns - 1), |dust, span| {
            dust.room.amounts.remove_columns(span.start + 1..span.end + 1);
        }),
        pass(spans(amounts.cells.len()), |dust, span| dust.room.amounts.cells[span].fill(0)),
        pass(lowerings, |dust, (at, to)| dust.room.amounts.cells[at] = to),
    ]
}

/// Starts from the state that has only `left` seconds to go.
fn play_ahead(dust: &mut Dust, left: u64) {
    tuned::skip(&mut dust.room, dust.seconds - left as usize);
    dust.seconds = left as usize;
}

fn remove_rows(dust: &mut Dust, span: Range<usize>) {
    if span.start < dust.room.purifier {
        dust.room.purifier -= span.len();
    }
    dust.room.amounts.remove_rows(span);
}
