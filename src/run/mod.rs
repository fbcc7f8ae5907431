//! Running many jobs: which ones, with what, and on how many threads.

mod builds;
mod history;
mod jobs;
mod keep;
mod plan;
mod pool;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Instant;

use keep::FailureFiles;

use crate::config::{Settings, Verbosity};
use crate::engine::Executor;
use crate::judge::Outcome;
use crate::model::Verdict;
use crate::model::summary::{JobResult, RunKind, Summary};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};

pub use builds::build_in_parallel;
pub use history::History;
pub use jobs::JobList;
pub use plan::{Job, RunPlan, no_engine_for};
pub use pool::{Attempt, WorkerPool};

/// With more jobs than this the tail is short anyway, and asking for every size would cost more.
const SIZES_WORTH_ASKING: usize = 500;

/// With many engines, only about this many failures keep their diffs, shared evenly among the engines.
const DETAILED_FAILURES: usize = 5000;

const NORMALISING_NOTE: &str =
    "inputs with CRLF, a BOM or UTF-16 are passed on as plain UTF-8; --raw-input turns that off";

/// Hears of progress on the thread that started the work. Workers never print.
pub trait Observer {
    fn note(&mut self, _text: &str) {}
    /// Starts a stretch of work that has `steps` steps, if that is known.
    fn begin(&mut self, _label: &str, _steps: Option<u64>) {}
    fn advance(&mut self, _steps: u64) {}
    /// A job has its verdict. `index` is its place in the plan.
    fn finished(&mut self, _index: usize, _result: &JobResult) {}
}

/// An observer that shows nothing.
pub struct Unobserved;

impl Observer for Unobserved {}

/// The order in which jobs start. Their results are always in the plan's order.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Natural,
    /// So that no long case starts when the others are done.
    SlowestFirst,
    FailuresFirst,
}

/// What a worker says of a job that it has done.
struct Done {
    index: usize,
    result: JobResult,
    warning: Option<String>,
    was_input_normalised: bool,
}

/// Runs every job of the plan. `interrupt` leaves the rest as skipped.
pub fn run(
    plan: &RunPlan,
    pool: &WorkerPool,
    order: Order,
    settings: &Settings,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let keeper = FailureFiles::new(&settings.project, plan.preamble.kind.is_table());
    let judge = |job: &Job, executor: &mut Executor, cancel: &Cancel| {
        let outcome = job.judge.judge_case(executor, &job.case, cancel)?;
        Ok(Outcome { kept: keeper.keep(job, &outcome), ..outcome })
    };
    run_with(judge, plan, pool, order, settings, interrupt, observer)
}

/// Like [`run`], with another way to `judge` a job.
pub fn run_with(
    judge: impl Fn(&Job, &mut Executor, &Cancel) -> Result<Outcome> + Sync,
    plan: &RunPlan,
    pool: &WorkerPool,
    order: Order,
    settings: &Settings,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let began = Instant::now();
    let cancel = interrupt.child();
    let queue = queue(&plan.jobs, order, settings);
    let work = |executor: &mut Executor, turn: usize| {
        let job = &plan.jobs[queue[turn]];
        let mut outcome = match judge(job, executor, &cancel) {
            Err(Error::NotStarted(why)) if plan.preamble.kind.is_table() => {
                Verdict::BuildFailed.because(why).into()
            }
            outcome => outcome?,
        };
        if settings.fail_fast && !outcome.ruling.verdict.is_pass() {
            cancel.request();
        }
        let shows_stderr =
            outcome.ruling.verdict.is_pass() && settings.screen.verbosity == Verbosity::Verbose;
        let stderr_of_a_pass = shows_stderr.then(|| outcome.stderr_lines());
        let mut done = Done {
            index: queue[turn],
            warning: outcome.warning.take().map(|warning| format!("{}: {warning}", job.case.id())),
            was_input_normalised: outcome.was_input_normalised,
            result: job.result(outcome),
        };
        done.result.stderr.extend(stderr_of_a_pass.into_iter().flatten());
        Ok(done)
    };
    let mut results: Vec<Option<JobResult>> = vec![None; plan.jobs.len()];
    let mut warnings = Vec::new();
    let mut has_noted_normalising = false;
    observer.begin("running", Some(plan.jobs.len() as u64));
    let mut details_left = details_allowed(plan);
    pool.try_each(plan.jobs.len(), &cancel, work, |mut done| {
        match details_left.get_mut(&*plan.jobs[done.index].judge.engine.name) {
            Some(0) => done.result.drop_detail(),
            Some(left) if done.result.verdict.is_failure() => *left -= 1,
            _ => {}
        }
        if done.was_input_normalised && !has_noted_normalising {
            observer.note(NORMALISING_NOTE);
            has_noted_normalising = true;
        }
        observer.finished(done.index, &done.result);
        warnings.extend(done.warning.map(|warning| (done.index, warning)));
        results[done.index] = Some(done.result);
    })?;
    let or_skipped =
        |(result, job): (Option<_>, &Job)| result.unwrap_or_else(|| job.skipped(interrupt));
    let mut summary = plan.summary(
        results.into_iter().zip(&plan.jobs).map(or_skipped).collect(),
        began,
        interrupt,
    );
    warnings.sort();
    summary.warnings.extend(warnings.into_iter().map(|(_, warning)| warning.into()));
    Ok(summary)
}

/// How many failures of each engine keep their detail. An engine that is not here keeps all.
fn details_allowed(plan: &RunPlan) -> HashMap<&str, usize> {
    if plan.preamble.kind == RunKind::Single {
        return HashMap::new();
    }
    let mut allowed = HashMap::new();
    for job in &plan.jobs {
        allowed.insert(&*job.judge.engine.name, 0);
    }
    let share = DETAILED_FAILURES.div_ceil(allowed.len().max(1));
    allowed.values_mut().for_each(|count| *count = share);
    allowed
}

/// The jobs' indices, in the order in which they start.
fn queue(jobs: &[Job], order: Order, settings: &Settings) -> Vec<usize> {
    let mut queue = Vec::from_iter(0..jobs.len());
    if order == Order::Natural {
        return queue;
    }
    let history = History::load(&settings.project).unwrap_or_default();
    let knows_sizes = jobs.len() <= SIZES_WORTH_ASKING;
    if knows_sizes || history.knows_slow_cases() || order == Order::FailuresFirst {
        queue.sort_by_cached_key(|&index| {
            let Job { case, judge, .. } = &jobs[index];
            let id = case.id();
            let has_failed =
                order == Order::FailuresFirst && history.has_failed(&judge.engine.name, &id);
            let size =
                || settings.project.absolute(&case.input).metadata().map_or(0, |found| found.len());
            Reverse((has_failed, history.time_if_slow(&id), knows_sizes.then(size)))
        });
    }
    queue
}
