//! The rules of rotating disks, word for word.

use std::cmp::Ordering;

use super::{Direction, Disks, ERASED, Turn};
use crate::features::sims::grid::{Grid, Place};
use crate::program::{Budget, NoAnswer};

pub fn sum_after_turns(mut disks: Disks, budget: &mut Budget) -> Result<u64, NoAnswer> {
    for turn in &disks.turns {
        take_turn(&mut disks.numbers, turn);
        budget.spend(disks.numbers.cells.len())?;
    }
    Ok(sum(&disks.numbers))
}

pub fn take_turn(numbers: &mut Grid<u16>, turn: &Turn) {
    rotate(numbers, turn);
    if erase(numbers) == 0 {
        adjust(numbers);
    }
}

pub fn rotate(numbers: &mut Grid<u16>, turn: &Turn) {
    let places = turn.places % numbers.columns;
    for disk in (1..=numbers.rows).filter(|disk| disk % turn.every == 0) {
        match turn.direction {
            Direction::Clockwise => numbers.row_mut(disk - 1).rotate_right(places),
            Direction::Anticlockwise => numbers.row_mut(disk - 1).rotate_left(places),
        }
    }
}

/// Erases every number that has an equal neighbour, and returns how many were erased.
pub fn erase(numbers: &mut Grid<u16>) -> usize {
    let is_erased = |&at: &Place| numbers[at] != ERASED && has_equal_neighbour(numbers, at);
    let to_erase: Vec<Place> = numbers.places().filter(is_erased).collect();
    to_erase.iter().for_each(|&at| numbers[at] = ERASED);
    to_erase.len()
}

fn has_equal_neighbour(numbers: &Grid<u16>, (disk, position): Place) -> bool {
    let positions = numbers.columns;
    let is_equal = |other: Place| numbers[other] == numbers[(disk, position)];
    is_equal((disk, (position + 1) % positions))
        || is_equal((disk, (position + positions - 1) % positions))
        || disk > 0 && is_equal((disk - 1, position))
        || disk + 1 < numbers.rows && is_equal((disk + 1, position))
}

/// Moves every remaining number by one towards the mean.
pub fn adjust(numbers: &mut Grid<u16>) {
    let sum = sum(numbers);
    let remaining = remaining(numbers);
    for number in numbers.cells.iter_mut().filter(|number| **number != ERASED) {
        // The mean is sum / remaining; multiplying out keeps it exact.
        match (u64::from(*number) * remaining).cmp(&sum) {
            Ordering::Greater => *number -= 1,
            Ordering::Less => *number += 1,
            Ordering::Equal => {}
        }
    }
}

pub fn sum(numbers: &Grid<u16>) -> u64 {
    numbers.cells.iter().map(|&number| u64::from(number)).sum()
}

pub fn remaining(numbers: &Grid<u16>) -> u64 {
    numbers.cells.iter().filter(|&&number| number != ERASED).count() as u64
}
