//! Spreading dust on vectors of 16-bit lanes.
//!
//! The room is swept in upright strips one vector wide, so that the shares of the rows above and
//! below are still in registers. Rows are padded with empty cells, which give nothing and are
//! masked from receiving. The purifier is swept as an empty cell, and then returns what it got.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Room;
use crate::sims::lanes::{AlignedBuffers, load, store};
use crate::sims::{Budget, Halt};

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
) -> Result<(), Halt> {
    dispatch!(level, simd => run(simd, room, seconds, budget))
}

/// Advances the room by `seconds`, with no limit on the CPU time taken.
pub fn skip(room: &mut Room, seconds: usize) {
    let _ = simulate(room, seconds, Level::new(), &mut Budget::default());
}

/// Where the room lies in the padded buffer.
#[derive(Clone, Copy)]
struct Layout {
    rows: usize,
    columns: usize,
    purifier: usize,
    /// The length of a row with its padding: a whole number of vectors.
    stride: usize,
    /// The index of the top left cell. The padding before it lets that cell read a left neighbour.
    origin: usize,
}

impl Layout {
    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> usize {
        self.origin + row * self.stride + column
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, room: &mut Room, seconds: usize, budget: &mut Budget) -> Result<(), Halt> {
    let (rows, columns) = (room.amounts.rows, room.amounts.columns);
    let lanes = S::u16s::LEN;
    let stride = (columns + 1).next_multiple_of(lanes);
    let layout = Layout { rows, columns, purifier: room.purifier, stride, origin: lanes };
    let mut buffers = AlignedBuffers::new(layout.at(rows + 2, lanes));
    let (mut cells, mut spare) = buffers.halves();
    for row in 0..rows {
        cells[layout.at(row, 0)..][..columns].copy_from_slice(room.amounts.row(row));
    }
    // A cell in the top or bottom row counts as its own missing neighbour, which moves nothing.
    let neighbour_count = |column: usize| {
        if column < columns {
            2 + u16::from(column > 0) + u16::from(column + 1 < columns)
        } else {
            0
        }
    };
    let neighbours: Vec<u16> = (0..stride).map(neighbour_count).collect();
    let can_divide_fast = room.amounts.cells.iter().all(|&amount| amount <= FAST_DIVISION_LIMIT);
    for second in 0..seconds {
        if second % SECONDS_PER_SPREAD_CHECK == 0
            && cells[..layout.at(rows, 0)].iter().all(|&amount| amount < 5)
        {
            // Nothing spreads any more, and one lap of the winds empties their paths for good.
            let lap = 2 * (rows + columns);
            for _ in 0..(seconds - second).min(lap) {
                blow(cells, layout);
            }
            break;
        }
        // Copy the bottom row below itself, where `spread` reads its missing neighbour.
        cells.copy_within(layout.at(rows - 1, 0)..layout.at(rows, 0), layout.at(rows, 0));
        if can_divide_fast {
            spread::<S, 0>(simd, cells, spare, &neighbours, layout);
        } else {
            spread::<S, 2>(simd, cells, spare, &neighbours, layout);
        }
        return_purifier_shares(cells, spare, layout);
        blow(spare, layout);
        std::mem::swap(&mut cells, &mut spare);
        budget.spend(rows * stride)?;
    }
    for row in 0..rows {
        room.amounts.row_mut(row).copy_from_slice(&cells[layout.at(row, 0)..][..columns]);
    }
    Ok(())
}

/// Divides each amount by 5, by multiplying by 1/5 rounded up to 16 + `EXTRA_BITS` binary places.
/// With two extra bits that is exact for every amount. With none, which saves a shift, it is exact
/// up to [`FAST_DIVISION_LIMIT`].
#[inline(always)]
fn fifth<S: Simd, const EXTRA_BITS: u32>(simd: S, amounts: S::u16s) -> S::u16s {
    let lanes = amounts.as_slice();
    let factor = (1u32 << (16 + EXTRA_BITS)).div_ceil(5);
    S::u16s::from_fn(
        simd,
        #[inline(always)]
        |lane| ((u32::from(lanes[lane]) * factor) >> 16) as u16 >> EXTRA_BITS,
    )
}

/// Writes to `after` the room after one spreading. `neighbours` holds, for each column, how many
/// neighbours a cell gives to; it is 0 for the padding.
#[inline(always)]
fn spread<S: Simd, const EXTRA_BITS: u32>(
    simd: S,
    before: &[u16],
    after: &mut [u16],
    neighbours: &[u16],
    layout: Layout,
) {
    let Layout { stride, origin, .. } = layout;
    let len = layout.rows * stride;
    for first in (0..layout.columns).step_by(S::u16s::LEN) {
        let neighbours = load(simd, &neighbours[first..]);
        let in_room_mask = neighbours.simd_gt(0).select(S::u16s::splat(simd, u16::MAX), neighbours);
        // `black_box` hides that the left and right loads overlap. Otherwise the compiler builds
        // them one lane at a time, which is slower than loading both.
        let (left, right) =
            black_box((&before[origin + first - 1..], &before[origin + first + 1..]));
        let beside = left[..len].chunks_exact(stride).zip(right[..len].chunks_exact(stride));
        let rows_below = before[layout.at(1, first)..][..len].chunks_exact(stride);
        let targets = after[origin + first..][..len].chunks_exact_mut(stride);
        let mut own = load(simd, &before[origin + first..]);
        let mut share = fifth::<S, EXTRA_BITS>(simd, own);
        let mut from_above = share;
        for ((target, below), (left, right)) in targets.zip(rows_below).zip(beside) {
            let below = load(simd, below);
            let from_below = fifth::<S, EXTRA_BITS>(simd, below);
            let from_sides = fifth::<S, EXTRA_BITS>(simd, load(simd, left))
                + fifth::<S, EXTRA_BITS>(simd, load(simd, right));
            let amounts = own - share * neighbours + from_above + from_below + from_sides;
            store::<S>(amounts & in_room_mask, target);
            (own, from_above, share) = (below, share, from_below);
        }
    }
}

/// Gives the purifier's neighbours back the shares that [`spread`] took from them.
#[inline(always)]
fn return_purifier_shares(before: &[u16], after: &mut [u16], layout: Layout) {
    let (upper, lower) = (layout.purifier, layout.purifier + 1);
    for (row, column) in [(upper, 1), (lower, 1), (upper.wrapping_sub(1), 0), (lower + 1, 0)] {
        if row < layout.rows {
            after[layout.at(row, column)] += before[layout.at(row, column)] / 5;
        }
    }
}

/// Moves dust along both winds' paths as the naive form does, but shifts a whole row at once.
#[inline(always)]
fn blow(cells: &mut [u16], layout: Layout) {
    let Layout { stride, columns, purifier, .. } = layout;
    let room = &mut cells[layout.at(0, 0)..layout.at(layout.rows, 0)];
    let (upper, lower) = room.split_at_mut((purifier + 1) * stride);
    circulate(upper.chunks_exact_mut(stride).rev(), columns);
    circulate(lower.chunks_exact_mut(stride), columns);
}

/// Moves the dust one cell along one wind's path. `rows` lead from a purifier cell to the wall.
#[inline(always)]
fn circulate<'a>(mut rows: impl DoubleEndedIterator<Item = &'a mut [u16]>, columns: usize) {
    let last = columns - 1;
    let Some(purifier_row) = rows.next() else { return };
    let mut carried = purifier_row[last];
    purifier_row.copy_within(..last, 1);
    (purifier_row[0], purifier_row[1]) = (0, 0);
    let Some(wall_row) = rows.next_back() else { return };
    // The first column's dust moves towards the purifier, which removes the nearest cell's.
    let mut nearer = &mut 0;
    for row in rows {
        std::mem::swap(&mut carried, &mut row[last]);
        *nearer = row[0];
        nearer = &mut row[0];
    }
    *nearer = wall_row[0];
    wall_row.copy_within(1..=last, 0);
    wall_row[last] = carried;
}
