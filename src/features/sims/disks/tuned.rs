//! Rotating disks on vectors of 16-bit lanes.
//!
//! The disks lie end to end with an erased cell after each and an erased disk on either side, so a
//! cell's neighbours are four fixed offsets away. Erased cells equal only each other, which changes
//! nothing. The one pair that this misses, where a disk wraps round, is checked separately.
//!
//! Erasing never branches on a number. Searching first saves a little where equal neighbours are
//! rare, but doubles the time where they are common.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x16, u32x8};

use super::{Direction, Disks, ERASED, Turn};
use crate::features::sims::lanes::{AlignedCells, LANES, load, store};
use crate::program::{Budget, NoAnswer};

/// When `Turn::every` is above this, the turned disks and their neighbours are few enough that it
/// pays to check only them for equal numbers.
const SPARSE_TURN_THRESHOLD: usize = 4;

pub fn sum_after_turns(disks: &Disks, level: Level, budget: &mut Budget) -> Result<u64, NoAnswer> {
    dispatch!(level, simd => run(simd, disks, budget))
}

/// Where the disks lie in the padded buffer.
#[derive(Clone, Copy)]
struct RingLayout {
    disks: usize,
    positions: usize,
    /// The distance from one disk to the next: its positions and one erased cell.
    stride: usize,
    /// The cells from `start` to `end` hold every disk, in whole vectors.
    start: usize,
    end: usize,
}

impl RingLayout {
    fn disk(&self, index: usize) -> Range<usize> {
        let first = self.start + index * self.stride;
        first..first + self.positions
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, disks: &Disks, budget: &mut Budget) -> Result<u64, NoAnswer> {
    let numbers = &disks.numbers;
    let stride = numbers.columns + 1;
    let start = stride.next_multiple_of(LANES);
    let end = start + (numbers.rows * stride).next_multiple_of(LANES);
    let layout = RingLayout { disks: numbers.rows, positions: numbers.columns, stride, start, end };
    let len = (end + stride).next_multiple_of(LANES);
    let mut buffers = AlignedCells::new(2 * len);
    let (mut cells, mut spare) = buffers.as_mut().split_at_mut(len);
    for disk in 0..layout.disks {
        cells[layout.disk(disk)].copy_from_slice(numbers.row(disk));
    }
    let mut twice_over = vec![ERASED; 2 * layout.positions];
    // The sum and count of the remaining numbers, or `None` if the last turn erased any.
    let mut totals = None;
    for (index, turn) in disks.turns.iter().enumerate() {
        rotate(cells, &mut twice_over, layout, turn);
        // Erasing leaves no equal neighbours, so next time only the disks that turned can make any.
        let erased = if index > 0 && totals.is_none() && turn.every > SPARSE_TURN_THRESHOLD {
            erase_near_turned(simd, cells, spare, layout, turn)
        } else {
            let erased = erase_in_range(simd, cells, spare, layout, start..end)
                | erase_wrapped(cells, spare, layout);
            std::mem::swap(&mut cells, &mut spare);
            erased
        };
        if erased {
            totals = None;
        } else if totals.is_none() {
            totals = Some(sum_and_count(simd, &cells[start..end]));
        }
        match &mut totals {
            Some((_, 0)) => break,
            Some((sum, remaining)) => *sum = adjust(simd, &mut cells[start..end], *sum, *remaining),
            None => {}
        }
        budget.spend(end)?;
    }
    Ok(sum_and_count(simd, &cells[start..end]).0)
}

/// Each disk is written twice over, and read back from the cut. Every copy then has the same
/// length, so the processor foresees its branches.
#[inline(always)]
fn rotate(cells: &mut [u16], twice_over: &mut [u16], layout: RingLayout, turn: &Turn) {
    let positions = layout.positions;
    let places = turn.places % positions;
    let cut = match turn.direction {
        Direction::Clockwise => positions - places,
        Direction::Anticlockwise => places,
    };
    for index in (turn.every - 1..layout.disks).step_by(turn.every) {
        let disk = &mut cells[layout.disk(index)];
        twice_over[..positions].copy_from_slice(disk);
        twice_over[positions..].copy_from_slice(disk);
        disk.copy_from_slice(&twice_over[cut..cut + positions]);
    }
}

/// Erases equal neighbours in and beside the disks that turned, and returns whether there were any.
#[inline(always)]
fn erase_near_turned<S: Simd>(
    simd: S,
    cells: &mut [u16],
    spare: &mut [u16],
    layout: RingLayout,
    turn: &Turn,
) -> bool {
    let ranges = (turn.every - 1..layout.disks).step_by(turn.every).map(|disk| {
        let first = layout.disk(disk - 1).start / LANES * LANES;
        first..layout.disk(disk + 1).end.next_multiple_of(LANES).min(layout.end)
    });
    let mut erased = false;
    for range in ranges.clone() {
        erased |= erase_in_range(simd, cells, spare, layout, range);
    }
    ranges.for_each(|range| cells[range.clone()].copy_from_slice(&spare[range]));
    erased
}

/// Writes what survives of `range` to `after`, and returns whether anything was erased.
#[inline(always)]
fn erase_in_range<S: Simd>(
    simd: S,
    cells: &[u16],
    after: &mut [u16],
    layout: RingLayout,
    range: Range<usize>,
) -> bool {
    let Range { start, end } = range;
    let count = (end - start) / LANES;
    let vectors_from = |first: usize| &cells[first..].as_chunks::<LANES>().0[..count];
    let current = vectors_from(start);
    let (left, right) = (vectors_from(start - 1), vectors_from(start + 1));
    let (inner, outer) = (vectors_from(start - layout.stride), vectors_from(start + layout.stride));
    let targets = &mut after[start..].as_chunks_mut::<LANES>().0[..count];
    let zeros = u16x16::splat(simd, ERASED);
    let mut erased_bits = zeros;
    for at in 0..count {
        let numbers = load(simd, &current[at], 0);
        let has_equal = numbers.simd_eq(load(simd, &left[at], 0))
            | numbers.simd_eq(load(simd, &right[at], 0))
            | numbers.simd_eq(load(simd, &inner[at], 0))
            | numbers.simd_eq(load(simd, &outer[at], 0));
        let erased = numbers & has_equal.to_vector().cast_unsigned();
        erased_bits |= erased;
        store(numbers ^ erased, &mut targets[at], 0);
    }
    erased_bits.simd_ne(zeros).any_true()
}

/// Erases, in `after`, the ends of each disk where they are equal.
#[inline(always)]
fn erase_wrapped(cells: &[u16], after: &mut [u16], layout: RingLayout) -> bool {
    let mut erased = false;
    let disks = cells[layout.start..layout.end].chunks_exact(layout.stride).take(layout.disks);
    for (index, disk) in disks.enumerate() {
        let [first, .., last, _padding] = *disk else { continue };
        // This is `first == last && first != ERASED` as a single branch, which is easy to predict:
        // an erased first cell is common, but a match is rare.
        if (first ^ last) | u16::from(first == ERASED) == 0 {
            let Range { start, end } = layout.disk(index);
            after[start] = ERASED;
            after[end - 1] = ERASED;
            erased = true;
        }
    }
    erased
}

/// The sum and the count of the numbers that remain.
#[inline(always)]
fn sum_and_count<S: Simd>(simd: S, cells: &[u16]) -> (u64, u64) {
    let (mut sum, mut remaining) = (0, 0);
    // A block is short enough that its count fits in 16 bits and its sum in 32.
    for block in cells.chunks(1 << 15) {
        let mut sums = u32x8::splat(simd, 0);
        let mut counts = u16x16::splat(simd, 0);
        for vector in block.as_chunks::<LANES>().0 {
            let numbers = load(simd, vector, 0);
            sums += numbers.pairwise_widening_add();
            counts += numbers.min(1);
        }
        sum += u64::from(sums.reduce_sum());
        remaining += u64::from(counts.reduce_sum());
    }
    (sum, remaining)
}

/// Moves every remaining number by one towards the mean, and returns the new sum.
#[inline(always)]
fn adjust<S: Simd>(simd: S, cells: &mut [u16], mut sum: u64, remaining: u64) -> u64 {
    // A whole number is above the mean when above its floor, and below it when below its ceiling.
    let (floor, ceiling) = ((sum / remaining) as u16, sum.div_ceil(remaining) as u16);
    // A block is short enough that its net change fits in 16 signed bits.
    for block in cells.chunks_mut(1 << 14) {
        let mut net_change = u16x16::splat(simd, 0);
        for vector in block.as_chunks_mut::<LANES>().0 {
            let numbers = load(simd, vector, 0);
            let loss = numbers.saturating_sub(floor).min(1);
            // `min(numbers)` keeps an erased cell, which is 0, from gaining.
            let gain = u16x16::splat(simd, ceiling).saturating_sub(numbers).min(numbers).min(1);
            net_change += gain - loss;
            store(numbers + (gain - loss), vector, 0);
        }
        sum = sum.wrapping_add_signed(net_change.reduce_sum().cast_signed().into());
    }
    sum
}
