//! Dust inputs, within the contest's limits but for the `edge` shape.

use super::{Dust, Room};
use crate::builtin::grid::Grid;
use crate::builtin::problem::Problem;
use crate::builtin::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Dust {
    let (rows, columns, seconds) = if size == Dust::MAX_SIZE {
        (50, 50, 1000)
    } else {
        let (rows, columns) = (random.dimension(size, 6, 50), random.dimension(size, 6, 50));
        (rows, columns, random.dimension((size * size * 2).div_ceil(5), 1, 1000))
    };
    let (percent_dusty, highest) = match shape {
        "sparse" => (10, 1000),
        "faint" => (50, 12),
        _ => (100, 1000),
    };
    let purifier = match shape {
        "edge" => [0, rows - 2][random.below(2)],
        _ => random.between(2, rows - 4),
    };
    let mut amounts = Grid::from_fn(rows, columns, |_| match random.percent(percent_dusty) {
        true => random.between(0, highest) as u16,
        false => 0,
    });
    (amounts[(purifier, 0)], amounts[(purifier + 1, 0)]) = (0, 0);
    Dust { room: Room { amounts, purifier }, seconds }
}
