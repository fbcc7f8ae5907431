//! The regression check: are both sides right, and is the candidate slower?

mod method;
mod sides;

use std::time::Instant;

use method::{Finding, SCREENING_PAIRS, Side, Stopwatch, Subject};
use sides::Contest;
pub use sides::save;

use crate::cancel::Cancel;
use crate::config::Spec;
use crate::config::options::GateOptions;
use crate::engine::{Caller, Workshop};
use crate::error::{Error, Result};
use crate::runner::{Observer, Selection};
use crate::stats;
use crate::summary::{Base, BenchTotals, CaseResult, Summary, Timing};
use crate::text::Printable;
use crate::units::Nanos;

pub struct Settings<'a> {
    pub base: Option<&'a Spec>,
    pub threshold_percent: f64,
    pub gate: &'a GateOptions,
}

pub fn bench(
    selection: &mut Selection,
    settings: &Settings,
    workshop: &mut Workshop,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let contests = sides::arrange(selection, settings.base, workshop, observer)?;
    let began = Instant::now();
    let records = selection.tasks.iter().map(|_| Record::default()).collect();
    let mut track =
        Track { selection, contests: &contests, records, caller: Caller::alone(), observer };
    let findings = match track.race(settings) {
        Err(Error::Cancelled) => Vec::new(),
        outcome => outcome?,
    };
    let mut cases: Vec<_> = track
        .records
        .into_iter()
        .zip(&selection.tasks)
        .map(|(record, task)| record.into_result().unwrap_or_else(|| task.skipped()))
        .collect();
    findings.iter().for_each(|finding| enter(finding, &mut cases[finding.case]));
    let base = settings.base.map(|spec| Printable::of(&spec.text));
    let bench = Some(BenchTotals::of(&cases, base, settings.threshold_percent));
    Ok(Summary { bench, ..selection.summary(cases, began, settings.gate) })
}

/// Each side's latest result, and the candidate's times when it runs alone.
#[derive(Default)]
struct Record {
    candidate: Option<CaseResult>,
    base: Option<CaseResult>,
    samples: Vec<Nanos>,
}

impl Record {
    fn into_result(self) -> Option<CaseResult> {
        let base = self.base.map(|base| Base {
            verdict: base.verdict,
            message: base.message,
            cpu_ns: None,
            peak_memory_bytes: base.peak_memory_bytes,
            samples_ns: Vec::new(),
        });
        let candidate = self.candidate?;
        // A wrong answer is never timed.
        let samples_ns = if candidate.verdict.is_pass() { self.samples } else { Vec::new() };
        let (cpu_ns, wall_ns) = match candidate.verdict.is_pass() {
            true => (median(&samples_ns).or(candidate.cpu_ns), candidate.wall_ns),
            false => (None, None),
        };
        Some(CaseResult {
            cpu_ns,
            wall_ns,
            timing: Some(Box::new(Timing { samples_ns, base, ..Timing::default() })),
            ..candidate
        })
    }
}

fn median(samples: &[Nanos]) -> Option<Nanos> {
    stats::median(&Vec::from_iter(samples.iter().map(|time| time.0 as f64)))
        .map(|time| Nanos(time as u64))
}

fn enter(finding: &Finding, case: &mut CaseResult) {
    let Some(timing) = &mut case.timing else { return };
    let (Some(base), Some((centre, interval))) =
        (&mut timing.base, stats::centre_and_interval(&finding.log_ratios()))
    else {
        return;
    };
    (timing.samples_ns, base.samples_ns) = finding.pairs.iter().copied().unzip();
    (case.cpu_ns, base.cpu_ns) = (median(&timing.samples_ns), median(&base.samples_ns));
    (timing.change, timing.ratio, timing.interval) =
        (finding.change, Some(centre.exp()), Some(interval.map(f64::exp)));
    timing.threshold_percent = Some(stats::percent_of_log(finding.margin));
    timing.detectable_percent = Some(stats::percent_of_log(finding.detectable()));
}

/// Runs one process at a time, and judges every run.
struct Track<'a> {
    selection: &'a Selection,
    contests: &'a [Contest],
    records: Vec<Record>,
    caller: Caller,
    observer: &'a mut dyn Observer,
}

impl Track<'_> {
    fn race(&mut self, settings: &Settings) -> Result<Vec<Finding>> {
        // This also warms both sides up.
        self.begin("checking answers", self.contests.len());
        let mut subjects = Vec::new();
        for (case, contest) in self.contests.iter().enumerate() {
            if self.time(case, Side::Candidate)?.is_none() {
                if settings.gate.fail_fast {
                    return Ok(Vec::new());
                }
            } else if contest.base.is_none() || self.time(case, Side::Base)?.is_some() {
                subjects.push(Subject { case, floor: contest.clock.floor() });
            }
        }
        if settings.base.is_some() {
            return method::compare(&subjects, settings.threshold_percent, self);
        }
        self.begin("timing", SCREENING_PAIRS * subjects.len());
        for subject in subjects.iter().cycle().take(SCREENING_PAIRS * subjects.len()) {
            let time = self.time(subject.case, Side::Candidate)?;
            self.records[subject.case].samples.extend(time);
        }
        Ok(Vec::new())
    }
}

impl Stopwatch for Track<'_> {
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Nanos>> {
        let (task, contest, record, cancel) = (
            &self.selection.tasks[case],
            &self.contests[case],
            &mut self.records[case],
            Cancel::default(),
        );
        let (plan, latest) = match (side, &contest.base) {
            (Side::Base, Some(base)) => (base, &mut record.base),
            _ => (&contest.candidate, &mut record.candidate),
        };
        if latest.as_ref().is_some_and(|result| !result.verdict.is_pass()) {
            return Ok(None);
        }
        cancel.check()?;
        let mut judged = plan.judge_case(&mut self.caller, &task.case, &cancel)?;
        contest.clock.read(&mut judged.outcome)?;
        let result = latest.insert(task.result(judged));
        self.observer.advance(u64::from(side == Side::Candidate));
        Ok(result.cpu_ns.filter(|_| result.verdict.is_pass()))
    }

    fn begin(&mut self, stage: &str, pairs: usize) {
        self.observer.begin(stage, Some(pairs as u64));
    }
}
