//! Running one job once.

use super::finished::{Finished, StderrWanted};
use super::job::Job;
use super::plan::RunPlan;
use super::read_log::ReadLog;
use super::reuse::Reuse;
use crate::model::Verdict;
use crate::program::{Executor, Reads};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};

/// What all the jobs of a run share.
#[derive(Clone, Copy)]
pub struct Attempts<'a> {
    pub plan: &'a RunPlan,
    pub reuse: Option<&'a Reuse>,
    pub read_log: Option<&'a ReadLog>,
    pub is_verbose: bool,
}

impl Attempts<'_> {
    /// `variant` is the plan's `job` as it is really run, perhaps with other limits or another build.
    pub fn run(
        self,
        job: &Job,
        variant: &Job,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Finished> {
        let key = self.reuse.and_then(|reuse| Some((Finished::key(variant, reuse)?, reuse)));
        let ran = if key.is_some() || self.read_log.is_some() {
            variant.observe(executor, cancel)
        } else {
            variant.run(executor, cancel).map(|outcome| (outcome, Reads::default()))
        };
        // One engine that cannot run must not cost its rivals their results. An engine that stands in for it has none.
        let is_own_engine = variant.judge.engine.name == job.judge.engine.name;
        let has_rivals = is_own_engine && self.plan.preamble.kind.is_table();
        let (outcome, reads) = match ran {
            Err(Error::NotStarted(why)) if has_rivals => {
                (Verdict::BuildFailed.because(why).into(), None)
            }
            Err(Error::Machine(why)) if has_rivals => {
                (Verdict::JudgeError.because(why).into(), None)
            }
            ran => ran.map(|(outcome, reads)| (outcome, Some(reads)))?,
        };
        let wanted = match key {
            _ if self.is_verbose => StderrWanted::Whole,
            Some(_) => StderrWanted::OfPassesToo,
            None => StderrWanted::OfFailures,
        };
        let finished = Finished::of(job, variant, outcome, wanted);
        if let Some(reads) = reads {
            key.into_iter().for_each(|(key, reuse)| finished.keep(key, &reads, reuse));
            self.read_log.into_iter().for_each(|log| log.add(reads.clone()));
        }
        Ok(finished)
    }
}
