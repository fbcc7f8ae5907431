//! Disks inputs within the contest's limits.

use super::{Direction, Disks, Turn};
use crate::builtin::grid::Grid;
use crate::builtin::problem::Problem;
use crate::builtin::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Disks {
    let mut dimension =
        |low| if size == Disks::MAX_SIZE { 50 } else { random.dimension(size, low, 50) };
    let (rows, columns, turns) = (dimension(2), dimension(2), dimension(1));
    let highest = match shape {
        "wide" => 1000,
        "narrow" => 30,
        // Few start equal, but many meet as they are pulled towards the mean.
        "close" => (2 * rows * columns).min(1000),
        _ => 3,
    };
    let numbers = Grid::from_fn(rows, columns, |_| random.between(1, highest) as u16);
    let turn = |_| Turn {
        every: random.between(2, rows),
        direction: [Direction::Clockwise, Direction::Anticlockwise][random.below(2)],
        places: random.between(1, columns - 1),
    };
    Disks { numbers, turns: (0..turns).map(turn).collect() }
}
