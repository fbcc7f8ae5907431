//! A simulation in one of its two forms, as an engine.

use std::borrow::Cow;
use std::fmt;

use super::problem::{Form, Registered, Simulation};
use super::{disks, dust, stones};
use crate::program::{Budget, InputFormat, NoAnswer, Solver};
use crate::support::error::near_miss;
use crate::support::reduce::Shrinkable;

pub static ALL: [&dyn Simulation; 3] = [
    &Registered::<stones::Stones>::NEW,
    &Registered::<disks::Disks>::NEW,
    &Registered::<dust::Dust>::NEW,
];

/// In `stress`, sizes grow over this many seeds and then start again.
const SEED_CYCLE: u64 = 1000;

/// Most bugs show in tiny inputs, so this many seeds of a cycle stay within [`TINY_SIZE`].
const TINY_SEEDS: u64 = 700;

/// So that even a short search meets an array that is too small, or a solution that is too slow.
const FULL_SIZE_EVERY: u64 = 125;

const TINY_SIZE: usize = 12;

const EXAMPLE_SEED: u64 = 5;
const EXAMPLE_SIZE: usize = 8;

/// The last few seeds of a cycle are all at the largest size.
const FULL_SIZE_SEEDS: u64 = 5;

/// The largest size that a naive form solves in a moment.
const NAIVE_SIZE: usize = 2000;

/// A simulation in one of its two forms: what `dust` or `dust:naive` names.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub simulation: &'static dyn Simulation,
    form: Form,
}

impl Builtin {
    pub fn naive(simulation: &'static dyn Simulation) -> Self {
        Self { simulation, form: Form::Naive }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        ALL.into_iter().flat_map(|simulation| {
            [Self { simulation, form: Form::tuned() }, Self::naive(simulation)]
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|builtin| builtin.to_string() == name)
    }

    fn is_naive(&self) -> bool {
        matches!(self.form, Form::Naive)
    }
}

impl Solver for Builtin {
    fn solve(&self, input: Cow<[u8]>, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        self.simulation.solve(input, self.form, budget)
    }

    fn input_format(&self) -> Option<&dyn InputFormat> {
        Some(self)
    }
}

impl InputFormat for Builtin {
    fn random_input(&self, seed: u64) -> Result<Vec<u8>, String> {
        let largest = self.simulation.max_size();
        let largest = if self.is_naive() { largest.min(NAIVE_SIZE) } else { largest };
        self.simulation.generate(seed, size_for(seed, largest), None)
    }

    fn problem_number(&self) -> u32 {
        self.simulation.number()
    }

    fn shrinkable(&self, input: &[u8]) -> Option<Box<dyn Shrinkable>> {
        self.simulation.shrinkable(input).ok()
    }

    /// The answer comes from the naive form, so that the case is a real test of the tuned one.
    fn example(&self) -> Option<[Vec<u8>; 2]> {
        let input = self
            .simulation
            .generate(EXAMPLE_SEED, EXAMPLE_SIZE, None)
            .ok()
            .filter(|_| !self.is_naive())?;
        let answer =
            Self::naive(self.simulation).solve(Cow::from(&input), &mut Budget::default()).ok()?;
        Some([input, answer])
    }
}

/// Depends on the seed alone, so that one seed reproduces a failure.
fn size_for(seed: u64, largest: usize) -> usize {
    let place = seed.saturating_sub(1) % SEED_CYCLE;
    if seed.is_multiple_of(FULL_SIZE_EVERY) {
        return largest;
    }
    if place < TINY_SEEDS {
        return 2 + (place * (TINY_SIZE as u64 - 1) / TINY_SEEDS) as usize;
    }
    let growing_seeds = SEED_CYCLE - TINY_SEEDS - FULL_SIZE_SEEDS;
    let progress = ((place - TINY_SEEDS) as f64 / growing_seeds as f64).min(1.0);
    // A fourth power keeps most of these small too.
    let growth = progress * progress * progress * progress;
    TINY_SIZE + (growth * (largest - TINY_SIZE) as f64) as usize
}

impl std::str::FromStr for Builtin {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = ALL.map(|simulation| simulation.name());
        Self::named(name).ok_or_else(|| match near_miss(name, names) {
            Some(meant) => format!("no such built-in; did you mean `{meant}`?"),
            None => format!("the built-ins are {}, each also as NAME:naive", names.join(", ")),
        })
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.simulation.name(), if self.is_naive() { ":naive" } else { "" })
    }
}
