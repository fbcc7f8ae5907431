//! Rotating disks on vectors of 16-bit lanes.
//!
//! The disks lie end to end with an erased cell after each and an erased disk on either side, so a
//! cell's neighbours are four fixed offsets away. Erased cells equal only each other, which changes
//! nothing. The one pair that this misses, where a disk wraps round, is checked apart.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{Direction, Disks, ERASED, Turn};
use crate::builtin::lanes::{Aligned, load, store};
use crate::builtin::{Budget, Halt};

/// With a multiple above this, the turned disks and their neighbours are well short of all.
const FEW_TURN: usize = 4;

pub fn sum_after_turns(disks: &Disks, level: Level, budget: &mut Budget) -> Result<u64, Halt> {
    dispatch!(level, simd => run(simd, disks, budget))
}

#[derive(Clone, Copy)]
struct Layout {
    disks: usize,
    positions: usize,
    stride: usize,
    /// The cells from `start` to `end` hold every disk, in whole vectors.
    start: usize,
    end: usize,
}

impl Layout {
    fn disk(&self, index: usize) -> Range<usize> {
        let first = self.start + index * self.stride;
        first..first + self.positions
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, disks: &Disks, budget: &mut Budget) -> Result<u64, Halt> {
    let (numbers, lanes) = (&disks.numbers, S::u16s::LEN);
    let stride = numbers.columns + 1;
    let start = stride.next_multiple_of(lanes);
    let end = start + (numbers.rows * stride).next_multiple_of(lanes);
    let layout = Layout { disks: numbers.rows, positions: numbers.columns, stride, start, end };
    let mut buffers = Aligned::pair(end + stride);
    let (mut cells, mut spare) = buffers.halves();
    for disk in 0..layout.disks {
        cells[layout.disk(disk)].copy_from_slice(numbers.row(disk));
    }
    // The sum and count of what remains, known only while nothing has been erased since.
    let mut known = None;
    for (index, turn) in disks.turns.iter().enumerate() {
        rotate(cells, spare, layout, turn);
        // Erasing leaves no equal neighbours, so next time only the disks that turned can make any.
        let erased = if index > 0 && known.is_none() && turn.every > FEW_TURN {
            erase_near_turned(simd, cells, spare, layout, turn)
        } else {
            let erased = erase_across(simd, cells, spare, layout, start..end)
                | erase_wrapped(cells, spare, layout);
            std::mem::swap(&mut cells, &mut spare);
            erased
        };
        known = match known {
            _ if erased => None,
            Some(totals) => Some(totals),
            None => Some(census(simd, &cells[start..end])),
        };
        match &mut known {
            Some((_, 0)) => break,
            Some((sum, remaining)) => *sum = adjust(simd, &mut cells[start..end], *sum, *remaining),
            None => {}
        }
        budget.spend(end)?;
    }
    Ok(census(simd, &cells[start..end]).0)
}

fn rotate(cells: &mut [u16], spare: &mut [u16], layout: Layout, turn: &Turn) {
    let places = turn.places % layout.positions;
    let cut = match turn.direction {
        Direction::Clockwise => layout.positions - places,
        Direction::Anticlockwise => places,
    };
    for index in (turn.every - 1..layout.disks).step_by(turn.every) {
        let (disk, copy) = (&mut cells[layout.disk(index)], &mut spare[layout.disk(index)]);
        copy.copy_from_slice(disk);
        let (front, back) = disk.split_at_mut(layout.positions - cut);
        front.copy_from_slice(&copy[cut..]);
        back.copy_from_slice(&copy[..cut]);
    }
}

#[inline(always)]
fn erase_near_turned<S: Simd>(
    simd: S,
    cells: &mut [u16],
    spare: &mut [u16],
    layout: Layout,
    turn: &Turn,
) -> bool {
    let lanes = S::u16s::LEN;
    let stretches = (turn.every - 1..layout.disks).step_by(turn.every).map(|disk| {
        let first = layout.disk(disk - 1).start / lanes * lanes;
        first..layout.disk(disk + 1).end.next_multiple_of(lanes).min(layout.end)
    });
    let mut erased = false;
    for stretch in stretches.clone() {
        erased |= erase_across(simd, cells, spare, layout, stretch);
    }
    stretches.for_each(|stretch| cells[stretch.clone()].copy_from_slice(&spare[stretch]));
    erased
}

/// Writes what survives of `stretch` to `after`, and returns whether anything was erased.
#[inline(always)]
fn erase_across<S: Simd>(
    simd: S,
    cells: &[u16],
    after: &mut [u16],
    layout: Layout,
    stretch: Range<usize>,
) -> bool {
    let (stride, Range { start, end }) = (layout.stride, stretch);
    let (lanes, nothing) = (S::u16s::LEN, S::u16s::splat(simd, ERASED));
    let from = |first: usize| cells[first..][..end - start].chunks_exact(lanes);
    let beside = from(start - 1).zip(from(start + 1));
    let across = from(start - stride).zip(from(start + stride));
    let targets = after[start..end].chunks_exact_mut(lanes).zip(from(start));
    let mut lost = nothing;
    for ((target, own), ((left, right), (inner, outer))) in targets.zip(beside.zip(across)) {
        let own = load(simd, own);
        let gap = |other| own ^ load(simd, other);
        let closest = gap(left).min(gap(right)).min(gap(inner).min(gap(outer)));
        let kept = closest.simd_eq(nothing).select(nothing, own);
        lost |= own ^ kept;
        store::<S>(kept, target);
    }
    lost.simd_ne(nothing).any_true()
}

/// Erases, in `after`, the ends of each disk where they are equal.
#[inline(always)]
fn erase_wrapped(cells: &[u16], after: &mut [u16], layout: Layout) -> bool {
    let mut erased = false;
    for (index, disk) in
        cells[layout.start..].chunks_exact(layout.stride).take(layout.disks).enumerate()
    {
        // One test, since an erased first cell is common and a match is rare.
        if (disk[0] ^ disk[layout.stride - 2]) | u16::from(disk[0] == ERASED) == 0 {
            let Range { start, end } = layout.disk(index);
            (after[start], after[end - 1], erased) = (ERASED, ERASED, true);
        }
    }
    erased
}

/// The sum and the count of the numbers that remain.
#[inline(always)]
fn census<S: Simd>(simd: S, cells: &[u16]) -> (u64, u64) {
    let (mut sum, mut remaining) = (0, 0);
    // No block's count overflows 16 bits, nor its sum 32.
    for block in cells.chunks(1 << 15) {
        let (mut sums, mut counts) = (S::u32s::splat(simd, 0), S::u16s::splat(simd, 0));
        for vector in block.chunks_exact(S::u16s::LEN) {
            let numbers = load(simd, vector);
            sums += numbers.pairwise_widening_add();
            counts += numbers.min(1);
        }
        sum += u64::from(sums.reduce_sum());
        remaining += u64::from(counts.reduce_sum());
    }
    (sum, remaining)
}

/// Returns the new sum.
#[inline(always)]
fn adjust<S: Simd>(simd: S, cells: &mut [u16], mut sum: u64, remaining: u64) -> u64 {
    // A whole number is above the mean when above its floor, and below it when below its ceiling.
    let (floor, ceiling) = ((sum / remaining) as u16, sum.div_ceil(remaining) as u16);
    // No block's net change overflows 16 signed bits.
    for block in cells.chunks_mut(1 << 14) {
        let mut net = S::u16s::splat(simd, 0);
        for vector in block.chunks_exact_mut(S::u16s::LEN) {
            let numbers = load(simd, vector);
            let loss = numbers.saturating_sub(floor).min(1);
            let gain = S::u16s::splat(simd, ceiling).saturating_sub(numbers).min(numbers).min(1);
            net += gain - loss;
            store::<S>(numbers + (gain - loss), vector);
        }
        sum = sum.wrapping_add_signed(net.reduce_sum().cast_signed().into());
    }
    sum
}
