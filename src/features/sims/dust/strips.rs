//! How the tuned form lays a room out, and moves the winds in that layout.
//!
//! The room is cut into upright strips. Each row of a strip is four vectors, and the columns are
//! dealt out to those in turn. A strip's first and last column are not its own: each is a copy of a
//! column of the strip beside it, or at a wall, of the column beside it. Padding beyond that holds
//! stray amounts, which reach no cell of the room.

use std::ops::Range;

use super::Room;
use crate::features::sims::lanes::LANES;

pub const VECTORS: usize = 4;
pub const SLOTS: usize = VECTORS * LANES;
const OWN_COLUMNS: usize = SLOTS - 2;

/// One row of one strip.
pub type StripRow = [u16; SLOTS];

/// The cells are all the rows of the first strip, then those of the second, and so on.
#[derive(Clone, Copy)]
pub struct StripLayout {
    pub rows: usize,
    pub columns: usize,
    pub purifier: usize,
    pub strips: usize,
}

/// Where a row holds the column that is at this place in its strip, from the left.
const fn slot(place: usize) -> usize {
    place % VECTORS * LANES + place / VECTORS
}

impl StripLayout {
    pub fn of(room: &Room) -> Self {
        let (rows, columns) = (room.amounts.rows, room.amounts.columns);
        Self { rows, columns, purifier: room.purifier, strips: columns.div_ceil(OWN_COLUMNS) }
    }

    pub fn len(self) -> usize {
        self.strips * self.rows * SLOTS
    }

    pub fn at(self, row: usize, column: usize) -> usize {
        self.start_of(column / OWN_COLUMNS, row) + slot(column % OWN_COLUMNS + 1)
    }

    fn start_of(self, strip: usize, row: usize) -> usize {
        (strip * self.rows + row) * SLOTS
    }

    /// Gives each cell's index in the room's own grid, and its index here.
    #[inline(always)]
    pub fn for_each_cell(self, mut visit: impl FnMut(usize, usize)) {
        for column in 0..self.columns {
            let top = self.at(0, column);
            for row in 0..self.rows {
                visit(row * self.columns + column, top + row * SLOTS);
            }
        }
    }

    /// Copies the room's first and last column to just outside it.
    #[inline(always)]
    pub fn mirror_walls(self, cells: &mut [u16]) {
        let all_rows: &mut [StripRow] = cells.as_chunks_mut().0;
        for row in &mut all_rows[..self.rows] {
            row[slot(0)] = row[slot(1)];
        }
        let last = (self.columns - 1) % OWN_COLUMNS + 1;
        for row in &mut all_rows[(self.strips - 1) * self.rows..] {
            row[slot(last + 1)] = row[slot(last)];
        }
    }

    /// Brings up to date the copies that each strip has of its neighbours' columns.
    #[inline(always)]
    pub fn copy_edges(self, cells: &mut [u16], row: usize) {
        for strip in 1..self.strips {
            let left = self.start_of(strip - 1, row);
            let right = self.start_of(strip, row);
            cells[right + slot(0)] = cells[left + slot(OWN_COLUMNS)];
            cells[left + slot(OWN_COLUMNS + 1)] = cells[right + slot(1)];
        }
    }

    /// Moves each vector of a row to the place of the next, and the last round to the first, a lane
    /// further on. Or else does the mirror of that.
    #[inline(always)]
    fn shift_row(self, cells: &mut [u16], row: usize, is_rightwards: bool) {
        const REST: usize = SLOTS - LANES;
        self.copy_edges(cells, row);
        for strip in 0..self.strips {
            let slots = &mut cells[self.start_of(strip, row)..][..SLOTS];
            let mut round = [0; LANES];
            if is_rightwards {
                round.copy_from_slice(&slots[REST - 1..SLOTS - 1]);
                slots.copy_within(..REST, LANES);
                slots[..LANES].copy_from_slice(&round);
            } else {
                round.copy_from_slice(&slots[1..=LANES]);
                slots.copy_within(LANES.., 0);
                slots[REST..].copy_from_slice(&round);
            }
        }
    }
}

/// One wind's path. It leaves the purifier along `own_row`, and comes back along `wall_row`.
pub struct Wind {
    own_row: usize,
    wall_row: usize,
    /// The indices of the top cells of the first column and of the last.
    first: usize,
    last: usize,
}

impl Wind {
    pub fn of(layout: StripLayout, own_row: usize, wall_row: usize) -> Self {
        Self { own_row, wall_row, first: layout.at(0, 0), last: layout.at(0, layout.columns - 1) }
    }

    /// Moves the dust one cell along the path.
    #[inline(always)]
    pub fn blow(&self, cells: &mut [u16], layout: StripLayout) {
        let Self { own_row, wall_row, first, last } = *self;
        let leaving = cells[own_row * SLOTS + last];
        layout.shift_row(cells, own_row, true);
        if own_row != wall_row {
            let returning = cells[wall_row * SLOTS + first];
            layout.shift_row(cells, wall_row, false);
            if wall_row < own_row {
                pass_along(column(cells, last, wall_row..own_row).rev(), leaving);
                pass_along(column(cells, first, wall_row + 1..own_row), returning);
            } else {
                pass_along(column(cells, last, own_row + 1..wall_row + 1), leaving);
                pass_along(column(cells, first, own_row + 1..wall_row).rev(), returning);
            }
        }
        // Dust that enters the purifier is gone, and the air that leaves it is clean.
        cells[layout.at(self.own_row, 0)] = 0;
        cells[layout.at(self.own_row, 1)] = 0;
    }
}

/// Some rows' cells in the column whose top cell has this index.
#[inline(always)]
fn column(
    cells: &mut [u16],
    top: usize,
    rows: Range<usize>,
) -> impl DoubleEndedIterator<Item = &mut u16> {
    let all_rows: &mut [StripRow] = cells.as_chunks_mut().0;
    all_rows[top / SLOTS..][rows].iter_mut().map(move |row| &mut row[top % SLOTS])
}

/// Puts `carried` in the first cell, and what each cell held in the next.
#[inline(always)]
fn pass_along<'a>(cells: impl Iterator<Item = &'a mut u16>, mut carried: u16) {
    for cell in cells {
        std::mem::swap(&mut carried, cell);
    }
}
