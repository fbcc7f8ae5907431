//! Doing a piece of work under observation, which must never be why it fails.

use super::executor::Executor;
use crate::model::Verdict;
use crate::os::{Gap, Hindrance};
use crate::program::reads::list::Reads;
use crate::program::reads::observation::{Observation, Work};
use crate::support::error::{Error, Result};

impl Executor {
    /// Returns what `run` came to, and what its programs read. `verdict` says how it went. If it may
    /// have failed for being observed, it is done again plainly, and that decides.
    pub fn observed<T>(
        &mut self,
        work: Work,
        mut run: impl FnMut(&mut Self) -> Result<T>,
        verdict: impl Fn(&T) -> Verdict,
    ) -> Result<(T, Reads)> {
        self.observation = Some(Observation::begin(work)?);
        let outcome = run(self);
        let observation = self.observation.take().expect("only this takes it");
        let observed = match &outcome {
            Ok(done) => verdict(done),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(_) => Verdict::JudgeError,
        };
        let mut reads = observation.reads();
        // A step's error does not say whether it was too slow.
        let has_failed_somehow = outcome.is_err() && observation.hindrance >= Hindrance::Slowed;
        let broke_a_limit = observation.was_cut_short
            || has_failed_somehow
            || matches!(observed, Verdict::TimeLimit | Verdict::MemoryLimit);
        let is_repeated = match observation.hindrance {
            _ if observed.is_pass() || !observation.has_a_report() => false,
            Hindrance::Refused => true,
            Hindrance::Slowed if broke_a_limit => true,
            _ if broke_a_limit => !observation.has_changed_its_own_start(),
            Hindrance::None => false,
            _ => work != Work::Build && !observation.has_left_a_mark(),
        };
        if !is_repeated {
            return Ok((outcome?, reads));
        }
        let plain = run(self)?;
        // The list holds for the plain run too, unless that may have got further.
        let got_as_far = match observation.hindrance {
            Hindrance::None | Hindrance::Interruptible => true,
            Hindrance::Slowed => !broke_a_limit,
            Hindrance::Refused => false,
        };
        if verdict(&plain) != observed || !got_as_far {
            reads.leave_gap(observation.name(), Gap::Repeated);
        }
        Ok((plain, reads))
    }
}
