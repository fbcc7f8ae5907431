//! The rules of falling stones, word for word.

use super::{Board, EMPTY, STONE, Stop, WALL, width};
use crate::features::sims::grid::Place;
use crate::program::Budget;

pub fn play(board: &mut Board, drops: &[u16], budget: &mut Budget) -> Result<(), Stop> {
    for (index, &column) in drops.iter().enumerate() {
        let end = route(board, column).last().ok_or(Stop::Blocked(index))?;
        board[end] = STONE;
        budget.spend(end.0 + 1).map_err(Stop::Halted)?;
    }
    Ok(())
}

/// The cells that a stone dropped in this column would visit; none if the top one is occupied.
pub fn route(board: &Board, column: u16) -> impl Iterator<Item = Place> {
    let top = (0, usize::from(column) - 1);
    std::iter::successors((board[top] == EMPTY).then_some(top), |&at| next_cell(board, at))
}

fn next_cell(board: &Board, (row, column): Place) -> Option<Place> {
    let below = row + 1;
    if below == board.rows || board[(below, column)] == WALL {
        return None;
    }
    if board[(below, column)] == EMPTY {
        return Some((below, column));
    }
    let is_open = |side| board[(row, side)] == EMPTY && board[(below, side)] == EMPTY;
    if column > 0 && is_open(column - 1) {
        Some((below, column - 1))
    } else if column + 1 < width(board) && is_open(column + 1) {
        Some((below, column + 1))
    } else {
        None
    }
}
