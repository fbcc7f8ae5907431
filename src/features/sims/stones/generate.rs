//! Stones inputs within the contest's limits.

use super::tuned::{Routes, wide_cells};
use super::{
    Board, CONTEST_DROPS, CONTEST_ROWS, CONTEST_WIDTH, EMPTY, LINE_END, Stones, WALL, width,
};
use crate::features::sims::grid::Grid;
use crate::features::sims::problem::Problem;
use crate::features::sims::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Stones {
    let (rows, width, wanted_drops) = if size == Stones::MAX_SIZE {
        (CONTEST_ROWS, CONTEST_WIDTH, CONTEST_DROPS)
    } else {
        let rows = random.dimension(size, 1, CONTEST_ROWS);
        let width = random.dimension(size, 1, CONTEST_WIDTH);
        (rows, width, random.between(1, (rows * width).min(4 * size)))
    };
    let mut board = Grid::from_fn(rows, width + 1, |(row, column)| {
        // The top rows have no walls, so that a column does not fill up after a stone or two.
        let is_wall = match shape {
            "walls" => row > rows / 300 && random.percent(1),
            "dense" => row > 0 && random.percent(15),
            _ => false,
        };
        if column == width {
            LINE_END
        } else if is_wall {
            WALL
        } else {
            EMPTY
        }
    });
    if shape == "zigzag" {
        build_staircase(&mut board);
    }
    let mut open_columns: Vec<usize> = match shape {
        "column" => vec![random.below(width)],
        _ => (0..width).collect(),
    };
    let mut cells = wide_cells(&board.cells);
    let mut routes = Routes::new(&mut cells, board.columns);
    let mut drops = Vec::new();
    while drops.len() < wanted_drops && !open_columns.is_empty() {
        let pick = random.below(open_columns.len());
        if routes.drop_stone(open_columns[pick]).is_some() {
            drops.push(open_columns[pick] as u16 + 1);
        } else {
            open_columns.swap_remove(pick);
        }
    }
    Stones { board, drops }
}

/// Puts a wall in every third row of the top four fifths of the board. The first walls form steps
/// from the right edge to the left. The rest alternate between the first two columns, so that
/// stones slide from side to side.
fn build_staircase(board: &mut Board) {
    let width = width(board);
    for step in 1..board.rows * 4 / 15 {
        let column = if step < width { width - step } else { step % 2 % width };
        board[(3 * step, column)] = WALL;
    }
}
