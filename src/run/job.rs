//! One engine on one case, by one set of rules. Every command starts from these.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::suite::SuiteRun;
use crate::config::{Limits, Rules, rerun_command};
use crate::judge::{CaseJudge, Outcome, PreparedCase};
use crate::model::summary::{JobResult, SourceLine};
use crate::model::{Direction, Ruling, StatedCommand, Verdict};
use crate::os::Gap;
use crate::program::{Executor, Program, Reads, Work, describe_panic};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::path_under;
use crate::support::text::Printable;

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
    /// Present if its suite has steps of its own, or is serial.
    pub suite: Option<Arc<SuiteRun>>,
}

impl Job {
    /// As often as `--retries` and `--repeat` ask. The outcome is that of the last run.
    pub fn run(&self, executor: &mut Executor, cancel: &Cancel) -> Result<Outcome> {
        let Rules { retries, passes_needed, .. } = *self.judge.rules;
        let mut failed_runs: Vec<JobResult> = Vec::new();
        let mut passes = 0;
        loop {
            let mut outcome = self.run_once(executor, cancel)?;
            passes += u32::from(outcome.verdict().is_pass());
            if outcome.verdict().blames_engine() && failed_runs.len() < retries.into() {
                failed_runs.push(self.explained(&outcome));
                failed_runs[1..].iter_mut().for_each(JobResult::drop_detail);
            } else if !outcome.verdict().is_pass() || passes == passes_needed {
                let ruling = &mut outcome.judgement.ruling;
                ruling.message = with_earlier_runs(ruling, passes, &failed_runs);
                return Ok(Outcome { failed_runs, ..outcome });
            }
            cancel.check()?;
        }
    }

    /// A bug in caserun costs this job, as JE, and not the results of all the others.
    pub fn run_once(&self, executor: &mut Executor, cancel: &Cancel) -> Result<Outcome> {
        surviving_a_panic(executor, |executor| {
            self.judge.judge_case(executor, &self.case, None, cancel)
        })
    }

    /// The same job, for a caller that repeats it by itself.
    pub fn passing_once(&self) -> Self {
        if self.judge.rules.passes_needed == 1 {
            return self.clone();
        }
        let rules = Arc::new(Rules { passes_needed: 1, ..Rules::clone(&self.judge.rules) });
        Self { judge: CaseJudge { rules, ..CaseJudge::clone(&self.judge) }.into(), ..self.clone() }
    }

    /// Like [`Self::run`], with what its programs read.
    pub fn observe(&self, executor: &mut Executor, cancel: &Cancel) -> Result<(Outcome, Reads)> {
        if self.suite.is_some() {
            let gap = Some((self.judge.engine.name.clone(), Gap::InASuite));
            return Ok((self.run(executor, cancel)?, Reads { gap, ..Reads::default() }));
        }
        executor.observed(Work::Job, |executor| self.run(executor, cancel), Outcome::verdict)
    }

    /// Where what it printed goes under `folder`, but for an extension. `by_engine` gives each engine a folder of its own.
    pub fn place_under(&self, folder: &Path, by_engine: bool) -> PathBuf {
        let engine = if by_engine { &self.judge.engine.name } else { "" };
        path_under(&path_under(folder, engine.as_ref()), &self.case.input)
    }

    pub fn with_engine(&self, engine: Arc<Program>) -> Self {
        Self { judge: self.judge.with_engine(engine).into(), ..self.clone() }
    }

    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { judge: self.judge.with_limits(limits).into(), ..self.clone() }
    }

    pub fn result(&self, outcome: &Outcome) -> JobResult {
        self.completed(self.explained(outcome))
    }

    fn explained(&self, outcome: &Outcome) -> JobResult {
        let mut result = self.judge.result(&self.case.id(), outcome);
        if let Some(StatedCommand { line, code }) =
            self.case.commands.iter().find(|command| Some(command.line) == result.input_line)
        {
            let source_line = SourceLine {
                place: format!("the command on line {line}").into(),
                code: Printable::of(code),
            };
            let evidence = result.evidence.get_or_insert_default();
            if evidence.input == [source_line.code.clone()] {
                evidence.input.clear();
            }
            evidence.source_line.get_or_insert(source_line);
        }
        result
    }

    /// Adds what follows from this run's flags, and not from what the engine did.
    pub fn completed(&self, result: JobResult) -> JobResult {
        let verdict = result.verdict;
        JobResult {
            extras: self.case.extras.clone(),
            objective: self.objective(),
            // An engine that cannot be built is news, even on a case that is known to be CE.
            known: self.known_verdict == Some(verdict) && !self.judge.engine.is_broken(),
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
        let why = if interrupt.is_set() {
            "the run was interrupted"
        } else if self.suite.as_ref().is_some_and(|suite| suite.has_failed()) {
            "its suite's setup failed"
        } else {
            "an earlier case failed"
        };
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

/// The last run's message, with what the runs before it came to.
fn with_earlier_runs(
    Ruling { verdict, message, .. }: &Ruling,
    passes: u32,
    failed_runs: &[JobResult],
) -> String {
    let failures = failed_runs.len() + usize::from(!verdict.is_pass());
    let runs = passes as usize + failures;
    match failed_runs.first() {
        _ if runs == 1 || failures == 0 => message.clone(),
        Some(first) if verdict.is_pass() => {
            format!("flaky: it got {} in {failures} of {runs} runs", first.verdict)
        }
        _ if passes == 0 => format!("{message}; it failed all {runs} runs"),
        _ => format!("in run {runs}, after {passes} passed: {message}"),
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
