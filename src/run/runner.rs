//! Running a plan's jobs on the pool, in one phase or several, and gathering their results.

use std::collections::HashMap;
use std::time::Instant;

use super::attempt::Attempts;
use super::failure_files::FailureFiles;
use super::finished::Finished;
use super::job::Job;
use super::kept_outputs::KeptOutputs;
use super::observer::Observer;
use super::order::Order;
use super::plan::RunPlan;
use super::pool::WorkerPool;
use super::read_log::ReadLog;
use super::remarks::RemarkLog;
use super::reuse::Reuse;
use super::stretches::suite_by_suite;
use crate::config::{Settings, Verbosity};
use crate::model::summary::{JobResult, Summary};
use crate::model::{Location, Notice, NoticeKind, Verdict};
use crate::program::Executor;
use crate::support::cancel::Cancel;
use crate::support::error::Result;

/// With many engines, only about this many failures keep their diffs, shared evenly among the engines.
const DETAILED_FAILURES: usize = 5000;

/// Once the diffs of a run have this many rows in all, each later one keeps only its first.
const MOST_ROWS: usize = 300_000;
const FIRST_ROWS: usize = 24;

pub struct Runner<'a> {
    plan: &'a RunPlan,
    pool: &'a WorkerPool,
    failure_files: &'a FailureFiles<'a>,
    settings: &'a Settings,
    interrupt: &'a Cancel,
    reuse: Option<&'a Reuse>,
    read_log: Option<&'a ReadLog>,
    kept_outputs: Option<&'a KeptOutputs>,
    began: Instant,
    tally: Tally<'a>,
    /// About the steps of suites.
    notices: Vec<Notice>,
}

/// Gives the result of a job. While results are being recalled, there is none for a job that is not known.
pub type Attempter<'a> = &'a mut dyn FnMut(&Job) -> Result<Option<Finished>>;

/// How one phase runs its jobs.
pub trait Phase: Sync {
    fn label(&self) -> &'static str {
        "running"
    }

    /// `index` is the job's place in the plan.
    fn run(&self, _index: usize, job: &Job, attempt: Attempter) -> Result<Option<Finished>> {
        attempt(job)
    }

    /// Whether nobody will want to see the files of this failure.
    fn is_expected(&self, _job: &Job, _verdict: Verdict) -> bool {
        false
    }
}

/// Every job runs by its own rules, and is expected to pass.
struct OnlyPhase;

impl Phase for OnlyPhase {}

/// What a worker says of a job that it has done.
struct Done {
    /// The job's place in the plan.
    index: usize,
    result: JobResult,
    remarks: Vec<Notice>,
}

/// What the workers have said so far.
struct Tally<'a> {
    /// One for each job of the plan.
    results: Vec<Option<JobResult>>,
    remarks: RemarkLog,
    /// How many more failures of each engine keep their detail. An engine that is not here keeps all.
    details_left: HashMap<&'a str, usize>,
    /// How many rows their diffs have.
    rows: usize,
}

impl<'a> Runner<'a> {
    pub fn new(
        plan: &'a RunPlan,
        pool: &'a WorkerPool,
        failure_files: &'a FailureFiles,
        settings: &'a Settings,
        interrupt: &'a Cancel,
    ) -> Self {
        let tally = Tally {
            results: vec![None; plan.jobs.len()],
            remarks: RemarkLog::default(),
            details_left: details_allowed(plan),
            rows: 0,
        };
        let began = Instant::now();
        Self {
            plan,
            pool,
            failure_files,
            settings,
            interrupt,
            reuse: None,
            read_log: None,
            kept_outputs: None,
            began,
            tally,
            notices: Vec::new(),
        }
    }

    pub fn reusing(self, reuse: Option<&'a Reuse>) -> Self {
        Self { reuse, ..self }
    }

    pub fn logging_reads(self, read_log: Option<&'a ReadLog>) -> Self {
        Self { read_log, ..self }
    }

    pub fn keeping(self, kept_outputs: Option<&'a KeptOutputs>) -> Self {
        Self { kept_outputs, ..self }
    }

    pub fn run_all(mut self, order: Order, observer: &mut dyn Observer) -> Result<Summary> {
        let queue = order.queue(&self.plan.jobs, &self.settings.project);
        let (later, first): (Vec<_>, Vec<_>) =
            queue.into_iter().partition(|&index| self.plan.jobs[index].goes_last);
        self.run_phase(&first, &OnlyPhase, observer)?;
        if !later.is_empty() && !self.has_stopped() {
            self.run_phase(&later, &OnlyPhase, observer)?;
        }
        let fault = self.interference();
        let mut summary = self.finish();
        summary.notices.extend(fault);
        Ok(summary)
    }

    /// Programs that share a folder may spoil each other's files. One failure is run again to find
    /// that out, and it is the quickest, so that a failing run takes hardly longer.
    fn interference(&self) -> Option<Notice> {
        let may_be_spoiled = |(job, result): &(&Job, &JobResult)| {
            matches!(result.verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
                && !result.known
                && !result.reused
                && job.suite.is_none()
                // Under --repeat a failure that does not come again is no surprise.
                && job.judge.rules.passes_needed == 1
                && job.judge.shares_its_folder()
                // A step of `prepare` holds its folder's lock until the program has run.
                && job.judge.rules.invocation.prepare.is_none()
        };
        let results = self.plan.jobs.iter().zip(&self.tally.results);
        let failures = results
            .filter_map(|(job, result)| Some((job, result.as_ref()?)))
            .filter(may_be_spoiled);
        let (job, _) = failures
            .min_by_key(|(_, result)| result.wall_ns)
            .filter(|_| self.pool.workers() > 1)?;
        let alone = job.run(&mut self.pool.executor(), self.interrupt).ok()?;
        (alone.verdict().is_pass() && alone.failed_runs.is_empty()).then(|| {
        self.reuse.iter().for_each(|reuse| reuse.keep_nothing());
        let cause = "passes when it runs alone; if its program writes files, give -j 1 or --cwd scratch";
        Location::file(&job.case.input).notice(NoticeKind::INTERFERENCE, cause)
    })
    }

    /// Runs the jobs at these places in the plan, starting them in that order.
    pub fn run_phase(
        &mut self,
        queue: &[usize],
        phase: &dyn Phase,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let Self { plan, failure_files, settings, reuse, kept_outputs, .. } = *self;
        let attempts = self.attempts();
        let cancel = self.interrupt.child();
        let is_table = plan.preamble.kind.is_table();

        let conclude = |index: usize, finished: Finished| {
            let Finished { mut result, remarks, execution, .. } = finished;
            let job = &plan.jobs[index];
            if settings.fail_fast && !result.is_pass_or_known() {
                cancel.request();
            }
            if result.verdict.is_pass() && !attempts.is_verbose {
                result.stderr = Vec::new();
            }
            if let Some(execution) = &execution
                && result.is_new_failure()
                && !phase.is_expected(job, result.verdict)
            {
                result.note_kept(failure_files.keep(job, execution, is_table));
            }
            Done { index, result, remarks }
        };
        observer.begin(phase.label(), Some(queue.len() as u64));
        // Results are recalled first and in order, since a phase may pace one job by those before it.
        let mut due = Vec::new();
        for &index in queue.iter().take_while(|_| !cancel.is_set()) {
            let job = &plan.jobs[index];
            let recall = |reuse| {
                phase.run(index, job, &mut |variant| Ok(Finished::recall(job, variant, reuse)))
            };
            match reuse.map(recall).transpose()?.flatten() {
                Some(finished) => self.tally.add(conclude(index, finished), observer),
                None => due.push(index),
            }
        }
        let run = |stretch: &[usize], workers, observer: &mut dyn Observer| {
            let work = |executor: &mut Executor, turn: usize| {
                let (index, job) = (stretch[turn], &plan.jobs[stretch[turn]]);
                let finished = phase.run(index, job, &mut |variant| {
                    attempts.run(job, variant, executor, &cancel).map(Some)
                })?;
                let execution = finished.as_ref().and_then(|finished| finished.execution.as_ref());
                if let Some((kept, execution)) = kept_outputs.zip(execution) {
                    kept.keep(job, execution)?;
                }
                Ok(finished.map(|finished| conclude(index, finished)))
            };
            self.pool.try_each_on(workers, stretch.len(), &cancel, work, |done| {
                done.into_iter().for_each(|done| self.tally.add(done, observer))
            })
        };
        let notices = suite_by_suite(&plan.jobs, &due, &cancel, observer, run)?;
        self.notices.extend(notices);
        Ok(())
    }

    /// Runs a variant of the job at this place on the calling thread. The job's result stays as it is.
    pub fn run_again(&self, index: usize, variant: &Job) -> Result<Finished> {
        self.attempts().run(
            &self.plan.jobs[index],
            &variant.passing_once(),
            &mut self.pool.executor(),
            self.interrupt,
        )
    }

    /// For the remarks of [`Self::run_again`], which are not always about the job's own engine.
    pub fn add_remarks(&mut self, index: usize, remarks: Vec<Notice>, observer: &mut dyn Observer) {
        self.tally.remarks.add(index, remarks, observer);
    }

    fn attempts(&self) -> Attempts<'a> {
        let is_verbose = self.settings.screen.verbosity == Verbosity::Verbose;
        Attempts { plan: self.plan, reuse: self.reuse, read_log: self.read_log, is_verbose }
    }

    /// Whether `--fail-fast` has ended the run.
    pub fn has_stopped(&self) -> bool {
        self.settings.fail_fast && !self.results().all(JobResult::is_pass_or_known)
    }

    /// Absent if the job at this place has not run.
    pub fn result(&self, index: usize) -> Option<&JobResult> {
        self.tally.results[index].as_ref()
    }

    pub fn result_mut(&mut self, index: usize) -> Option<&mut JobResult> {
        self.tally.results[index].as_mut()
    }

    /// Those of the jobs that have run so far.
    pub fn results(&self) -> impl Iterator<Item = &JobResult> {
        self.tally.results.iter().flatten()
    }

    /// A job that has not run is skipped.
    pub fn finish(self) -> Summary {
        let Tally { results, remarks, .. } = self.tally;
        let or_skipped = |(result, job): (Option<_>, &Job)| {
            result.unwrap_or_else(|| job.skipped(self.interrupt))
        };
        let results = results.into_iter().zip(&self.plan.jobs).map(or_skipped).collect();
        let mut summary = self.plan.summary(results, self.began, self.settings, self.interrupt);
        summary.notices.extend(remarks.into_notices().chain(self.notices));
        summary
    }
}

impl Tally<'_> {
    fn add(&mut self, mut done: Done, observer: &mut dyn Observer) {
        match self.details_left.get_mut(&*done.result.engine) {
            Some(0) => done.result.drop_detail(),
            Some(left) if done.result.is_new_failure() => *left -= 1,
            _ => {}
        }
        for diff in done.result.diffs_mut() {
            self.rows += diff.rows.len();
            if self.rows > MOST_ROWS {
                diff.cut_to(FIRST_ROWS);
            }
        }
        self.remarks.add(done.index, done.remarks, observer);
        observer.finished(done.index, &done.result);
        self.results[done.index] = Some(done.result);
    }
}

fn details_allowed(plan: &RunPlan) -> HashMap<&str, usize> {
    if !plan.preamble.kind.is_table() || plan.keeps_every_detail {
        return HashMap::new();
    }
    let engines = plan.engine_names();
    let share = DETAILED_FAILURES.div_ceil(engines.len().max(1));
    engines.into_iter().map(|name| (name, share)).collect()
}
