//! Spreading dust on vectors of 16-bit lanes.
//!
//! In the [strips](super::strips) that the room is cut into, a cell's left and right neighbours are
//! the same lane of the vectors beside its own. So each share is worked out once, and is used four
//! times without leaving its register.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x16};

use super::Room;
use super::strips::{SLOTS, StripLayout, StripRow, VECTORS, Wind};
use crate::sims::lanes::{AlignedCells, LANES, load, store};
use crate::sims::{Budget, NoAnswer};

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
    let weights =
        Vec::from_iter((0..layout.strips).map(|strip| Weights::of(layout, strip, EXTRA_BITS)));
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
        let all_rows: &mut [StripRow] = cells.as_chunks_mut().0;
        for (strip, weights) in weights.iter().enumerate() {
            spread::<S, EXTRA_BITS>(simd, &mut all_rows[strip * rows..][..rows], weights);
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

/// What is fixed about each column of a strip.
#[repr(align(64))]
struct Weights {
    /// One fifth, rounded up to 16 binary places and any extra ones. In the padding it is 0, so that
    /// the stray amounts there give nothing.
    fifths: StripRow,
    /// How many neighbours a cell gives to. In the top or bottom row it counts as its own missing
    /// neighbour, which moves nothing.
    neighbours: StripRow,
}

impl Weights {
    fn of(layout: StripLayout, strip: usize, extra_bits: u32) -> Self {
        let mut weights = Self { fifths: [0; SLOTS], neighbours: [0; SLOTS] };
        for (slot, column) in layout.columns_in(strip) {
            weights.fifths[slot] = (1u32 << (16 + extra_bits)).div_ceil(5) as u16;
            weights.neighbours[slot] =
                2 + u16::from(column > 0) + u16::from(column + 1 < layout.columns);
        }
        weights
    }
}

/// A fifth of each amount in the vector that starts at `slot`. With two extra bits that is exact
/// for every amount. With none, which saves a shift, it is exact up to [`FAST_DIVISION_LIMIT`].
#[inline(always)]
fn fifth<S: Simd, const EXTRA_BITS: u32>(
    simd: S,
    row: &StripRow,
    weights: &Weights,
    slot: usize,
) -> u16x16<S> {
    let (first, second) = load(simd, row, slot).widening_mul(load(simd, &weights.fifths, slot));
    let upper_halves = first.bitcast::<u16x16<S>>().unzip_high(second.bitcast::<u16x16<S>>());
    upper_halves >> EXTRA_BITS
}

/// The shares of a row's four vectors, between those of their two outer neighbours. Each of those
/// is the vector at the other end, one lane away.
#[inline(always)]
fn shares<S: Simd, const EXTRA_BITS: u32>(
    simd: S,
    row: &StripRow,
    weights: &Weights,
) -> [u16x16<S>; VECTORS + 2] {
    let slots = [3 * LANES - 1, 0, LANES, 2 * LANES, 3 * LANES, 1];
    let mut shares = [u16x16::splat(simd, 0); VECTORS + 2];
    for at in 0..VECTORS + 2 {
        shares[at] = fifth::<S, EXTRA_BITS>(simd, row, weights, slots[at]);
    }
    shares
}

/// Spreads one strip in place. A row is written once the row below it has been read.
///
/// What a cell gets from above and from the left is also what the cell above and to the left of it
/// gets from the right and from below, so that sum is made once for both.
#[inline(always)]
fn spread<S: Simd, const EXTRA_BITS: u32>(simd: S, rows: &mut [StripRow], weights: &Weights) {
    let mut above = shares::<S, EXTRA_BITS>(simd, &rows[0], weights);
    let mut previous = &mut [0; SLOTS];
    // The amounts of the previous row, without what they get from the right and from below.
    let mut unfinished = [u16x16::splat(simd, 0); VECTORS];
    for row in rows {
        let own = shares::<S, EXTRA_BITS>(simd, row, weights);
        for vector in 0..VECTORS {
            let slot = vector * LANES;
            store(unfinished[vector] + (above[vector + 2] + own[vector + 1]), previous, slot);
            let given = own[vector + 1] * load(simd, &weights.neighbours, slot);
            unfinished[vector] = load(simd, row, slot) - given + (above[vector + 1] + own[vector]);
        }
        above = own;
        previous = row;
    }
    for vector in 0..VECTORS {
        store(unfinished[vector] + above[vector + 2] + above[vector + 1], previous, vector * LANES);
    }
}
