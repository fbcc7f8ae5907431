//! The regression check: are both sides right, and is the candidate slower?

use std::time::{Duration, Instant};

use super::instructions::Counter;
use super::method::{self, Side, Stopwatch};
use super::options::BenchSettings;
use super::series::{self, Series, median};
use super::sides::{self, Clock, Sides};
use crate::config::{EngineRef, Settings};
use crate::engine::Executor;
use crate::model::summary::{BaseResult, BenchTotals, JobResult, Measure, Summary, Timing};
use crate::os::Usage;
use crate::run::{Job, Observer, RemarkLog, RunPlan, WorkerPool, remarks_on};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

/// How often each case is timed when there is no base.
const RUNS_ALONE: usize = 6;

/// `sides` are those that [`arrange`] gave for this `base`. Without one, the engine is only timed.
pub fn bench(
    plan: &RunPlan,
    sides: &[Sides],
    base: Option<&EngineRef>,
    settings: &Settings,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let options = BenchSettings::of(settings);
    let gates = &options.gates;
    let wants_counts = base.is_some() && gates.contains(&Measure::Instructions);
    let counter = wants_counts.then(|| Counter::find("--measure instructions")).transpose()?;
    let has_values = plan.jobs.iter().any(|job| job.objective().is_some());
    if gates.contains(&Measure::Score) && !has_values {
        fail!("--measure score compares values, so it needs --maximize or --minimize");
    }
    let began = Instant::now();
    let mut timer = JobTimer {
        jobs: &plan.jobs,
        sides,
        latest: plan.jobs.iter().map(|_| LatestRuns::default()).collect(),
        executor: Executor::new(&settings.project, 1),
        remarks: RemarkLog::default(),
        stage_began: began,
        interrupt,
        observer,
    };
    let compared = match timer.measure(base.is_some(), counter.as_ref(), settings) {
        Err(Error::Cancelled) => Vec::new(),
        outcome => outcome?,
    };
    let or_skipped = |(latest, job): (LatestRuns, &Job)| {
        latest.into_result().unwrap_or_else(|| job.skipped(interrupt))
    };
    let mut results: Vec<_> = timer.latest.into_iter().zip(&plan.jobs).map(or_skipped).collect();
    for series in compared {
        record(&mut results, series, gates);
    }
    let options = BenchTotals {
        base: base.map(|base| Printable::of(&base.text)),
        threshold_percent: options.threshold_percent,
        score_threshold_percent: Some(options.score_threshold_percent)
            .filter(|_| options.gates.contains(&Measure::Score)),
        gates: gates.clone(),
        ..BenchTotals::default()
    };
    let mut summary = plan.summary(results, began, interrupt);
    summary.notices.extend(timer.remarks.into_notices());
    Ok(Summary { bench: Some(options.of(&summary)), ..summary })
}

/// Each side's latest result, and the candidate's times when it runs alone.
#[derive(Default)]
struct LatestRuns {
    candidate: Option<JobResult>,
    base: Option<JobResult>,
    /// How often the candidate has passed, and how often the base has.
    passes: (usize, usize),
    samples: Vec<Nanos>,
}

impl LatestRuns {
    fn into_result(self) -> Option<JobResult> {
        let base = self.base.map(|base| BaseResult {
            verdict: base.verdict,
            message: base.message,
            cpu_ns: None,
            peak_memory_bytes: base.peak_memory_bytes,
            samples_ns: Vec::new(),
            value: base.value,
        });
        let mut result = self.candidate?;
        let mut timing = Timing { base, ..Timing::default() };
        if result.verdict.is_pass() {
            let usual = median(self.samples.iter().map(|time| time.0));
            result.cpu_ns = usual.map(Nanos).or(result.cpu_ns);
            timing.samples_ns = self.samples;
        } else {
            // A wrong answer is never timed.
            result.cpu_ns = None;
            result.wall_ns = None;
        }
        result.timing = Some(Box::new(timing));
        Some(result)
    }
}

/// Puts a case's findings in its result, and medians in place of the last run's figures.
fn record(results: &mut [JobResult], series: Series, gates: &[Measure]) {
    let result = &mut results[series.case];
    let Some(timing) = &mut result.timing else { return };
    let Some(base) = &mut timing.base else { return };
    (timing.samples_ns, base.samples_ns) =
        series.pairs.iter().map(|(new, base)| (new.cpu, base.cpu)).unzip();
    let [cpu, wall, memory] = series::TIMED_MEASURES.map(|measure| series.findings.get(&measure));
    result.cpu_ns = cpu.map(|cpu| Nanos(cpu.new));
    base.cpu_ns = cpu.map(|cpu| Nanos(cpu.base));
    result.wall_ns = wall.map(|wall| Nanos(wall.new));
    result.peak_memory_bytes = memory.map(|memory| ByteSize(memory.new));
    base.peak_memory_bytes = memory.map(|memory| ByteSize(memory.base));
    timing.decide(series.findings, gates);
}

/// The real stopwatch. It runs one process at a time, and judges every run.
struct JobTimer<'a> {
    jobs: &'a [Job],
    sides: &'a [Sides],
    latest: Vec<LatestRuns>,
    executor: Executor,
    remarks: RemarkLog,
    stage_began: Instant,
    interrupt: &'a Cancel,
    observer: &'a mut dyn Observer,
}

impl JobTimer<'_> {
    fn measure(
        &mut self,
        has_base: bool,
        counter: Option<&Counter>,
        settings: &Settings,
    ) -> Result<Vec<Series>> {
        let options = BenchSettings::of(settings);
        if options.gates == [Measure::Score] {
            self.run_side_by_side(has_base, settings)?;
            return Ok(Vec::new());
        }
        let passing = self.check_answers(has_base, settings.fail_fast)?;
        if !has_base {
            self.time_alone(&passing)?;
            return Ok(Vec::new());
        }
        let noise = sides::start_up_noise(&mut self.executor, self.interrupt)?;
        let series_of = |case: usize| match self.sides[case].clock {
            Clock::Process => Series::new(case, noise),
            Clock::Own => Series::new(case, Usage::default()),
        };
        let mut all = Vec::from_iter(passing.into_iter().map(series_of));
        if let Some(counter) = counter {
            self.count_instructions(&mut all, counter, options.threshold_percent)?;
        }
        method::compare(all, &options, self)
    }

    /// Values need no quiet machine, so each side runs once, and on every core.
    fn run_side_by_side(&mut self, has_base: bool, settings: &Settings) -> Result<()> {
        self.begin("scoring", Some(self.jobs.len()));
        let (jobs, sides, cancel) = (self.jobs, self.sides, self.interrupt.child());
        let work = |executor: &mut Executor, case: usize| {
            let mut run = |side| sides[case].job(side).run(executor, &cancel);
            let outcome = run(Side::Candidate)?;
            let candidate = jobs[case].result(&outcome);
            let base =
                (has_base && candidate.verdict.is_pass()).then(|| run(Side::Base)).transpose()?;
            let base = base.map(|base| jobs[case].result(&base));
            if settings.fail_fast && !candidate.is_pass_or_known() {
                cancel.request();
            }
            let runs = LatestRuns { candidate: Some(candidate), base, ..LatestRuns::default() };
            Ok((case, runs, remarks_on(&jobs[case], &outcome)))
        };
        WorkerPool::new(settings, jobs.len())?.try_each(
            jobs.len(),
            &cancel,
            work,
            |(case, runs, remarks)| {
                self.remarks.add(case, remarks, self.observer);
                self.latest[case] = runs;
                self.observer.advance(1);
            },
        )
    }

    /// Returns the cases that are to be timed. This also warms both sides up.
    fn check_answers(&mut self, has_base: bool, fails_fast: bool) -> Result<Vec<usize>> {
        self.begin("checking answers", Some(self.jobs.len()));
        let mut passing = Vec::new();
        for case in 0..self.jobs.len() {
            if self.time(case, Side::Candidate)?.is_none() {
                let is_known = self.latest[case].candidate.as_ref().is_some_and(|own| own.known);
                if fails_fast && !is_known {
                    return Ok(Vec::new());
                }
            } else if !has_base || self.time(case, Side::Base)?.is_some() {
                passing.push(case);
            }
        }
        Ok(passing)
    }

    fn time_alone(&mut self, cases: &[usize]) -> Result<()> {
        let runs = RUNS_ALONE * cases.len();
        self.begin("timing", Some(runs));
        for &case in cases.iter().cycle().take(runs) {
            let usage = self.time(case, Side::Candidate)?;
            self.latest[case].samples.extend(usage.map(|usage| usage.cpu));
        }
        Ok(())
    }

    fn count_instructions(
        &mut self,
        all: &mut [Series],
        counter: &Counter,
        threshold_percent: f64,
    ) -> Result<()> {
        self.begin("counting instructions", Some(all.len()));
        for series in all {
            let finding = counter.compare(
                &self.sides[series.case], threshold_percent, &mut self.executor, self.interrupt,
            )?;
            series.findings.insert(Measure::Instructions, finding);
            self.observer.advance(1);
        }
        Ok(())
    }
}

impl Stopwatch for JobTimer<'_> {
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Usage>> {
        let job = &self.jobs[case];
        let runs = &mut self.latest[case];
        let (latest, passes) = match side {
            Side::Candidate => (&mut runs.candidate, &mut runs.passes.0),
            Side::Base => (&mut runs.base, &mut runs.passes.1),
        };
        if latest.as_ref().is_some_and(|result| !result.verdict.is_pass()) {
            return Ok(None);
        }
        self.interrupt.check()?;
        let mut outcome = self.sides[case].time(side, &mut self.executor, self.interrupt)?;
        let usage = outcome.usage().filter(|_| outcome.verdict().is_pass());
        if outcome.verdict().is_pass() {
            *passes += 1;
        } else if *passes > 0 {
            // A rerun will probably pass, and would otherwise seem to contradict this.
            let lead = format!("only in run {}, after {} passed: ", *passes + 1, *passes);
            outcome.judgement.ruling.message.insert_str(0, &lead);
        }
        *latest = Some(job.result(&outcome));
        if side == Side::Candidate {
            self.remarks.add(case, remarks_on(job, &outcome), self.observer);
            self.observer.advance(1);
        }
        Ok(usage)
    }

    fn begin(&mut self, stage: &str, pairs: Option<usize>) {
        self.stage_began = Instant::now();
        self.observer.begin(stage, pairs.map(|pairs| pairs as u64));
    }

    fn elapsed(&self) -> Duration {
        self.stage_began.elapsed()
    }
}
