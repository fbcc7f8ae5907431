//! Ways to make a disks input smaller.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Direction, Disks, ERASED, naive};
use crate::support::reduce::{Edits, lower, pass, spans};

/// The most squares of two by two numbers to try: enough for any input within the contest's limits.
const MAX_CROPS: usize = 2500;

pub fn passes(disks: &Disks) -> Vec<Edits<Disks>> {
    let numbers = &disks.numbers;
    // Pairs `index` with each smaller value to try, down to `floor`.
    let lowerings =
        |(index, value): (usize, u64), floor| lower(value, floor).map(move |to| (index, to));
    let by_value =
        distinct_numbers(disks).into_iter().flat_map(move |n| lowerings((n.into(), n.into()), 1));
    let by_cell = numbers.cells.clone().into_iter().map(u64::from).enumerate();
    let multiples = disks.turns.clone().into_iter().map(|turn| turn.every as u64).enumerate();
    let distances = disks.turns.clone().into_iter().map(|turn| turn.places as u64).enumerate();
    let (rows, columns) = (numbers.rows, numbers.columns);
    let corners = numbers
        .places()
        .filter(move |&(row, column)| row + 1 < rows && column + 1 < columns)
        .take(MAX_CROPS);
    let remove_turns = |disks: &mut Disks, span| drop(disks.turns.drain(span));
    vec![
        pass(spans(disks.turns.len()), remove_turns),
        pass((1..disks.turns.len().min(64)).rev(), play_ahead),
        pass(corners, crop_to_two_by_two),
        pass(spans(numbers.rows), remove_disks),
        pass(spans(numbers.columns), remove_positions),
        pass([()], |disks, ()| replace_with_ranks(disks)),
        pass(by_value, |disks, (from, to)| {
            let equal =
                disks.numbers.cells.iter_mut().filter(|number| usize::from(**number) == from);
            equal.for_each(|number| *number = to as u16);
        }),
        pass(by_cell.flat_map(move |cell| lowerings(cell, 1)), |disks, (at, to)| {
            disks.numbers.cells[at] = to as u16;
        }),
        pass(multiples.flat_map(move |turn| lowerings(turn, 2)), |disks, (at, to)| {
            disks.turns[at].every = to as usize;
        }),
        pass(distances.flat_map(move |turn| lowerings(turn, 1)), |disks, (at, to)| {
            disks.turns[at].places = to as usize;
        }),
        pass(0..disks.turns.len(), |disks, at| disks.turns[at].direction = Direction::Clockwise),
    ]
}

fn distinct_numbers(disks: &Disks) -> BTreeSet<u16> {
    disks.numbers.cells.iter().copied().collect()
}

/// Starts from the state after the first `count` turns. An input cannot hold an erased number, so
/// each becomes 1.
fn play_ahead(disks: &mut Disks, count: usize) {
    disks.turns.drain(..count).for_each(|turn| naive::take_turn(&mut disks.numbers, &turn));
    disks.numbers.cells.iter_mut().filter(|number| **number == ERASED).for_each(|gap| *gap = 1);
}

/// Keeps only the four numbers whose top left corner is given. Removing any number changes the
/// mean, so passes that remove a little at a time can get stuck long before this size.
fn crop_to_two_by_two(disks: &mut Disks, (row, column): (usize, usize)) {
    remove_disks(disks, row + 2..disks.numbers.rows);
    remove_disks(disks, 0..row);
    remove_positions(disks, column + 2..disks.numbers.columns);
    remove_positions(disks, 0..column);
}

fn remove_disks(disks: &mut Disks, span: Range<usize>) {
    disks.numbers.remove_rows(span);
    disks.turns.iter_mut().for_each(|turn| turn.every = turn.every.min(disks.numbers.rows));
}

fn remove_positions(disks: &mut Disks, span: Range<usize>) {
    disks.numbers.remove_columns(span);
    let furthest = disks.numbers.columns.saturating_sub(1);
    disks.turns.iter_mut().for_each(|turn| turn.places = turn.places.min(furthest));
}

/// Replaces each number by its rank, which keeps every equality and every order.
fn replace_with_ranks(disks: &mut Disks) {
    let sorted = Vec::from_iter(distinct_numbers(disks));
    for number in &mut disks.numbers.cells {
        *number = sorted.partition_point(|other| *other <= *number) as u16;
    }
}
