//! Stopping a simulation that runs in this process.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::cancel::Cancel;

/// Why a simulation gave no answer.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Halt {
    #[error("line {line}, column {column}: expected {expected}, found {found}")]
    Refused { line: usize, column: usize, expected: String, found: String },
    #[error("out of time")]
    OutOfTime,
    #[error("interrupted")]
    Cancelled,
}

/// Cells updated between looks at the clock: a few milliseconds of naive work.
const WORK_PER_CHECK: usize = 1 << 20;

#[derive(Default)]
pub struct Budget<'a> {
    /// The reading of [`thread_cpu_time`] at which to give up, and the flag to watch.
    limit: Option<(Duration, &'a Cancel)>,
    unchecked_work: usize,
}

impl<'a> Budget<'a> {
    pub fn until(cpu_time: Duration, cancel: &'a Cancel) -> Self {
        Self { limit: Some((cpu_time, cancel)), unchecked_work: 0 }
    }

    #[inline]
    pub fn spend(&mut self, cells: usize) -> Result<(), Halt> {
        self.unchecked_work += cells;
        if self.unchecked_work < WORK_PER_CHECK { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Halt> {
        self.unchecked_work = 0;
        match self.limit {
            Some((_, cancel)) if cancel.is_set() => Err(Halt::Cancelled),
            Some((cpu_time, _)) if thread_cpu_time() > cpu_time => Err(Halt::OutOfTime),
            _ => Ok(()),
        }
    }
}

pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
