//! The built-in simulations, and their registry.

mod budget;
mod digits;
mod disks;
mod dust;
mod frame;
mod grid;
mod lanes;
mod problem;
mod random;
mod scan;
mod stones;
#[cfg(test)]
mod tests;

use std::fmt;

pub use budget::{Budget, Halt, thread_cpu_time};
pub use frame::{Frame, Look, Viewer};
pub use problem::Simulation;
use problem::{Form, Registered};

use crate::error::near_miss;

pub static ALL: [&dyn Simulation; 3] = [
    &Registered::<stones::Stones>::NEW,
    &Registered::<disks::Disks>::NEW,
    &Registered::<dust::Dust>::NEW,
];

/// A simulation in one of its two forms: what `dust` or `dust:naive` names.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub simulation: &'static dyn Simulation,
    form: Form,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        let naive = name.strip_suffix(":naive");
        let simulation = *ALL.iter().find(|known| known.name() == naive.unwrap_or(name))?;
        Some(Self { simulation, form: if naive.is_some() { Form::Naive } else { Form::tuned() } })
    }

    pub fn is_naive(&self) -> bool {
        matches!(self.form, Form::Naive)
    }

    /// Turns a decoded input into its answer.
    pub fn solve(&self, input: &[u8], budget: &mut Budget) -> Result<Vec<u8>, Halt> {
        self.simulation.solve(input, self.form, budget)
    }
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
