//! Falling stones with remembered, shared routes.
//!
//! A stone's next move depends on the board alone, and a cell fills only when there is no way on
//! from it. So a route stays right down to its last empty cell, and routes that meet stay together.
//! Each empty cell is therefore claimed once, by the first column whose route reaches it; a later
//! route that steps on it hands its stones to that column. All drops together walk each cell once.

use super::{Board, EMPTY, STONE, Stop, WALL, width};
use crate::sims::Budget;

/// The number of drops between checks of the budget.
const BATCH: usize = 4096;

/// What one drop costs the budget, which counts in cells updated.
const WORK_PER_DROP: usize = 32;

/// How many of the first drops are looked at to guess which columns the input uses.
const SAMPLED_DROPS: usize = 256;

pub fn play(board: &mut Board, drops: &[u16], budget: &mut Budget) -> Result<(), Stop> {
    let mut routes = Routes::with_expected_drops(board, &drops[..drops.len().min(SAMPLED_DROPS)]);
    for (batch, columns) in drops.chunks(BATCH).enumerate() {
        for (index, &column) in columns.iter().enumerate() {
            let end = routes.drop_stone(usize::from(column) - 1);
            board.cells[end.ok_or(Stop::Blocked(batch * BATCH + index))?] = STONE;
        }
        budget.spend(WORK_PER_DROP * BATCH).map_err(Stop::Halted)?;
    }
    Ok(())
}

/// The direction of a move straight down. One less is down and left; one more is down and right.
const STRAIGHT: usize = 2;

/// A wall, a stone, or an empty cell. A claimed empty cell holds the column that owns it in its
/// upper 14 bits, and the direction in which the route entered it in its lower two.
#[derive(Clone, Copy, PartialEq)]
struct Cell(u16);

impl Cell {
    const UNCLAIMED: Self = Self(0);
    const STONE: Self = Self(u16::MAX - 1);
    const WALL: Self = Self(u16::MAX);

    /// `direction` is 1, 2 or 3 for a cell entered leftwards, straight down or rightwards.
    fn claimed(owner: usize, direction: usize) -> Self {
        Self((owner << 2 | direction) as u16)
    }

    fn is_empty(self) -> bool {
        self.0 < Self::STONE.0
    }

    fn owner(self) -> usize {
        usize::from(self.0 >> 2)
    }

    fn direction(self) -> usize {
        usize::from(self.0 & 3)
    }
}

/// How far the route from one column is known. Both fields are indices into `Routes::cells`.
#[derive(Clone, Copy)]
struct Route {
    /// The last empty cell that this column has claimed.
    tail: usize,
    /// The cell where this route joins one that another column has claimed. It is ignored unless it
    /// is empty, so it starts as the index of a wall.
    joins: usize,
}

/// A board that remembers the route from each column, so that a drop need not start at the top.
pub struct Routes {
    /// The board, where the line ends act as side walls, with a row of wall beneath it.
    cells: Vec<Cell>,
    stride: usize,
    routes: Vec<Route>,
}

impl Routes {
    pub fn new(board: &Board) -> Self {
        Self::with_expected_drops(board, &[])
    }

    /// Above the first wall every route falls straight, so each column in `drops` claims its cells
    /// in those rows at once. Other columns claim nothing yet: if they are never used, their claims
    /// would only make stones pass through more owners.
    fn with_expected_drops(board: &Board, drops: &[u16]) -> Self {
        let stride = board.columns;
        let to_cell = |&byte: &u8| match byte {
            EMPTY => Cell::UNCLAIMED,
            _ => Cell::WALL,
        };
        let clear_rows = memchr::memchr(WALL, &board.cells).map_or(board.rows, |at| at / stride);
        let mut routes =
            Vec::from_iter((0..width(board)).map(|top| Route { tail: top, joins: stride - 1 }));
        let mut clear_row = vec![Cell::UNCLAIMED; stride];
        clear_row[stride - 1] = Cell::WALL;
        for column in drops.iter().map(|&number| usize::from(number) - 1) {
            clear_row[column] = Cell::claimed(column, STRAIGHT);
            routes[column].tail = clear_rows.saturating_sub(1) * stride + column;
        }
        let mut cells = Vec::with_capacity(board.cells.len() + stride);
        (0..clear_rows).for_each(|_| cells.extend_from_slice(&clear_row));
        cells.extend(board.cells[clear_rows * stride..].iter().map(to_cell));
        cells.resize(board.cells.len() + stride, Cell::WALL);
        Self { cells, stride, routes }
    }

    /// Returns the index of the cell where the stone rests, or `None` if the column is full.
    #[inline(always)]
    pub fn drop_stone(&mut self, column: usize) -> Option<usize> {
        let (cells, stride) = (&mut self.cells[..], self.stride);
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
                    cells[tail] = Cell::STONE;
                    return Some(tail);
                };
                if cells[next] == Cell::UNCLAIMED {
                    cells[next] = Cell::claimed(owner, next + STRAIGHT - stride - tail);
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
#[inline(always)]
fn next_cell(cells: &[Cell], at: usize, stride: usize) -> Option<usize> {
    let below = at + stride;
    if cells[below].is_empty() {
        Some(below)
    } else if cells[below] == Cell::WALL {
        None
    } else if cells[below - 1].is_empty() && cells[at - 1].is_empty() {
        Some(below - 1)
    } else if cells[below + 1].is_empty() && cells[at + 1].is_empty() {
        Some(below + 1)
    } else {
        None
    }
}
