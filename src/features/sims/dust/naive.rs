//! The rules of spreading dust, word for word.

use super::Room;
use crate::features::sims::grid::Place;
use crate::program::{Budget, NoAnswer};

pub fn simulate(room: &mut Room, seconds: usize, budget: &mut Budget) -> Result<(), NoAnswer> {
    for _ in 0..seconds {
        spread(room);
        blow(room);
        budget.spend(room.amounts.cells.len())?;
    }
    Ok(())
}

/// Every cell gives a fifth of its dust, rounded down, to each neighbour but the purifier.
pub fn spread(room: &mut Room) {
    let before = &room.amounts;
    let mut after = before.map(|_| 0);
    for at @ (row, column) in before.places() {
        let share = before[at] / 5;
        let mut kept = before[at];
        let (up, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
        for other in [(up, column), (row + 1, column), (row, left), (row, column + 1)] {
            if other.0 < before.rows && other.1 < before.columns && !room.is_purifier(other) {
                after[other] += share;
                kept -= share;
            }
        }
        after[at] += kept;
    }
    room.amounts = after;
}

/// Moves the dust one cell along each of the two winds. What reaches the purifier is removed.
pub fn blow(room: &mut Room) {
    let (upper, lower) = (room.purifier, room.purifier + 1);
    let bottom = room.amounts.rows - 1;
    let upwards: Vec<usize> = (0..=upper).rev().collect();
    let downwards: Vec<usize> = (lower..=bottom).collect();
    for rows in [upwards, downwards] {
        let mut carried = 0;
        for at in wind_path(&rows, room.amounts.columns) {
            std::mem::swap(&mut carried, &mut room.amounts[at]);
        }
    }
}

/// The cells a wind passes, in order. `rows` lead from its purifier cell to the wall.
fn wind_path(rows: &[usize], columns: usize) -> Vec<Place> {
    let mut path: Vec<Place> = (1..columns).map(|column| (rows[0], column)).collect();
    if let [_, between @ .., wall] = rows {
        path.extend(between.iter().map(|&row| (row, columns - 1)));
        path.extend((0..columns).rev().map(|column| (*wall, column)));
        path.extend(between.iter().rev().map(|&row| (row, 0)));
    }
    path
}
