//! Disks inputs within the contest's limits.

use super::{CONTEST_DIMENSION, CONTEST_NUMBER, Direction, Disks, Turn};
use crate::features::sims::grid::Grid;
use crate::features::sims::problem::Problem;
use crate::features::sims::random::Random;

pub fn generate(random: &mut Random, size: usize, shape: &str) -> Disks {
    let mut dimension = |low| {
        if size == Disks::MAX_SIZE {
            CONTEST_DIMENSION
        } else {
            random.dimension(size, low, CONTEST_DIMENSION)
        }
    };
    let rows = dimension(2);
    let columns = dimension(2);
    let turns = dimension(1);
    let highest = match shape {
        "wide" => CONTEST_NUMBER,
        "narrow" => 30,
        // Few numbers start equal, but many become equal as they move towards the mean.
        "close" => (2 * rows * columns).min(CONTEST_NUMBER),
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
