//! Falling stones with remembered, shared routes.
//!
//! A stone's next move depends on the board alone, and a cell fills only when there is no way on
//! from it. So a route stays right down to its last empty cell, and routes that meet stay together.
//! Each empty cell is therefore claimed once, by the first column whose route reaches it; a later
//! route that steps on it hands its stones to that column. All drops together walk each cell once.

use super::{Board, EMPTY, STONE, Stop, WALL, width};
use crate::builtin::Budget;

/// Drops between looks at the budget.
const BATCH: usize = 4096;

pub fn play(board: &mut Board, drops: &[u16], budget: &mut Budget) -> Result<(), Stop> {
    let mut routes = Routes::expecting(board, &drops[..drops.len().min(256)]);
    for (batch, columns) in drops.chunks(BATCH).enumerate() {
        for (index, &column) in columns.iter().enumerate() {
            let end = routes.drop_stone(usize::from(column) - 1);
            board.cells[end.ok_or(Stop::Blocked(batch * BATCH + index))?] = STONE;
        }
        budget.spend(32 * BATCH).map_err(Stop::Halted)?;
    }
    Ok(())
}

const STRAIGHT: usize = 2;

/// A wall, a stone, or an empty cell with the claim on it.
#[derive(Clone, Copy, PartialEq)]
struct Cell(u16);

impl Cell {
    const UNCLAIMED: Self = Self(0);
    const STONE: Self = Self(u16::MAX - 1);
    const WALL: Self = Self(u16::MAX);

    /// `slant` is 1, 2 or 3 for a cell entered leftwards, straight down or rightwards.
    fn claimed(owner: usize, slant: usize) -> Self {
        Self((owner << 2 | slant) as u16)
    }

    fn is_empty(self) -> bool {
        self.0 < Self::STONE.0
    }

    fn owner(self) -> usize {
        usize::from(self.0 >> 2)
    }

    fn slant(self) -> usize {
        usize::from(self.0 & 3)
    }
}

#[derive(Clone, Copy)]
struct Route {
    /// The last empty cell that this column has claimed.
    tail: usize,
    /// A cell further on that another column has claimed. It counts for as long as it is empty.
    joins: usize,
}

pub struct Routes {
    /// The board, where the line ends act as side walls, with a row of wall beneath it.
    cells: Vec<Cell>,
    stride: usize,
    routes: Vec<Route>,
}

impl Routes {
    pub fn new(board: &Board) -> Self {
        Self::expecting(board, &[])
    }

    /// Above the first wall every route falls straight, so the columns of `drops` claim those rows
    /// wholesale. Claims by columns that are never used would only add hand-overs.
    fn expecting(board: &Board, drops: &[u16]) -> Self {
        let stride = board.columns;
        let cell = |&byte: &u8| match byte {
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
        cells.extend(board.cells[clear_rows * stride..].iter().map(cell));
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
                    // Wraps in the top row, where the tail is never used again.
                    self.routes[owner].tail =
                        (tail + STRAIGHT).wrapping_sub(stride + cells[tail].slant());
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
            // The next stone in this column skips the hand-overs made so far.
            self.routes[column].joins = joins;
            owner = cells[joins].owner();
        }
    }
}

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
