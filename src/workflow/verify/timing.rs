//! Running the solutions, each as far as its filing needs, and what their times say of the limit.
//!
//! The solutions that must keep to the limit go first, since it may have to be derived from them.
//! One that must break it runs up to the package's margin. Once it has gone that far on one case,
//! its other cases get only a short time, enough to show a wrong answer or a crash.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Verification;
use crate::config::Limits;
use crate::engine::{EngineCache, Executor};
use crate::judge::Outcome;
use crate::model::Verdict;
use crate::model::summary::{JobResult, PackageReport};
use crate::run::{self, Job, Observer, Order, RunPlan};
use crate::suite::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths;
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// The limit under which solutions are timed, where the real one is to be derived from them.
const GENEROUS_LIMIT: Nanos = Nanos(30_000_000_000);
/// The least time that a slow solution gets for a case, as a share of the limit.
const SHORT_SHARE: f64 = 0.1;
const NOT_NEEDED: &str = "stopped early, since the solution is already known to be too slow";

/// A filed solution, and what has been learned of it so far.
pub struct Trial {
    pub filing: DeclaredSolution,
    /// Why it cannot be run here, if it cannot.
    pub why_skipped: Option<String>,
    /// The folder that its demands' patterns start from, as a path from the project's root.
    data_folder: PathBuf,
    is_proven_slow: AtomicBool,
}

/// By the engine's name.
pub type Trials = BTreeMap<Printable, Trial>;

impl Trial {
    pub fn of_each(
        filings: Vec<DeclaredSolution>,
        plan: &RunPlan,
        verification: &Verification,
        engines: &EngineCache,
    ) -> Trials {
        let settings = verification.settings;
        let built: HashMap<_, _> =
            plan.jobs.iter().map(|job| (&job.judge.engine.name, &job.judge.engine)).collect();
        let data_folder = verification
            .package
            .map(|package| paths::path_between(settings.project.root(), &package.data_folder()));
        let trial = |filing: DeclaredSolution| {
            let name = engines.resolver().by_path(filing.engine.clone()).text;
            let why_skipped = built
                .get(&name)
                .and_then(|engine| engine.unusable())
                .map(|why| why.message.clone());
            let data_folder = data_folder.clone().unwrap_or_default();
            (
                Printable::of(name),
                Self { filing, why_skipped, data_folder, is_proven_slow: AtomicBool::new(false) },
            )
        };
        filings.into_iter().map(trial).collect()
    }

    pub fn covers(&self, demand: &ExpectedVerdicts, case: &str) -> bool {
        let name = Path::new(case).strip_prefix(&self.data_folder).unwrap_or(case.as_ref());
        demand.cases.as_ref().is_none_or(|(_, cases)| cases.is_match(name.with_extension("")))
    }

    fn has_role(&self, role: TimingRole, case: &str) -> bool {
        self.filing
            .expectations
            .iter()
            .any(|demand| demand.timing_role() == role && self.covers(demand, case))
    }

    /// Whether one case that is too slow settles all that is asked about its time.
    fn is_settled_by_one_case(&self) -> bool {
        let is_general = |demand: &ExpectedVerdicts| {
            demand.cases.is_none() && demand.score.is_none() && demand.message.is_none()
        };
        self.filing.expectations.iter().all(|demand| {
            is_general(demand)
                && (demand.required.is_empty() || demand.required.contains(&Verdict::TimeLimit))
        })
    }
}

/// The results are in the plan's order.
pub fn run_all(
    plan: &mut RunPlan,
    trials: &Trials,
    verification: &Verification,
    report: &mut PackageReport,
    observer: &mut dyn Observer,
) -> Result<Vec<JobResult>> {
    let Verification { settings, pool, interrupt, package } = verification;
    let margins = verification.margins();
    let trial_of = |job: &Job| trials.get(&Printable::of(&job.judge.engine.name));
    let is_fast = |job: &Job| {
        trial_of(job).is_some_and(|trial| trial.has_role(TimingRole::Fast, &job.case.id()))
    };
    let must_derive = package.is_some_and(|package| package.options.time_limit.is_none())
        && !settings.rulebook.has_time_limit();
    let mut run_part = |wants_fast: bool, pace: Pace| {
        let jobs = plan.jobs.iter().filter(|job| is_fast(job) == wants_fast).cloned().collect();
        let part = RunPlan {
            jobs,
            preamble: crate::model::summary::Summary {
                kind: plan.preamble.kind,
                ..Default::default()
            },
        };
        let judge = |job: &Job, executor: &mut Executor, cancel: &Cancel| {
            pace.judge(job, trial_of(job), executor, cancel)
        };
        run::run_with(judge, &part, pool, Order::Natural, settings, interrupt, observer)
    };
    let fast = run_part(
        true,
        Pace {
            limit: must_derive.then_some(GENEROUS_LIMIT),
            margin: margins.above,
            slowest_accepted: None,
        },
    )?;
    let in_time = fast.results.iter().filter(|result| result.verdict != Verdict::TimeLimit);
    report.slowest_accepted_ns = in_time.filter_map(|result| result.cpu_ns).max();
    report.suggested_time_limit_ns = report.slowest_accepted_ns.map(|slowest| {
        Nanos(times(slowest, margins.below).0.max(1).next_multiple_of(margins.resolution.0))
    });
    let derived = report.suggested_time_limit_ns.filter(|_| must_derive);
    let rest = run_part(
        false,
        Pace {
            limit: derived,
            margin: margins.above,
            slowest_accepted: report.slowest_accepted_ns,
        },
    )?;
    report.time_limit_ns =
        derived.or(plan.jobs.iter().map(|job| job.judge.rules.limits.time).max());
    let mut parts = [rest.results.into_iter(), fast.results.into_iter()];
    let mut results =
        Vec::from_iter(plan.jobs.iter().filter_map(|job| parts[usize::from(is_fast(job))].next()));
    if let Some(limit) = derived {
        results.iter_mut().for_each(|result| note_derived_limit(result, limit));
    }
    plan.preamble.warnings.extend(fast.warnings.into_iter().chain(rest.warnings));
    plan.preamble.warnings.extend(review_margins(&results, trials, verification, report));
    Ok(results)
}

/// How long the jobs of one part may run.
struct Pace {
    /// In place of the rules' own.
    limit: Option<Nanos>,
    margin: f64,
    slowest_accepted: Option<Nanos>,
}

impl Pace {
    fn judge(
        &self,
        job: &Job,
        trial: Option<&Trial>,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let mut limits: Limits = job.judge.rules.limits;
        limits.time = self.limit.unwrap_or(limits.time);
        let Some(trial) = trial else {
            return job.judge.with_limits(limits).judge_case(executor, &job.case, cancel);
        };
        let is_slow = trial.has_role(TimingRole::Slow, &job.case.id());
        let is_proven = trial.is_proven_slow.load(Relaxed);
        // A score needs every case's true verdict.
        let is_cut_short = is_proven && trial.is_settled_by_one_case() && job.case.share.is_none();
        let short = times(limits.time, SHORT_SHARE)
            .max(times(self.slowest_accepted.unwrap_or_default(), 2.0));
        let full_margin = times(limits.time, self.margin);
        limits.stop_at = Some(match (is_cut_short, is_slow && !is_proven) {
            (true, _) => short.min(limits.time),
            (false, true) => full_margin,
            (false, false) => limits.time,
        });
        let outcome = job.judge.with_limits(limits).judge_case(executor, &job.case, cancel)?;
        if outcome.ruling.verdict != Verdict::TimeLimit {
            return Ok(outcome);
        }
        let cpu = outcome.usage.unwrap_or_default().cpu;
        if is_cut_short && cpu < limits.time {
            return Ok(Verdict::Skipped.because(NOT_NEEDED).into());
        }
        if !is_slow || cpu >= full_margin || cpu < limits.time {
            trial.is_proven_slow.store(true, Relaxed);
        }
        Ok(outcome)
    }
}

fn times(time: Nanos, factor: f64) -> Nanos {
    Nanos((time.0 as f64 * factor) as u64)
}

/// The package does not hold this limit, so a rerun must be given it.
fn note_derived_limit(result: &mut JobResult, limit: Nanos) {
    result.time_limit_ns = Some(limit);
    result.rerun = result
        .rerun
        .take()
        .map(|command| format!("{command} --time-limit {}", limit.duration().as_secs_f64()).into());
}

/// Records how slow the slow solutions are, and warns of each margin that is too narrow.
fn review_margins(
    results: &[JobResult],
    trials: &Trials,
    verification: &Verification,
    report: &mut PackageReport,
) -> Vec<Printable> {
    let margins = verification.margins();
    let Some(limit) = report.time_limit_ns else { return Vec::new() };
    let mut longest: BTreeMap<&Printable, Nanos> = BTreeMap::new();
    for result in results {
        if trials
            .get(&result.engine)
            .is_some_and(|trial| trial.has_role(TimingRole::Slow, &result.id))
        {
            // One that sleeps or blocks is stopped by the clock, with little CPU time.
            let is_idle = result.verdict == Verdict::TimeLimit && result.cpu_ns < Some(limit);
            let Some(time) = (if is_idle {
                result.wall_ns.map(|wall| wall.max(times(limit, margins.above)))
            } else {
                result.cpu_ns
            }) else {
                continue;
            };
            longest
                .entry(&result.engine)
                .and_modify(|most| *most = time.max(*most))
                .or_insert(time);
        }
    }
    report.fastest_slow_ns = longest.values().min().copied();
    let mut warnings = Vec::new();
    if verification.package.is_none() {
        return warnings;
    }
    if let Some(slowest) =
        report.slowest_accepted_ns.filter(|&slowest| times(slowest, margins.below) > limit)
    {
        warnings.push(format!("{}: a solution that must pass takes {slowest}, and the limit of {limit} is not {} times that", report.path, margins.below).into());
    }
    for (engine, time) in
        longest.into_iter().filter(|&(_, time)| limit < time && time < times(limit, margins.above))
    {
        warnings.push(
            format!(
                "{engine} takes {time}, which is not {} times the limit of {limit}",
                margins.above
            )
            .into(),
        );
    }
    warnings
}
