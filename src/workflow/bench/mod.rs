//! The regression check: are both sides right, and is the candidate slower?

mod method;
mod save;
mod sides;

use std::time::Instant;

use method::{Finding, SCREENING_PAIRS, Side, Stopwatch, Subject};
pub use save::save;
use sides::Sides;

use crate::config::{EngineRef, Settings};
use crate::engine::{EngineCache, Executor};
use crate::model::summary::{BaseResult, BenchTotals, JobResult, Summary, Timing};
use crate::run::{Job, Observer, RunPlan};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::stats;
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// Without a `base`, the engine is only timed.
pub fn bench(
    plan: &mut RunPlan,
    base: Option<&EngineRef>,
    engines: &mut EngineCache,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let settings = engines.settings();
    let sides = sides::arrange(plan, base, engines, observer)?;
    let began = Instant::now();
    let mut timer = JobTimer {
        jobs: &plan.jobs,
        sides: &sides,
        latest: plan.jobs.iter().map(|_| LatestRuns::default()).collect(),
        executor: Executor::new(&settings.project, 1),
        interrupt,
        observer,
    };
    let findings = match timer.measure(base.is_some(), settings) {
        Err(Error::Cancelled) => Vec::new(),
        outcome => outcome?,
    };
    let or_skipped = |(latest, job): (LatestRuns, &Job)| {
        latest.into_result().unwrap_or_else(|| job.skipped(interrupt))
    };
    let mut results: Vec<_> = timer.latest.into_iter().zip(&plan.jobs).map(or_skipped).collect();
    for finding in &findings {
        record_finding(finding, &mut results[finding.case]);
    }
    let base = base.map(|base| Printable::of(&base.text));
    let bench = Some(BenchTotals::of(&results, base, settings.bench.threshold_percent));
    Ok(Summary { bench, ..plan.summary(results, began, interrupt) })
}

/// Each side's latest result, and the candidate's times when it runs alone.
#[derive(Default)]
struct LatestRuns {
    candidate: Option<JobResult>,
    base: Option<JobResult>,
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
        });
        let mut result = self.candidate?;
        let mut timing = Timing { base, ..Timing::default() };
        if result.verdict.is_pass() {
            result.cpu_ns = median(&self.samples).or(result.cpu_ns);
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

fn median(samples: &[Nanos]) -> Option<Nanos> {
    let times: Vec<f64> = samples.iter().map(|time| time.0 as f64).collect();
    stats::median(&times).map(|time| Nanos(time as u64))
}

fn record_finding(finding: &Finding, result: &mut JobResult) {
    let Some(timing) = &mut result.timing else { return };
    let Some(base) = &mut timing.base else { return };
    let Some((centre, interval)) = stats::centre_and_interval(&finding.log_ratios()) else {
        return;
    };
    (timing.samples_ns, base.samples_ns) = finding.pairs.iter().copied().unzip();
    result.cpu_ns = median(&timing.samples_ns);
    base.cpu_ns = median(&base.samples_ns);
    timing.change = finding.change;
    timing.ratio = Some(centre.exp());
    timing.interval = Some(interval.map(f64::exp));
    timing.threshold_percent = Some(stats::percent_of_log(finding.margin));
    timing.detectable_percent = Some(stats::percent_of_log(finding.detectable()));
}

/// The real stopwatch. It runs one process at a time, and judges every run.
struct JobTimer<'a> {
    jobs: &'a [Job],
    sides: &'a [Sides],
    latest: Vec<LatestRuns>,
    executor: Executor,
    interrupt: &'a Cancel,
    observer: &'a mut dyn Observer,
}

impl JobTimer<'_> {
    fn measure(&mut self, has_base: bool, settings: &Settings) -> Result<Vec<Finding>> {
        // This also warms both sides up.
        self.begin("checking answers", self.sides.len());
        let mut subjects = Vec::new();
        for (case, sides) in self.sides.iter().enumerate() {
            if self.time(case, Side::Candidate)?.is_none() {
                if settings.fail_fast {
                    return Ok(Vec::new());
                }
            } else if !has_base || self.time(case, Side::Base)?.is_some() {
                subjects.push(Subject { case, floor: sides.clock.floor() });
            }
        }
        if has_base {
            return method::compare(&subjects, settings.bench.threshold_percent, self);
        }
        let runs = SCREENING_PAIRS * subjects.len();
        self.begin("timing", runs);
        for subject in subjects.iter().cycle().take(runs) {
            let time = self.time(subject.case, Side::Candidate)?;
            self.latest[subject.case].samples.extend(time);
        }
        Ok(Vec::new())
    }
}

impl Stopwatch for JobTimer<'_> {
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Nanos>> {
        let job = &self.jobs[case];
        let sides = &self.sides[case];
        let (judge, latest) = match (side, &sides.base) {
            (Side::Base, Some(base)) => (base, &mut self.latest[case].base),
            _ => (&sides.candidate, &mut self.latest[case].candidate),
        };
        if latest.as_ref().is_some_and(|result| !result.verdict.is_pass()) {
            return Ok(None);
        }
        self.interrupt.check()?;
        let mut outcome = judge.judge_case(&mut self.executor, &job.case, self.interrupt)?;
        sides.clock.read(&mut outcome)?;
        let result = latest.insert(job.result(outcome));
        self.observer.advance(u64::from(side == Side::Candidate));
        Ok(result.cpu_ns.filter(|_| result.verdict.is_pass()))
    }

    fn begin(&mut self, stage: &str, pairs: usize) {
        self.observer.begin(stage, Some(pairs as u64));
    }
}
