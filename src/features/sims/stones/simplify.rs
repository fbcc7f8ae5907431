//! Ways to make a stones input smaller.

use std::ops::Range;

use super::tuned::{Routes, wide_cells};
use super::{EMPTY, Stones, WALL, width};
use crate::support::reduce::{Edits, lower, pass, spans};

pub fn passes(stones: &Stones) -> Vec<Edits<Stones>> {
    let board = &stones.board;
    let walls: Vec<usize> = (0..board.cells.len()).filter(|&at| board.cells[at] == WALL).collect();
    let wall_ranges =
        spans(walls.len()).map(move |span| walls[span.start]..walls[span.end - 1] + 1);
    let drops_moved_left =
        stones.drops.clone().into_iter().enumerate().flat_map(|(index, column)| {
            lower(column.into(), 1).map(move |column| (index, column as u16))
        });
    let remove_drops = |stones: &mut Stones, span| drop(stones.drops.drain(span));
    vec![
        pass(spans(stones.drops.len()), remove_drops),
        pass(spans(board.rows), remove_rows),
        pass(spans(width(board)), remove_columns),
        pass(wall_ranges, remove_walls),
        pass(1..stones.drops.len().min(64), replace_drops_with_walls),
        pass(drops_moved_left, |stones, (index, column)| stones.drops[index] = column),
    ]
}

/// Removes the rows and the stones that rested in them, which might not fit on the smaller board.
fn remove_rows(stones: &mut Stones, span: Range<usize>) {
    let mut cells = wide_cells(&stones.board.cells);
    let mut routes = Routes::new(&mut cells, stones.board.columns);
    let stride = stones.board.columns;
    stones.drops.retain(|&column| {
        routes
            .drop_stone(usize::from(column) - 1)
            .is_some_and(|end| !span.contains(&(end / stride)))
    });
    stones.board.remove_rows(span);
}

fn remove_columns(stones: &mut Stones, span: Range<usize>) {
    stones.drops.retain(|&column| !span.contains(&(usize::from(column) - 1)));
    for column in stones.drops.iter_mut().filter(|column| usize::from(**column) > span.end) {
        *column -= span.len() as u16;
    }
    stones.board.remove_columns(span);
}

fn remove_walls(stones: &mut Stones, cells: Range<usize>) {
    let walls = stones.board.cells[cells].iter_mut().filter(|cell| **cell == WALL);
    walls.for_each(|cell| *cell = EMPTY);
}

/// Puts walls where the first stones rest, in place of dropping them.
fn replace_drops_with_walls(stones: &mut Stones, count: usize) {
    let mut cells = wide_cells(&stones.board.cells);
    let mut routes = Routes::new(&mut cells, stones.board.columns);
    for column in stones.drops.drain(..count) {
        if let Some(end) = routes.drop_stone(usize::from(column) - 1) {
            stones.board.cells[end] = WALL;
        }
    }
}
