//! Running a problem's solutions in two phases. Those that must keep to the time limit go first,
//! since the limit may have to be derived from them.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use super::margins;
use super::pacing::{JobFacts, Pacing, Timeout};
use super::solutions::Solutions;
use crate::config::Settings;
use crate::features::packages::{ExpectedVerdicts, Margins, Package, PackageReport, TimingRole};
use crate::features::scoring::ScorePart;
use crate::model::summary::{JobResult, Summary};
use crate::model::{NoticeKind, Verdict};
use crate::run::{Attempter, Finished, Job, Observer, Phase, RunPlan, Runner};
use crate::support::error::Result;
use crate::support::locked;
use crate::support::units::Nanos;

/// The limit under which solutions are timed, where the real one is to be derived from them.
const GENEROUS_LIMIT: Nanos = Nanos(30_000_000_000);
const NOT_NEEDED: &str = "stopped early, since the solution is already known to be too slow";

pub struct TimedRuns<'a> {
    plan: &'a RunPlan,
    solutions: &'a Solutions,
    /// Absent outside a package, where no margin is asked for.
    margins: Option<Margins>,
    must_derive_limit: bool,
    timeouts: Mutex<Timeouts>,
}

/// Where solutions have been too slow so far. They are known by their names.
#[derive(Default)]
struct Timeouts {
    /// Those that have been far too slow on some case.
    proven_slow: HashSet<String>,
    /// For a solution and a score group, the position of its earliest case there to time out.
    first_in_group: HashMap<(String, usize), usize>,
}

struct PacedPhase<'a> {
    runs: &'a TimedRuns<'a>,
    /// In place of the rules' own.
    limit: Option<Nanos>,
    /// Absent if none has been timed, and then no case is cut short.
    slowest_accepted: Option<Nanos>,
}

/// Whether nothing but the solutions' own times can give the time limit.
pub fn must_derive_limit(package: Option<&Package>, settings: &Settings) -> bool {
    package.is_some_and(|package| package.options.time_limit.is_none())
        && !settings.rulebook.has_time_limit()
}

impl<'a> TimedRuns<'a> {
    pub fn new(
        plan: &'a RunPlan,
        solutions: &'a Solutions,
        package: Option<&Package>,
        settings: &Settings,
    ) -> Self {
        Self {
            plan,
            solutions,
            margins: package.map(|package| package.margins),
            must_derive_limit: must_derive_limit(package, settings),
            timeouts: Mutex::default(),
        }
    }

    /// Fills in the report's times too.
    pub fn run(
        &self,
        mut runner: Runner,
        report: &mut PackageReport,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let jobs = &self.plan.jobs;
        let (fast, others): (Vec<usize>, Vec<usize>) =
            (0..jobs.len()).partition(|&index| self.has_role(&jobs[index], TimingRole::Fast));
        let limit = self.must_derive_limit.then_some(GENEROUS_LIMIT);
        runner.run_phase(
            &fast,
            &PacedPhase { runs: self, limit, slowest_accepted: Some(Nanos(0)) },
            observer,
        )?;
        let stopped = self.timeouts().proven_slow.clone();
        let has_ended = |result: &&JobResult| {
            result.verdict != Verdict::TimeLimit || !stopped.contains(&*result.engine)
        };
        let slowest_accepted = runner.results().filter(has_ended).filter_map(JobResult::time).max();
        let limit_for =
            |slowest| margins::suggested_limit(slowest, self.margins.unwrap_or_default());
        let derived = slowest_accepted.map(limit_for).filter(|_| self.must_derive_limit);
        runner.run_phase(
            &others,
            &PacedPhase { runs: self, limit: derived, slowest_accepted },
            observer,
        )?;
        // A package's format says which solutions set its limit.
        let earns_a_score = |&&index: &&usize| {
            self.margins.is_none()
                && self
                    .solutions
                    .expectations_of(&jobs[index])
                    .covering(&jobs[index].case.input)
                    .any(|expected| expected.score.is_some())
        };
        let earning = others
            .iter()
            .filter(earns_a_score)
            .filter_map(|&index| runner.result(index))
            .filter(|result| result.verdict.is_pass());
        let slowest_accepted = slowest_accepted.max(earning.filter_map(JobResult::time).max());
        let mut summary = runner.finish();
        if let Some(limit) = derived {
            summary.results.iter_mut().for_each(|result| note_derived_limit(result, limit));
        }
        if self.must_derive_limit && fast.is_empty() && !others.is_empty() {
            let why = "no solution sets the time limit, and the package has none of its own";
            summary.notices.push(NoticeKind::WEAK_CHECK.says(format!("{}: {why}", report.path)));
        }
        report.slowest_accepted_ns = slowest_accepted;
        report.suggested_time_limit_ns = slowest_accepted.map(limit_for);
        if let Some(name) = stopped.iter().min() {
            report.suggested_time_limit_ns = None;
            report.split.iter_mut().for_each(|split| split.has_untimed_solution = true);
            report.add_note(format!("no time limit is suggested, since {name} had to be stopped"));
        }
        report.time_limit_ns = derived.or(jobs.iter().map(|job| job.judge.rules.limits.time).max());
        self.review_margins(&mut summary, report);
        Ok(summary)
    }

    fn review_margins(&self, summary: &mut Summary, report: &mut PackageReport) {
        let Some(limit) = report.time_limit_ns else { return };
        let slow = self
            .plan
            .jobs
            .iter()
            .zip(&summary.results)
            .filter(|(job, _)| self.has_role(job, TimingRole::Slow));
        let slow_times = margins::longest_times(
            slow.map(|(_, result)| result),
            limit,
            self.margins.unwrap_or_default(),
        );
        report.fastest_slow_ns = slow_times.values().min().copied();
        if let Some(margins) = self.margins {
            summary.notices.extend(margins::warnings(report, &slow_times, limit, margins));
        }
    }

    fn has_role(&self, job: &Job, role: TimingRole) -> bool {
        let mut covering = self.solutions.expectations_of(job).covering(&job.case.input);
        covering.any(|expected| expected.timing_role() == role)
    }

    fn facts_of(&self, job: &Job) -> JobFacts {
        let name = &job.judge.engine.name;
        let timeouts = self.timeouts();
        let is_past_a_break = job.case.score_part().is_some_and(|share| {
            let first = timeouts.first_in_group.get(&(name.clone(), share.group));
            self.plan.preamble.score_groups()[share.group].stops_at_failure
                && first.is_some_and(|&position| position < share.position)
        });
        let is_settled_by_a_timeout = |expected: &ExpectedVerdicts| {
            let is_graded = expected.score.is_some() || !expected.grade.is_empty();
            let has_its_verdicts = match expected.cases {
                None => {
                    expected.required.is_empty() || expected.required.contains(&Verdict::TimeLimit)
                }
                Some(_) => expected.required.is_empty() && expected.permitted.is_none(),
            };
            has_its_verdicts && expected.message.is_none() && (is_past_a_break || !is_graded)
        };
        let mut covering = self.solutions.expectations_of(job).covering(&job.case.input);
        let bears_on_the_score = job.case.score_part().is_some() && !is_past_a_break;
        JobFacts {
            must_be_slow: self.has_role(job, TimingRole::Slow),
            runs_on: !self.must_derive_limit && self.has_role(job, TimingRole::Fast),
            is_proven_slow: timeouts.proven_slow.contains(name),
            needs_true_verdict: bears_on_the_score || !covering.all(is_settled_by_a_timeout),
        }
    }

    fn timeouts(&self) -> MutexGuard<'_, Timeouts> {
        locked(&self.timeouts)
    }
}

impl Timeouts {
    fn note(&mut self, job: &Job, timeout: Timeout) {
        let name = &job.judge.engine.name;
        if timeout == Timeout::ProvesSlow {
            self.proven_slow.insert(name.clone());
        }
        if let Some(ScorePart { group, position, .. }) = job.case.score_part() {
            let first = self.first_in_group.entry((name.clone(), group)).or_insert(position);
            *first = position.min(*first);
        }
    }
}

impl Phase for PacedPhase<'_> {
    fn run(&self, _: usize, job: &Job, attempt: Attempter) -> Result<Option<Finished>> {
        let mut limits = job.judge.rules.limits;
        let facts = self.runs.facts_of(job);
        let pacing = Pacing {
            limit: self.limit.unwrap_or(limits.time),
            margin: self.runs.margins.unwrap_or_default().above,
            slowest_accepted: self.slowest_accepted.unwrap_or(limits.time),
        };
        limits.time = pacing.limit;
        limits.stop_at = Some(pacing.stop_at(facts));
        let Some(finished) = attempt(&job.with_limits(limits))? else { return Ok(None) };
        if finished.result.verdict == Verdict::TimeLimit {
            match pacing.timeout(facts, finished.result.time().unwrap_or_default()) {
                Timeout::CutShort => return Ok(Some(finished.skipped(job, NOT_NEEDED))),
                timeout => self.runs.timeouts().note(job, timeout),
            }
        }
        self.runs.solutions.expectations_of(job).listen(&job.case.input, &finished.said);
        Ok(Some(finished))
    }

    fn is_expected(&self, job: &Job, verdict: Verdict) -> bool {
        let mut covering = self.runs.solutions.expectations_of(job).covering(&job.case.input);
        covering.all(|expected| expected.permits(verdict))
    }
}

/// The package does not hold this limit, so a rerun must be given it.
fn note_derived_limit(result: &mut JobResult, limit: Nanos) {
    result.time_limit_ns = Some(limit);
    result.extend_rerun(&format!(" --time-limit {}", limit.duration().as_secs_f64()));
}
