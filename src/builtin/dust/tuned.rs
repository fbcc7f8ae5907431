//! Spreading dust on vectors of 16-bit lanes.
//!
//! The room is swept in upright strips one vector wide, so that the shares of the rows above and
//! below are still in registers. Rows are padded with empty cells, which give nothing and are
//! masked from receiving. The purifier is swept as an empty cell, and then returns what it got.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Room;
use crate::builtin::lanes::{Aligned, load, store};
use crate::builtin::{Budget, Halt};

/// Seconds between looks at whether any cell can still spread.
const CALM_CHECK: usize = 128;

pub fn wait(
    room: &mut Room,
    seconds: usize,
    level: Level,
    budget: &mut Budget,
) -> Result<(), Halt> {
    dispatch!(level, simd => run(simd, room, seconds, budget))
}

/// Waits with no limit on the time taken.
pub fn skip(room: &mut Room, seconds: usize) {
    let _ = wait(room, seconds, Level::new(), &mut Budget::default());
}

#[derive(Clone, Copy)]
struct Layout {
    rows: usize,
    columns: usize,
    purifier: usize,
    stride: usize,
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
    let (rows, columns, lanes) = (room.amounts.rows, room.amounts.columns, S::u16s::LEN);
    let stride = (columns + 1).next_multiple_of(lanes);
    let layout = Layout { rows, columns, purifier: room.purifier, stride, origin: lanes };
    let mut buffers = Aligned::pair(layout.at(rows + 2, lanes));
    let (mut cells, mut spare) = buffers.halves();
    for row in 0..rows {
        cells[layout.at(row, 0)..][..columns].copy_from_slice(room.amounts.row(row));
    }
    // A cell in the top or bottom row counts as its own missing neighbour, which moves nothing.
    let neighbours_in = |column: usize| match column < columns {
        true => 2 + u16::from(column > 0) + u16::from(column + 1 < columns),
        false => 0,
    };
    let neighbours: Vec<u16> = (0..stride).map(neighbours_in).collect();
    for second in 0..seconds {
        if second % CALM_CHECK == 0 && cells[..layout.at(rows, 0)].iter().all(|&amount| amount < 5)
        {
            // Only the winds are left, and one lap empties their courses for good.
            (0..(seconds - second).min(2 * (rows + columns))).for_each(|_| blow(cells, layout));
            break;
        }
        cells.copy_within(layout.at(rows - 1, 0)..layout.at(rows, 0), layout.at(rows, 0));
        spread(simd, cells, spare, &neighbours, layout);
        refund(cells, spare, layout);
        blow(spare, layout);
        std::mem::swap(&mut cells, &mut spare);
        budget.spend(rows * stride)?;
    }
    for row in 0..rows {
        room.amounts.row_mut(row).copy_from_slice(&cells[layout.at(row, 0)..][..columns]);
    }
    Ok(())
}

#[inline(always)]
fn fifth<S: Simd>(simd: S, amounts: S::u16s) -> S::u16s {
    let lanes = amounts.as_slice();
    S::u16s::from_fn(
        simd,
        #[inline(always)]
        |lane| lanes[lane] / 5,
    )
}

#[inline(always)]
fn spread<S: Simd>(simd: S, before: &[u16], after: &mut [u16], neighbours: &[u16], layout: Layout) {
    let Layout { stride, origin, .. } = layout;
    for first in (0..layout.columns).step_by(S::u16s::LEN) {
        let neighbours = load(simd, &neighbours[first..]);
        let inside = neighbours.simd_gt(0).select(S::u16s::splat(simd, u16::MAX), neighbours);
        // Hiding that the side loads overlap stops the compiler from piecing them together by lane.
        let (left, right) =
            black_box((&before[origin + first - 1..], &before[origin + first + 1..]));
        let beside = left.chunks_exact(stride).zip(right.chunks_exact(stride));
        let rows_below = before[layout.at(1, first)..].chunks_exact(stride);
        let targets = after[origin + first..].chunks_exact_mut(stride).take(layout.rows);
        let mut own = load(simd, &before[origin + first..]);
        let mut share = fifth(simd, own);
        let mut from_above = share;
        for ((target, below), (left, right)) in targets.zip(rows_below).zip(beside) {
            let below = load(simd, below);
            let from_below = fifth(simd, below);
            let from_sides = fifth(simd, load(simd, left)) + fifth(simd, load(simd, right));
            let amounts = own - share * neighbours + from_above + from_below + from_sides;
            store::<S>(amounts & inside, target);
            (own, from_above, share) = (below, share, from_below);
        }
    }
}

/// Gives the purifier's neighbours back the shares that [`spread`] took from them.
#[inline(always)]
fn refund(before: &[u16], after: &mut [u16], layout: Layout) {
    let (upper, lower) = (layout.purifier, layout.purifier + 1);
    for (row, column) in [(upper, 1), (lower, 1), (upper.wrapping_sub(1), 0), (lower + 1, 0)] {
        if row < layout.rows {
            after[layout.at(row, column)] += before[layout.at(row, column)] / 5;
        }
    }
}

/// Moves each stretch of each course by one cell, the stretch nearest the intake first.
#[inline(always)]
fn blow(cells: &mut [u16], layout: Layout) {
    let (stride, last) = (layout.stride as isize, layout.columns - 1);
    let (upper, lower) = (layout.purifier, layout.purifier + 1);
    for (row, wall, outwards) in [(upper, 0, -stride), (lower, layout.rows - 1, stride)] {
        let (outlet, corner, depth) = (layout.at(row, 0), layout.at(wall, 0), row.abs_diff(wall));
        if depth > 0 {
            pull(cells, outlet, outwards, depth);
            cells.copy_within(corner + 1..=corner + last, corner);
            pull(cells, corner + last, -outwards, depth);
        }
        cells.copy_within(outlet..outlet + last, outlet + 1);
        (cells[outlet], cells[outlet + 1]) = (0, 0);
    }
}

/// Fills `count` cells of a column, starting with `at`, each from the one `step` further on.
#[inline(always)]
fn pull(cells: &mut [u16], mut at: usize, step: isize, count: usize) {
    for _ in 0..count {
        let next = at.wrapping_add_signed(step);
        cells[at] = cells[next];
        at = next;
    }
}
