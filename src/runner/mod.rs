//! Running many cases: which ones, with what, and on how many threads.

mod choice;
mod crew;
mod rerun;
mod selection;

use std::cmp::Reverse;
use std::time::Instant;

pub use choice::{Choice, Request};
pub use crew::Crew;
pub use rerun::RerunFlags;
pub use selection::{Selection, Task, plan_for};

use crate::cancel::{Cancel, interrupted};
use crate::config::options::GateOptions;
use crate::error::Result;
use crate::judge::{Outcome, StoredCase};
use crate::summary::history::History;
use crate::summary::{CaseResult, Summary};
use crate::units::ByteSize;
use crate::verdict::Verdict;

/// With more cases than this the tail is short anyway, and asking for every size would cost more.
const SIZES_WORTH_ASKING: usize = 500;

const NORMALISING_NOTE: &str =
    "inputs with CRLF, a BOM or UTF-16 are passed on as plain UTF-8; --raw-input turns that off";

/// Hears of progress on the thread that started the work. Workers never print.
pub trait Observer {
    fn note(&mut self, text: &str);
    /// Starts a stretch of work that has `steps` steps, if that is known.
    fn begin(&mut self, label: &str, steps: Option<u64>);
    fn advance(&mut self, steps: u64);
    /// A case has its verdict. `index` is its place among the selected cases.
    fn finished(&mut self, index: usize, result: &CaseResult);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Natural,
    /// So that no long case starts when the others are done.
    SlowestFirst,
    FailuresFirst,
}

pub fn run(
    selection: &Selection,
    crew: &Crew,
    order: Order,
    gate: &GateOptions,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let (tasks, began, cancel) = (&selection.tasks, Instant::now(), Cancel::default());
    let queue = queue(tasks, order);
    let mut results: Vec<Option<CaseResult>> = vec![None; tasks.len()];
    let mut warnings = Vec::new();
    let mut has_noted_normalising = false;
    observer.begin("running", Some(tasks.len() as u64));
    let work = |caller: &mut _, turn: usize| {
        let (index, task) = (queue[turn], &tasks[queue[turn]]);
        let judged = task.plan.judge_case(caller, &task.case, &cancel)?;
        if gate.fail_fast && !judged.outcome.ruling.verdict.is_pass() {
            cancel.request();
        }
        let warning =
            judged.outcome.warning.as_ref().map(|warning| format!("{}: {warning}", task.case.id()));
        Ok((index, judged.was_normalised, warning, task.result(judged)))
    };
    crew.try_each(tasks.len(), &cancel, work, |(index, was_normalised, warning, result)| {
        warnings.extend(warning.map(|warning| (index, warning)));
        if was_normalised && !std::mem::replace(&mut has_noted_normalising, true) {
            observer.note(NORMALISING_NOTE);
        }
        observer.finished(index, &result);
        results[index] = Some(result);
    })?;
    let cases = results
        .into_iter()
        .zip(tasks)
        .map(|(result, task)| result.unwrap_or_else(|| task.skipped()));
    let mut summary = selection.summary(cases.collect(), began, gate);
    warnings.sort();
    summary.warnings.extend(warnings.into_iter().map(|(_, warning)| warning.into()));
    Ok(summary)
}

fn queue(tasks: &[Task], order: Order) -> Vec<usize> {
    let mut queue = Vec::from_iter(0..tasks.len());
    if order == Order::Natural {
        return queue;
    }
    let history = History::load().unwrap_or_default();
    let has_sizes = tasks.len() <= SIZES_WORTH_ASKING;
    let has_hints = has_sizes || !history.slow_ns.is_empty() || order == Order::FailuresFirst;
    if has_hints {
        queue.sort_by_cached_key(|&index| {
            let (input, id) = (&tasks[index].case.input, tasks[index].case.id());
            let size = has_sizes.then(|| input.metadata().map_or(0, |found| found.len()));
            Reverse((
                order == Order::FailuresFirst
                    && history.has_failed(&tasks[index].plan.engine.name, &id),
                history.slow_ns.get(&id).copied(),
                size,
            ))
        });
    }
    queue
}

impl Task {
    pub fn result(&self, judged: StoredCase) -> CaseResult {
        CaseResult {
            input_bytes: judged.input_bytes.map(ByteSize),
            ..self.result_of(judged.outcome)
        }
    }

    pub fn result_of(&self, outcome: Outcome) -> CaseResult {
        let time_limit_ns = Some(self.plan.rules.limits.time);
        let verdict = outcome.ruling.verdict;
        // A rerun searches less, so it may not see the other cases that made an answer necessary.
        let lacks_needed_answer = verdict == Verdict::Missing
            && self.plan.rules.has_own_judge()
            && self.plan.rules.answers.is_none();
        let extra = if lacks_needed_answer { " --answers required" } else { "" };
        CaseResult {
            time_limit_ns,
            rerun: verdict
                .is_failure()
                .then(|| (self.rerun.command(&self.case.input) + extra).into()),
            ..CaseResult::new(self.case.id(), &self.plan.engine.name, outcome)
        }
    }

    pub fn skipped(&self) -> CaseResult {
        let why = if interrupted() { "the run was interrupted" } else { "an earlier case failed" };
        self.result_of(Verdict::Skipped.because(why).into())
    }
}
