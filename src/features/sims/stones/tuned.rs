//! Falling stones with remembered, shared routes.
//!
//! A stone's next move depends on the board alone, and a cell fills only when there is no way on
//! from it. So a route stays right down to its last empty cell, and routes that meet stay together.
//! Each empty cell is therefore claimed once, by the first column whose route reaches it; a later
//! route that steps on it hands its stones to that column. All drops together walk each cell once.
//!
//! The claims are written on the printed board itself, and are wiped at the end. Fresh memory
//! for them would cost more than all the drops do.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::{EMPTY, STONE, Stop, WALL};
use crate::program::Budget;

/// The number of drops between checks of the budget.
const BATCH: usize = 4096;

/// What one drop costs the budget, which counts in cells updated.
const WORK_PER_DROP: usize = 32;

/// How many of the first drops are looked at to guess which columns the input uses.
const SAMPLED_DROPS: usize = 256;

/// Of the board's four characters, only the empty cell has this bit, and every claim keeps it.
const EMPTY_BIT: u8 = 0x20;
/// A claim holds the column that owns it in the five bits below that one, and in any upper byte.
const NARROW: usize = 32;
/// The two bits above it hold the direction in which the route entered the cell, which is never 0.
const DIRECTION_SHIFT: usize = 6;

/// The direction of a move straight down. One less is down and left; one more is down and right.
const STRAIGHT: usize = 2;

/// `board` is as it is printed, in lines of `stride` bytes.
pub fn play(
    board: &mut [u8],
    stride: usize,
    drops: &[u16],
    level: Level,
    budget: &mut Budget,
) -> Result<(), Stop> {
    let clear_rows = memchr::memchr(WALL, board).unwrap_or(board.len()) / stride;
    if stride - 1 <= NARROW {
        let outcome = Routes::new(board, stride).drop_all(drops, clear_rows, budget);
        wipe_claims(board, level);
        return outcome;
    }
    let mut cells = wide_cells(board);
    Routes::new(&mut cells, stride).drop_all(drops, clear_rows, budget)?;
    for (byte, cell) in board.iter_mut().zip(cells) {
        *byte = if cell == u16::from(STONE) { STONE } else { *byte };
    }
    Ok(())
}

/// A copy of a board with room for the claims of any number of columns.
pub fn wide_cells(board: &[u8]) -> Vec<u16> {
    board.iter().copied().map(u16::from).collect()
}

fn wipe_claims(board: &mut [u8], level: Level) {
    let (blocks, rest) = board.as_chunks_mut::<64>();
    dispatch!(level, simd => {
        for block in blocks {
            let bytes = u8x64::from_slice(simd, block);
            (bytes & EMPTY_BIT).simd_eq(0).select(bytes, u8x64::splat(simd, EMPTY)).store_slice(block);
        }
    });
    rest.iter_mut().filter(|byte| byte.is_empty()).for_each(|byte| *byte = EMPTY);
}

/// A byte of the printed board, or a claim on an empty cell.
pub trait Cell: Copy + PartialEq + From<u8> + Into<usize> {
    fn truncated(value: usize) -> Self;

    fn claimed(owner: usize, direction: usize) -> Self {
        let owner_bits = (owner % NARROW) | (owner / NARROW) << u8::BITS;
        Self::truncated(usize::from(EMPTY_BIT) | direction << DIRECTION_SHIFT | owner_bits)
    }

    fn is_empty(self) -> bool {
        self.into() & usize::from(EMPTY_BIT) != 0
    }

    fn owner(self) -> usize {
        self.into() % NARROW + (self.into() >> u8::BITS) * NARROW
    }

    fn direction(self) -> usize {
        (self.into() >> DIRECTION_SHIFT) % 4
    }
}

impl Cell for u8 {
    fn truncated(value: usize) -> Self {
        value as u8
    }
}

impl Cell for u16 {
    fn truncated(value: usize) -> Self {
        value as u16
    }
}

/// How far the route from one column is known. Both fields are indices into `Routes::cells`.
#[derive(Clone, Copy)]
struct Route {
    /// The last empty cell that this column has claimed.
    tail: usize,
    /// The cell where this route joins one that another column has claimed. It is ignored unless it
    /// is empty, so it starts as the index of a line end.
    joins: usize,
}

/// A board that remembers the route from each column, so that a drop need not start at the top.
pub struct Routes<'a, C> {
    /// The line ends act as side walls.
    cells: &'a mut [C],
    stride: usize,
    routes: Vec<Route>,
}

impl<'a, C: Cell> Routes<'a, C> {
    pub fn new(cells: &'a mut [C], stride: usize) -> Self {
        let routes = (0..stride - 1).map(|top| Route { tail: top, joins: stride - 1 }).collect();
        Self { cells, stride, routes }
    }

    /// The first `clear_rows` have no wall.
    fn drop_all(
        mut self,
        drops: &[u16],
        clear_rows: usize,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        self.claim_straight_falls(&drops[..drops.len().min(SAMPLED_DROPS)], clear_rows);
        for (batch, columns) in drops.chunks(BATCH).enumerate() {
            for (index, &column) in columns.iter().enumerate() {
                self.drop_stone(usize::from(column) - 1)
                    .ok_or(Stop::Blocked(batch * BATCH + index))?;
            }
            budget.spend(WORK_PER_DROP * BATCH).map_err(Stop::Halted)?;
        }
        Ok(())
    }

    /// Above the first wall every route falls straight, so each column in `drops` claims its cells
    /// in those rows at once. Other columns claim nothing yet: if they are never used, their claims
    /// would only make stones pass through more owners.
    fn claim_straight_falls(&mut self, drops: &[u16], clear_rows: usize) {
        let Some(last_row) = clear_rows.checked_sub(1) else { return };
        for column in drops.iter().map(|&number| usize::from(number) - 1) {
            self.cells[column] = C::claimed(column, STRAIGHT);
            self.routes[column].tail = last_row * self.stride + column;
        }
        let clear = &mut self.cells[..clear_rows * self.stride];
        let mut done = self.stride;
        while done < clear.len() {
            let more = done.min(clear.len() - done);
            clear.copy_within(..more, done);
            done += more;
        }
    }

    /// Returns the index of the cell where the stone rests, or `None` if the column is full.
    pub fn drop_stone(&mut self, column: usize) -> Option<usize> {
        let (cells, stride) = (&mut *self.cells, self.stride);
        if !cells[column].is_empty() {
            return None;
        }
        let mut owner = column;
        loop {
            let Route { mut tail, mut joins } = self.routes[owner];
            while !cells[joins].is_empty() {
                let Some(next) = next_cell(cells, tail, stride) else {
                    // The stone rests here, so the tail moves back to the cell before it. In the
                    // top row the subtraction wraps, but that tail is never used again.
                    self.routes[owner].tail =
                        (tail + STRAIGHT).wrapping_sub(stride + cells[tail].direction());
                    cells[tail] = STONE.into();
                    return Some(tail);
                };
                if cells[next] == EMPTY.into() {
                    cells[next] = C::claimed(owner, next + STRAIGHT - stride - tail);
                    tail = next;
                } else {
                    joins = next;
                    self.routes[owner] = Route { tail, joins };
                }
            }
            // The next stone in this column goes straight to this join, past the earlier owners.
            self.routes[column].joins = joins;
            owner = cells[joins].owner();
        }
    }
}

/// The cell that a stone moves to from `at`, or `None` if it rests there.
fn next_cell<C: Cell>(cells: &[C], at: usize, stride: usize) -> Option<usize> {
    let below = at + stride;
    if cells.get(below)?.is_empty() {
        Some(below)
    } else if cells[below] == WALL.into() {
        None
    } else if cells[below - 1].is_empty() && cells[at - 1].is_empty() {
        Some(below - 1)
    } else if cells[below + 1].is_empty() && cells[at + 1].is_empty() {
        Some(below + 1)
    } else {
        None
    }
}
