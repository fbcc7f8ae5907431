//! Stones inputs within the contest's limits.

use super::tuned::Routes;
use super::{Board, EMPTY, Stones, WALL, width};
use crate::builtin::grid::Grid;
use crate::builtin::problem::Problem;
use crate::builtin::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Stones {
    let (rows, width, wanted) = if size == Stones::MAX_SIZE {
        (30_000, 30, 100_000)
    } else {
        let (rows, width) = (random.dimension(size, 1, 30_000), random.dimension(size, 1, 30));
        (rows, width, random.between(1, (rows * width).min(4 * size)))
    };
    let mut board = Grid::from_fn(rows, width + 1, |(row, column)| {
        // A clear band on top keeps walls from closing a column after a stone or two.
        let is_wall = match shape {
            "walls" => row > rows / 300 && random.percent(1),
            "dense" => row > 0 && random.percent(15),
            _ => false,
        };
        match column == width {
            true => b'\n',
            false if is_wall => WALL,
            false => EMPTY,
        }
    });
    if shape == "zigzag" {
        build_staircase(&mut board);
    }
    let mut open: Vec<usize> = match shape {
        "column" => vec![random.below(width)],
        _ => (0..width).collect(),
    };
    let (mut routes, mut drops) = (Routes::new(&board), Vec::new());
    while drops.len() < wanted && !open.is_empty() {
        let pick = random.below(open.len());
        match routes.drop_stone(open[pick]) {
            Some(_) => drops.push(open[pick] as u16 + 1),
            None => drop(open.swap_remove(pick)),
        }
    }
    Stones { board, drops }
}

/// Steps that lead every column to the left edge, then throw the one route from side to side.
fn build_staircase(board: &mut Board) {
    let width = width(board);
    for step in 1..board.rows * 4 / 15 {
        let column = if step < width { width - step } else { step % 2 % width };
        board[(3 * step, column)] = WALL;
    }
}
