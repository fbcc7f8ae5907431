//! Spreading dust on vectors of 16-bit lanes.
//!
//! In the [strips](super::strips) that the room is cut into, a cell's left and right neighbours are
//! the same lane of the vectors beside its own. So each share is worked out once, and is used four
//! times without leaving its register.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x16};

use super::Room;
use super::strips::{SLOTS, StripLayout, StripRow, VECTORS, Wind};
use crate::features::sims::lanes::{AlignedCells, LANES, load, store};
use crate::program::{Budget, NoAnswer};

/// How often to check whether any cell still has enough dust to spread.
const SECONDS_PER_SPREAD_CHECK: usize = 128;

/// The largest amount for which [`fifth`] is used without extra bits. It is the last number under
/// 2^14 of the form 5q + 4, so a room that starts within it stays within it.
const FAST_DIVISION_LIMIT: u16 = 16_379;

pub fn simulate(
    room: &mut Room,
    seconds: usize,
    level: Level,
    budget: &mut Budget,
) -> Result<(), NoAnswer> {
    let layout = StripLayout::of(room);
    let mut cells = AlignedCells::new(layout.len());
    let cells = cells.as_mut();
    layout.for_each_cell(|in_room, in_strips| cells[in_strips] = room.amounts.cells[in_room]);
    if room.amounts.cells.iter().all(|&amount| amount <= FAST_DIVISION_LIMIT) {
        dispatch!(level, simd => run::<_, 0>(simd, cells, layout, seconds, budget))?;
    } else {
        dispatch!(level, simd => run::<_, 2>(simd, cells, layout, seconds, budget))?;
    }
    layout.for_each_cell(|in_room, in_strips| room.amounts.cells[in_room] = cells[in_strips]);
    Ok(())
}

/// Advances the room by `seconds`, with no limit on the CPU time taken.
pub fn skip(room: &mut Room, seconds: usize) {
    let _ = simulate(room, seconds, Level::new(), &mut Budget::default());
}

#[inline(always)]
fn run<S: Simd, const EXTRA_BITS: u32>(
    simd: S,
    cells: &mut [u16],
    layout: StripLayout,
    seconds: usize,
    budget: &mut Budget,
) -> Result<(), NoAnswer> {
    let StripLayout { rows, columns, purifier, .. } = layout;
    let winds = [Wind::of(layout, purifier, 0), Wind::of(layout, purifier + 1, rows - 1)];
    // The purifier is swept as an empty cell, and then returns what these cells gave it. For one
    // that is outside the room, the purifier itself stands in, having nothing to give.
    let in_room =
        |(row, column)| if row < rows { layout.at(row, column) } else { layout.at(purifier, 0) };
    let beside_purifier =
        [(purifier, 1), (purifier + 1, 1), (purifier.wrapping_sub(1), 0), (purifier + 2, 0)]
            .map(in_room);
    for second in 0..seconds {
        if second % SECONDS_PER_SPREAD_CHECK == 0 && !can_spread(cells, layout) {
            // One lap of the winds empties their paths for good.
            for _ in 0..(seconds - second).min(2 * (rows + columns)) {
                winds.iter().for_each(|wind| wind.blow(cells, layout));
            }
            break;
        }
        let mut given = [0; 4];
        for side in 0..4 {
            given[side] = cells[beside_purifier[side]] / 5;
        }
        if layout.strips > 1 {
            (0..rows).for_each(|row| layout.copy_edges(cells, row));
        }
        layout.mirror_walls(cells);
        let all_rows: &mut [StripRow] = cells.as_chunks_mut().0;
        for strip in all_rows.chunks_exact_mut(rows) {
            spread::<S, EXTRA_BITS>(simd, strip);
        }
        for side in 0..4 {
            cells[beside_purifier[side]] += given[side];
        }
        for wind in &winds {
            wind.blow(cells, layout);
        }
        budget.spend(cells.len())?;
    }
    Ok(())
}

fn can_spread(cells: &[u16], layout: StripLayout) -> bool {
    (0..layout.rows).any(|row| (0..layout.columns).any(|column| cells[layout.at(row, column)] >= 5))
}

/// A fifth of each amount in the vector that starts at `slot`. With two extra bits that is exact
/// for every amount. With none, which saves a shift, it is exact up to [`FAST_DIVISION_LIMIT`].
#[inline(always)]
fn fifth<S: Simd, const EXTRA_BITS: u32>(simd: S, row: &StripRow, slot: usize) -> u16x16<S> {
    let one_fifth = u16x16::splat(simd, (1u32 << (16 + EXTRA_BITS)).div_ceil(5) as u16);
    let (first, second) = load(simd, row, slot).widening_mul(one_fifth);
    let upper_halves = first.bitcast::<u16x16<S>>().unzip_high(second.bitcast::<u16x16<S>>());
    upper_halves >> EXTRA_BITS
}

/// The shares of a row's four vectors, between those of their two outer neighbours. Each of those
/// is the vector at the other end, one lane away.
#[inline(always)]
fn shares<S: Simd, const EXTRA_BITS: u32>(simd: S, row: &StripRow) -> [u16x16<S>; VECTORS + 2] {
    let slots = [3 * LANES - 1, 0, LANES, 2 * LANES, 3 * LANES, 1];
    let mut shares = [u16x16::splat(simd, 0); VECTORS + 2];
    for at in 0..VECTORS + 2 {
        shares[at] = fifth::<S, EXTRA_BITS>(simd, row, slots[at]);
    }
    shares
}

/// Spreads one strip in place. A row is written once the row below it has been read.
///
/// What a cell gets from above and from the left is also what the cell above and to the left of it
/// gets from the right and from below, so that sum is made once for both. Every cell gives four
/// shares. At a wall it is its own missing neighbour, and so gets that share back.
#[inline(always)]
fn spread<S: Simd, const EXTRA_BITS: u32>(simd: S, rows: &mut [StripRow]) {
    let mut above = shares::<S, EXTRA_BITS>(simd, &rows[0]);
    let mut previous = &mut [0; SLOTS];
    // The amounts of the previous row, without what they get from the right and from below.
    let mut unfinished = [u16x16::splat(simd, 0); VECTORS];
    for row in rows {
        let current = shares::<S, EXTRA_BITS>(simd, row);
        for vector in 0..VECTORS {
            let slot = vector * LANES;
            store(unfinished[vector] + (above[vector + 2] + current[vector + 1]), previous, slot);
            let given = current[vector + 1] << 2;
            unfinished[vector] =
                load(simd, row, slot) - given + (above[vector + 1] + current[vector]);
        }
        above = current;
        previous = row;
    }
    for vector in 0..VECTORS {
        store(unfinished[vector] + above[vector + 2] + above[vector + 1], previous, vector * LANES);
    }
}
