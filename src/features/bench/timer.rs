//! Running both sides of each job: once to check their answers, and then for as long as the timing takes.

use std::time::{Duration, Instant};

use super::instructions::Counter;
use super::method::{self, Side, Stopwatch};
use super::options::BenchSettings;
use super::series::{self, Series, median};
use super::sides::{self, Clock, Sides};
use super::timing::{BaseResult, Measure, Timing};
use super::timing::{USUAL_MEASURE, sample_of};
use super::totals::BenchTotals;
use crate::config::{ProgramRef, Settings};
use crate::model::Verdict;
use crate::model::summary::{JobResult, Summary};
use crate::os::Usage;
use crate::run::{
    Attempter, FailureFiles, Finished, Job, Observer, Phase, RunPlan, Runner, WorkerPool,
};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

/// How often each case is timed when there is no base.
const RUNS_ALONE: usize = 6;

/// `sides` are those that [`sides::arrange`] gave for this `base`. Without one, the engine is only timed.
pub fn bench(
    plan: &RunPlan,
    sides: &[Sides],
    base: Option<&ProgramRef>,
    options: &BenchSettings,
    settings: &Settings,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let gates = &options.gates;
    let wants_counts = base.is_some() && gates.contains(&Measure::Instructions);
    let counter = wants_counts.then(|| Counter::find("--measure instructions")).transpose()?;
    if gates.contains(&Measure::Score) && plan.jobs.iter().all(|job| job.objective().is_none()) {
        fail!("--measure score compares values, so it needs --maximize or --minimize");
    }
    // Values need no quiet machine, so each side then runs once, and on every core.
    let is_timed = *gates != [Measure::Score];
    let pool = WorkerPool::new(settings, if is_timed { 1 } else { plan.jobs.len() })?;
    let failure_files = FailureFiles::none(&settings.project);
    let mut runner = Runner::new(plan, &pool, &failure_files, settings, interrupt);
    let first_runs = FirstRuns { sides, has_base: base.is_some(), is_timed };
    runner.run_phase(&Vec::from_iter(0..plan.jobs.len()), &first_runs, observer)?;

    let passes = vec![[1, 1]; sides.len()];
    let mut timer =
        JobTimer { runner, sides, passes, stage_began: Instant::now(), interrupt, observer };
    if is_timed && !timer.runner.has_stopped() {
        match timer.measure(base.is_some(), counter.as_ref(), options, &pool) {
            Err(Error::Cancelled) => {}
            outcome => outcome?,
        }
    }
    (0..sides.len()).for_each(|case| timer.change(case, conclude));
    let mut summary = timer.runner.finish();
    let totals = BenchTotals {
        base: base.map(|base| Printable::of(&base.text)),
        threshold_percent: options.threshold_percent,
        score_threshold_percent: gates
            .contains(&Measure::Score)
            .then_some(options.score_threshold_percent),
        gates: gates.clone(),
        ..BenchTotals::default()
    };
    summary.set_bench(totals.of(&summary));
    Ok(summary)
}

/// Runs the candidate once, and the base too if that passes. This also warms both sides up.
struct FirstRuns<'a> {
    sides: &'a [Sides],
    has_base: bool,
    is_timed: bool,
}

impl Phase for FirstRuns<'_> {
    fn label(&self) -> &'static str {
        if self.is_timed { "checking answers" } else { "scoring" }
    }

    fn run(&self, index: usize, _: &Job, attempt: Attempter) -> Result<Option<Finished>> {
        let sides = &self.sides[index];
        let mut run = |side| -> Result<Option<Finished>> {
            if !self.is_timed {
                return attempt(sides.job(side));
            }
            let mut finished = attempt(&sides.timed_job(side))?;
            finished.as_mut().map(|finished| sides.usage(finished)).transpose()?;
            Ok(finished)
        };
        let Some(mut candidate) = run(Side::Candidate)? else { return Ok(None) };
        let base = if self.has_base && candidate.result.verdict.is_pass() {
            run(Side::Base)?
        } else {
            None
        };
        candidate
            .result
            .extras
            .store(Timing { base: base.map(|base| base_result(base.result)), ..Timing::default() });
        Ok(Some(candidate))
    }
}

fn base_result(
    JobResult { verdict, message, peak_memory_bytes, value, evidence, .. }: JobResult,
) -> BaseResult {
    // Nothing else shows what the base's `prepare` said.
    let said = evidence
        .filter(|_| verdict == Verdict::BuildFailed)
        .map(|evidence| evidence.output)
        .filter(|lines| !lines.is_empty());
    let message = message.map(|message| {
        said.map_or(message.clone(), |lines| {
            format!(
                "{message}: {}",
                Vec::from_iter(lines.iter().take(3).map(|line| line.trim())).join(" / ")
            )
            .into()
        })
    });
    BaseResult { verdict, message, cpu_ns: None, peak_memory_bytes, samples_ns: Vec::new(), value }
}

fn conclude(result: &mut JobResult, timing: &mut Timing) {
    if !result.verdict.is_pass() {
        // A wrong answer is never timed.
        (result.cpu_ns, result.wall_ns, timing.samples_ns) = (None, None, Vec::new());
    } else if timing.base.is_none() {
        let middle = median(timing.samples_ns.iter().map(|time| time.0)).map(Nanos);
        if USUAL_MEASURE == Measure::Cpu {
            result.cpu_ns = middle.or(result.cpu_ns);
        } else {
            (result.cpu_ns, result.wall_ns) = (None, middle.or(result.wall_ns));
        }
    }
}

/// Puts a case's findings in its result, and medians in place of the last run's figures.
fn record(result: &mut JobResult, timing: &mut Timing, series: Series, gates: &[Measure]) {
    let Some(base) = &mut timing.base else { return };
    (timing.samples_ns, base.samples_ns) =
        series.pairs.iter().map(|(new, base)| (sample_of(new), sample_of(base))).unzip();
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
    runner: Runner<'a>,
    sides: &'a [Sides],
    /// For each job, how often each side has passed.
    passes: Vec<[usize; 2]>,
    stage_began: Instant,
    interrupt: &'a Cancel,
    observer: &'a mut dyn Observer,
}

impl JobTimer<'_> {
    fn measure(
        &mut self,
        has_base: bool,
        counter: Option<&Counter>,
        options: &BenchSettings,
        pool: &WorkerPool,
    ) -> Result<()> {
        let is_right = |&case: &usize| {
            self.has_passed(case, Side::Candidate)
                && (!has_base || self.has_passed(case, Side::Base))
        };
        let passing = Vec::from_iter((0..self.sides.len()).filter(is_right));
        if !has_base {
            return self.time_alone(&passing);
        }
        let noise = sides::start_up_noise(&mut pool.executor(), self.interrupt)?;
        let series_of = |case: usize| match self.sides[case].clock {
            Clock::Process => Series::new(case, noise),
            Clock::Own => Series::new(case, Usage::default()),
        };
        let mut all = Vec::from_iter(passing.into_iter().map(series_of));
        if let Some(counter) = counter {
            self.begin("counting instructions", Some(all.len()));
            for series in &mut all {
                let sides = &self.sides[series.case];
                let finding = counter.compare(
                    sides,
                    options.threshold_percent,
                    &mut pool.executor(),
                    self.interrupt,
                )?;
                series.findings.insert(Measure::Instructions, finding);
                self.observer.advance(1);
            }
        }
        for series in method::compare(all, options, self)? {
            self.change(series.case, |result, timing| {
                record(result, timing, series, &options.gates)
            });
        }
        Ok(())
    }

    fn time_alone(&mut self, cases: &[usize]) -> Result<()> {
        let runs = RUNS_ALONE * cases.len();
        self.begin("timing", Some(runs));
        for &case in cases.iter().cycle().take(runs) {
            let usage = self.time(case, Side::Candidate)?;
            self.change(case, |_, timing| timing.samples_ns.extend(usage.as_ref().map(sample_of)));
        }
        Ok(())
    }

    /// Whether its latest run did.
    fn has_passed(&self, case: usize, side: Side) -> bool {
        let verdict = self.runner.result(case).and_then(|result| match side {
            Side::Candidate => Some(result.verdict),
            Side::Base => Some(result.timing()?.base.as_ref()?.verdict),
        });
        verdict.is_some_and(Verdict::is_pass)
    }

    /// It does nothing to a job that has not run.
    fn change(&mut self, case: usize, change: impl FnOnce(&mut JobResult, &mut Timing)) {
        let Some(result) = self.runner.result_mut(case) else { return };
        let mut timing = result.extras.take().unwrap_or_default();
        change(result, &mut timing);
        result.extras.store(timing);
    }
}

impl Stopwatch for JobTimer<'_> {
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Usage>> {
        if !self.has_passed(case, side) {
            return Ok(None);
        }
        self.interrupt.check()?;
        let mut finished = self.runner.run_again(case, &self.sides[case].timed_job(side))?;
        let usage = self.sides[case].usage(&mut finished)?;
        if side == Side::Candidate {
            self.runner.add_remarks(case, finished.remarks, self.observer);
        }
        let (mut latest, passes) = (finished.result, &mut self.passes[case][side as usize]);
        if latest.verdict.is_pass() {
            *passes += 1;
        } else {
            // A rerun will probably pass, and would otherwise seem to contradict this.
            let lead = format!("only in run {}, after {passes} passed: ", *passes + 1);
            latest.message = Some((lead + latest.message()).into());
        }
        self.change(case, |result, timing| match side {
            Side::Candidate if result.flaky && latest.verdict.is_pass() => {}
            Side::Candidate => *result = latest,
            Side::Base => timing.base = Some(base_result(latest)),
        });
        self.observer.advance(u64::from(side == Side::Candidate));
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
