//! One engine on one case, by one set of rules. Every command starts from these.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::config::{Limits, rerun_command};
use crate::judge::{CaseJudge, Outcome, PreparedCase};
use crate::model::summary::JobResult;
use crate::model::{Direction, Verdict};
use crate::program::{Executor, Program, describe_panic};
use crate::program::{Reads, Work};
use crate::support::cancel::Cancel;
use crate::support::error::Result;

#[derive(Clone)]
pub struct Job {
    pub case: Arc<PreparedCase>,
    pub judge: Arc<CaseJudge>,
    /// What follows the case's path in the command that runs this job again.
    pub rerun_flags: Arc<str>,
    /// The verdict that the known failures have for its case.
    pub known_verdict: Option<Verdict>,
    /// Whether it starts only when all the other jobs have ended.
    pub goes_last: bool,
}

impl Job {
    /// A bug in caserun costs this job, as JE, and not the results of all the others.
    pub fn run(&self, executor: &mut Executor, cancel: &Cancel) -> Result<Outcome> {
        surviving_a_panic(executor, |executor| {
            self.judge.judge_case(executor, &self.case, None, cancel)
        })
    }

    /// The same, with what its programs read.
    pub fn observe(&self, executor: &mut Executor, cancel: &Cancel) -> Result<(Outcome, Reads)> {
        executor.observed(Work::Job, |executor| self.run(executor, cancel), Outcome::verdict)
    }

    pub fn with_engine(&self, engine: Arc<Program>) -> Self {
        Self { judge: self.judge.with_engine(engine).into(), ..self.clone() }
    }

    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { judge: self.judge.with_limits(limits).into(), ..self.clone() }
    }

    pub fn result(&self, outcome: &Outcome) -> JobResult {
        self.completed(self.judge.result(&self.case.id(), outcome))
    }

    /// Adds what follows from this run's flags, and not from what the engine did.
    pub fn completed(&self, result: JobResult) -> JobResult {
        let verdict = result.verdict;
        JobResult {
            extras: self.case.extras.clone(),
            objective: self.objective(),
            // An engine that cannot be built is news, even on a case that is known to be CE.
            known: self.known_verdict == Some(verdict) && self.judge.engine.can_run(),
            rerun: verdict.is_failure().then(|| self.rerun_command(verdict).into()),
            ..result
        }
    }

    /// Which way its value is better, if it has one by an option or by its package.
    pub fn objective(&self) -> Option<Direction> {
        let chosen = self.judge.rules.objective.as_ref().map(|objective| objective.direction);
        chosen.or(self.case.marking.direction())
    }

    pub fn skipped(&self, interrupt: &Cancel) -> JobResult {
        let why =
            if interrupt.is_set() { "the run was interrupted" } else { "an earlier case failed" };
        self.result(&Verdict::Skipped.because(why).into())
    }

    fn rerun_command(&self, verdict: Verdict) -> String {
        let mut command = rerun_command(&self.case.input, &self.rerun_flags);
        // A rerun searches less, so it may not see the other cases that made an answer necessary.
        if verdict == Verdict::Missing && self.judge.rules.is_answer_policy_inferred {
            command += " --answers required";
        }
        command
    }
}

fn surviving_a_panic(
    executor: &mut Executor,
    judge: impl FnOnce(&mut Executor) -> Result<Outcome>,
) -> Result<Outcome> {
    catch_unwind(AssertUnwindSafe(|| judge(executor))).unwrap_or_else(|panic| {
        // Its warden may be in the middle of a run.
        executor.reset();
        let why = format!("caserun itself {}; please report this", describe_panic(&*panic));
        Ok(Verdict::JudgeError.because(why).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::project::Project;

    #[test]
    fn a_panic_while_judging_is_a_judge_error() {
        let mut executor = Executor::new(&Project::without_state("/".as_ref()), 1);
        let outcome = surviving_a_panic(&mut executor, |_| panic!("oops")).unwrap();
        assert_eq!(outcome.verdict(), Verdict::JudgeError);
        assert_eq!(outcome.message(), "caserun itself panicked: oops; please report this");
    }
}
