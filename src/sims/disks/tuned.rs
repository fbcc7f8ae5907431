//! Rotating disks on vectors of 16-bit lanes.
//!
//! The disks lie end to end, so a cell's next neighbour and its outer one are two fixed offsets
//! away. Equal neighbours are rare over a whole run, since a number is erased only once. So a block
//! is first only searched for them. An erased cell holds a mark that is above every number and seldom
//! equal to the marks around it, so that search need not tell the two apart.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16, mask16x16, u16x16};

use super::{Direction, Disks, Turn};
use crate::sims::grid::Grid;
use crate::sims::lanes::{LANES, load, store};
use crate::sims::{Budget, Halt};

/// No number grows past the largest that the input allows, which is less than this.
const FIRST_MARK: u16 = 61_000;
/// More than the number of positions, so that cells a disk apart get different marks.
const MARKS: usize = 4096;

/// The cells that are searched or adjusted in one go, and that one word has a bit for.
const BLOCK: usize = 4 * LANES;
const VECTOR_STARTS: [usize; 4] = [0, LANES, 2 * LANES, 3 * LANES];

/// When `Turn::every` is above this, the turned disks and their neighbours are few enough that it
/// pays to search only them.
const SPARSE_TURN_THRESHOLD: usize = 2;

/// How many cells the kernel adds after the numbers. With room for them, it copies nothing.
pub fn padding(positions: usize) -> usize {
    positions + BLOCK
}

pub fn sum_after_turns(disks: Disks, level: Level, budget: &mut Budget) -> Result<u64, Halt> {
    let mut stack = Stack::of(disks.numbers);
    dispatch!(level, simd => stack.run(simd, &disks.turns, budget))?;
    Ok(stack.sum)
}

/// The disks, and what remains on them.
struct Stack {
    /// Followed by erased cells, so that a block which starts on a disk can always be read.
    cells: Vec<u16>,
    disks: usize,
    positions: usize,
    sum: u64,
    remaining: u64,
    blocks: Vec<Block>,
}

/// Each has a bit for every cell of one block.
#[derive(Clone, Copy, Default)]
struct Block {
    /// The cells that this turn erases.
    doomed: u64,
    /// The last cell of each disk, whose next cell is on another disk.
    disk_ends: u64,
}

#[inline(always)]
fn mark(cell: usize) -> u16 {
    FIRST_MARK + (cell % MARKS) as u16
}

impl Stack {
    fn of(numbers: Grid<u16>) -> Self {
        let Grid { rows: disks, columns: positions, mut cells } = numbers;
        let sum = cells.iter().map(|&number| u64::from(number)).sum();
        let count = cells.len();
        cells.extend((count..count + padding(positions)).map(mark));
        let mut blocks = vec![Block::default(); cells.len() / BLOCK + 2];
        for end in (positions - 1..count).step_by(positions) {
            blocks[end / BLOCK].disk_ends |= 1 << (end % BLOCK);
        }
        Self { cells, disks, positions, sum, remaining: count as u64, blocks }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, turns: &[Turn], budget: &mut Budget) -> Result<(), Halt> {
        // Erasing leaves no equal neighbours, so next time only the disks that turned can make any.
        let mut has_just_erased = false;
        for turn in turns {
            let turned = (turn.every - 1..self.disks).step_by(turn.every);
            for disk in turned.clone() {
                self.rotate(disk, turn);
            }
            let mut has_found = false;
            if has_just_erased && turn.every > SPARSE_TURN_THRESHOLD {
                for disk in turned {
                    has_found |= self.search(simd, disk - 1..disk + 1);
                }
            } else {
                has_found = self.search(simd, 0..self.disks);
            }
            has_just_erased = has_found;
            if has_found {
                self.erase();
            } else if self.remaining == 0 {
                break;
            } else {
                self.adjust(simd);
            }
            budget.spend(self.cells.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    fn rotate(&mut self, disk: usize, turn: &Turn) {
        let cells = &mut self.cells[disk * self.positions..][..self.positions];
        match turn.direction {
            Direction::Clockwise => cells.rotate_right(turn.places % self.positions),
            Direction::Anticlockwise => cells.rotate_left(turn.places % self.positions),
        }
    }

    /// Dooms each number on these disks that equals its next or its outer neighbour, with that one.
    /// Returns whether there was any.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, disks: Range<usize>) -> bool {
        let positions = self.positions;
        let mut has_found = false;
        for block in disks.start * positions / BLOCK..(disks.end * positions).div_ceil(BLOCK) {
            let first = block * BLOCK;
            let Some(Equal { to_next, to_outer }) =
                Equal::in_block(simd, &self.cells[first..], positions)
            else {
                continue;
            };
            let to_next = to_next & !self.blocks[block].disk_ends;
            self.doom(first, to_next | to_outer);
            self.doom(first + 1, to_next);
            self.doom(first + positions, to_outer);
            has_found |= to_next | to_outer != 0;
        }
        for disk in disks {
            let (first, last) = (disk * positions, (disk + 1) * positions - 1);
            if self.cells[first] == self.cells[last] && self.cells[first] < FIRST_MARK {
                self.doom(first, 1);
                self.doom(last, 1);
                has_found = true;
            }
        }
        has_found
    }

    /// `cells` has a bit for each cell from `first` on.
    #[inline(always)]
    fn doom(&mut self, first: usize, cells: u64) {
        let shifted = u128::from(cells) << (first % BLOCK);
        self.blocks[first / BLOCK].doomed |= shifted as u64;
        self.blocks[first / BLOCK + 1].doomed |= (shifted >> BLOCK) as u64;
    }

    #[inline(always)]
    fn erase(&mut self) {
        let cells = &mut self.cells[..];
        let mut lost = 0;
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let mut doomed = std::mem::take(&mut block.doomed);
            self.remaining -= u64::from(doomed.count_ones());
            while doomed != 0 {
                let cell = index * BLOCK + doomed.trailing_zeros() as usize;
                doomed &= doomed - 1;
                lost += u64::from(std::mem::replace(&mut cells[cell], mark(cell)));
            }
        }
        self.sum -= lost;
    }

    /// Moves every remaining number by one towards the mean.
    #[inline(always)]
    fn adjust<S: Simd>(&mut self, simd: S) {
        // A whole number is above the mean when above its floor, and below it when below its ceiling.
        let floor = (self.sum / self.remaining) as u16;
        let ceiling = self.sum.div_ceil(self.remaining) as u16;
        let above = Span::new(simd, floor + 1..FIRST_MARK);
        let below = Span::new(simd, 0..ceiling);
        // A stretch is short enough that its net change fits in 16 signed bits.
        for stretch in self.cells.as_chunks_mut::<BLOCK>().0.chunks_mut((1 << 14) / BLOCK) {
            let mut net_change = u16x16::splat(simd, 0);
            for block in stretch {
                for at in VECTOR_STARTS {
                    let numbers = load(simd, block, at);
                    let change = above.minus_one_within(numbers) - below.minus_one_within(numbers);
                    net_change += change;
                    store(numbers + change, block, at);
                }
            }
            self.sum = self.sum.wrapping_add_signed(net_change.reduce_sum().cast_signed().into());
        }
    }
}

/// A bit for each number of a block that equals its next cell, and for each that equals its outer.
struct Equal {
    to_next: u64,
    to_outer: u64,
}

impl Equal {
    /// Of the block that `cells` start with. It is `None` if there is clearly no such number.
    #[inline(always)]
    fn in_block<S: Simd>(simd: S, cells: &[u16], positions: usize) -> Option<Self> {
        let own = &cells[..=BLOCK];
        let outer = &cells[positions..][..BLOCK];
        let mut any = mask16x16::splat(simd, false);
        for at in VECTOR_STARTS {
            let numbers = load(simd, own, at);
            any |=
                numbers.simd_eq(load(simd, own, at + 1)) | numbers.simd_eq(load(simd, outer, at));
        }
        if !any.any_true() {
            return None;
        }
        let mut equal = Self { to_next: 0, to_outer: 0 };
        for at in VECTOR_STARTS {
            let numbers = load(simd, own, at);
            let remain = numbers.simd_lt(FIRST_MARK);
            equal.to_next |= (numbers.simd_eq(load(simd, own, at + 1)) & remain).to_bitmask() << at;
            equal.to_outer |= (numbers.simd_eq(load(simd, outer, at)) & remain).to_bitmask() << at;
        }
        Some(equal)
    }
}

/// A range of numbers, moved to start at the least signed value so that one comparison tests it.
struct Span<S: Simd> {
    shift: u16x16<S>,
    end: i16x16<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn new(simd: S, range: Range<u16>) -> Self {
        let shift = 0x8000u16.wrapping_sub(range.start);
        let end = range.end.wrapping_add(shift).cast_signed();
        Self { shift: u16x16::splat(simd, shift), end: i16x16::splat(simd, end) }
    }

    /// -1 in each lane whose number is within the range, and 0 in the others.
    #[inline(always)]
    fn minus_one_within(&self, numbers: u16x16<S>) -> u16x16<S> {
        (numbers + self.shift).cast_signed().simd_lt(self.end).to_vector().cast_unsigned()
    }
}
