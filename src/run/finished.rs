//! What is left of a job once it has run, or has been recalled from an earlier run.

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::remarks::remarks_on;
use super::reuse::{Key, Reuse};
use crate::judge::Outcome;
use crate::model::summary::JobResult;
use crate::model::{DiffSize, Notice, Verdict};
use crate::os::Ending;
use crate::program::{Execution, Reads};
use crate::support::text::Content;
use crate::support::units::Nanos;

#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub result: JobResult,
    pub remarks: Vec<Notice>,
    /// All that the judge said, or else caserun's own message.
    #[serde(skip)]
    pub said: Content,
    /// Absent if the engine did not run, or ran in an earlier run.
    #[serde(skip)]
    pub execution: Option<Execution>,
    /// The CPU time that it was allowed, if it was stopped for its time.
    stopped_at: Option<Nanos>,
}

#[derive(Clone, Copy)]
pub enum StderrWanted {
    OfFailures,
    /// A result that is kept for reuse may later be shown with `-v`.
    OfPassesToo,
    Whole,
}

impl Finished {
    /// `paced` is the job with the limits that it ran under.
    pub fn of(job: &Job, paced: &Job, outcome: Outcome, wanted: StderrWanted) -> Self {
        let mut result = job.result(&outcome);
        match wanted {
            StderrWanted::Whole if result.stderr_mismatch.is_none() => {
                result.stderr = job.judge.whole_stderr(&outcome)
            }
            StderrWanted::OfPassesToo if result.verdict.is_pass() => {
                result.stderr = job.judge.stderr_lines(&outcome)
            }
            _ => {}
        }
        let is_stopped =
            |execution: &Execution| matches!(execution.record.ending, Ending::Stopped(_));
        let was_stopped = result.verdict == Verdict::TimeLimit
            && outcome.execution.as_ref().is_none_or(is_stopped);
        let own_message = outcome.message().as_bytes().to_vec();
        Self {
            result,
            remarks: remarks_on(job, &outcome),
            stopped_at: was_stopped.then(|| paced.judge.rules.limits.bounds().cpu),
            said: outcome.judge_message.unwrap_or(own_message.into()),
            execution: outcome.execution,
        }
    }

    /// What it comes to once it is known to have no verdict, for this reason.
    pub fn skipped(self, job: &Job, why: &str) -> Self {
        let result = job.result(&Verdict::Skipped.because(why).into());
        let result = JobResult { reused: self.result.reused, ..result };
        Self { result, remarks: Vec::new(), execution: None, ..self }
    }

    pub fn key(paced: &Job, reuse: &Reuse) -> Option<Key> {
        reuse.key("job").job(&paced.judge, &paced.case).finish()
    }

    pub fn keep(&self, key: Key, reads: &Reads, reuse: &Reuse) {
        if self.result.verdict != Verdict::JudgeError
            && !self.result.flaky
            && self.said.is_in_memory()
        {
            let said = self.said.bytes().unwrap_or_default();
            reuse.keep(key, reads, &(self, String::from_utf8_lossy(&said)));
        }
    }

    pub fn recall(job: &Job, paced: &Job, reuse: &Reuse) -> Option<Self> {
        let (mut earlier, said): (Self, String) = reuse.recall(&Self::key(paced, reuse)?)?;
        let limits = paced.judge.rules.limits;
        // A job that is to be cut short of its limit needs no verdict, so any run will do for it.
        let allowed = limits.bounds().cpu;
        if earlier.stopped_at.is_some_and(|stop| stop < allowed && allowed >= limits.time) {
            return None;
        }
        if job.judge.diff_size == DiffSize::Whole
            && earlier.result.diffs().any(|diff| diff.hidden_lines > 0)
        {
            return None;
        }
        earlier.result = job.completed(JobResult { reused: true, ..earlier.result });
        Some(Self { said: said.into_bytes().into(), ..earlier })
    }
}
