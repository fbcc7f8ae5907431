//! Dust inputs, within the contest's limits but for the `edge` shape.

use super::{CONTEST_AMOUNT, CONTEST_MAX_SIDE, CONTEST_MIN_SIDE, CONTEST_SECONDS, Dust, Room};
use crate::features::sims::grid::Grid;
use crate::features::sims::problem::Problem;
use crate::features::sims::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Dust {
    let (rows, columns, seconds) = if size == Dust::MAX_SIZE {
        (CONTEST_MAX_SIDE, CONTEST_MAX_SIDE, CONTEST_SECONDS)
    } else {
        let rows = random.dimension(size, CONTEST_MIN_SIDE, CONTEST_MAX_SIDE);
        let columns = random.dimension(size, CONTEST_MIN_SIDE, CONTEST_MAX_SIDE);
        // The time grows with the square of the size, and nears its limit at the largest size.
        let seconds = random.dimension((size * size * 2).div_ceil(5), 1, CONTEST_SECONDS);
        (rows, columns, seconds)
    };
    let (percent_dusty, highest) = match shape {
        "sparse" => (10, CONTEST_AMOUNT),
        "faint" => (50, 12),
        _ => (100, CONTEST_AMOUNT),
    };
    let purifier = match shape {
        "edge" => [0, rows - 2][random.below(2)],
        _ => random.between(2, rows - 4),
    };
    let mut amounts = Grid::from_fn(rows, columns, |_| {
        if random.percent(percent_dusty) { random.between(0, highest) as u16 } else { 0 }
    });
    amounts[(purifier, 0)] = 0;
    amounts[(purifier + 1, 0)] = 0;
    Dust { room: Room { amounts, purifier }, seconds }
}
