//! Engines that run in the runner's own process: built-in ones, and a library user's functions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::os::thread_cpu_time;
use crate::support::cancel::Cancel;
use crate::support::reduce::Shrinkable;

/// Cells updated between looks at the clock: a few milliseconds of naive work.
const WORK_PER_CHECK: usize = 1 << 20;

/// The solvers that an engine's name may stand for.
pub type Solvers = BTreeMap<String, Arc<dyn Solver>>;

/// A solver that the command knows by its name.
pub struct NamedSolver {
    pub name: String,
    pub solver: Arc<dyn Solver>,
}

pub trait Solver: Send + Sync {
    /// Turns a decoded input into its answer. Nothing can stop it from outside, so a long
    /// computation should report its work to `budget`. An input that is handed over may be worked
    /// on where it lies, which costs less than fresh memory does.
    fn solve(&self, input: Cow<[u8]>, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer>;

    /// What is known of its inputs, if anything.
    fn input_format(&self) -> Option<&dyn InputFormat> {
        None
    }
}

/// Knowledge of the inputs that a solver accepts.
pub trait InputFormat: Sync {
    /// A valid input that depends on the seed alone.
    fn random_input(&self, seed: u64) -> Result<Vec<u8>, String>;

    /// The input in a form that stays valid as it shrinks, unless it is not valid to begin with.
    fn shrinkable(&self, input: &[u8]) -> Option<Box<dyn Shrinkable>>;

    /// The number by which contestants name a solution's file.
    fn problem_number(&self) -> u32;

    /// An input and its answer, for `init` to start a project with.
    fn example(&self) -> Option<[Vec<u8>; 2]>;
}

/// Why a solver gave no answer.
#[derive(Debug, PartialEq)]
pub enum NoAnswer {
    /// The input is not valid.
    Refused {
        line: usize,
        column: usize,
        expected: String,
        found: String,
    },
    OutOfTime,
    Cancelled,
}

impl fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused { line, column, expected, found } => {
                write!(f, "line {line}, column {column}: expected {expected}, found {found}")
            }
            Self::OutOfTime => write!(f, "out of time"),
            Self::Cancelled => write!(f, "interrupted"),
        }
    }
}

/// The time that a solver may use. The default is unlimited.
#[derive(Default)]
pub struct Budget<'a> {
    /// The thread's CPU time at which to give up, and the flag to watch.
    limit: Option<(Duration, &'a Cancel)>,
    unchecked_work: usize,
}

impl<'a> Budget<'a> {
    pub fn until(cpu_time: Duration, cancel: &'a Cancel) -> Self {
        Self { limit: Some((cpu_time, cancel)), unchecked_work: 0 }
    }

    /// Reports that about this many cells were updated. It fails when the solver must stop.
    pub fn spend(&mut self, cells: usize) -> Result<(), NoAnswer> {
        self.unchecked_work += cells;
        if self.unchecked_work < WORK_PER_CHECK { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), NoAnswer> {
        self.unchecked_work = 0;
        match self.limit {
            Some((_, cancel)) if cancel.is_set() => Err(NoAnswer::Cancelled),
            Some((cpu_time, _)) if thread_cpu_time() > cpu_time => Err(NoAnswer::OutOfTime),
            _ => Ok(()),
        }
    }
}
