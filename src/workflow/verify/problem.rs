//! Verifying one problem, from its cases and solutions to its summary.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::data::DataChecks;
use super::solutions::Solutions;
use super::timed_runs::TimedRuns;
use crate::config::Settings;
use crate::engine::{EngineCache, Resolver};
use crate::model::Verdict;
use crate::model::summary::{PackageReport, Summary};
use crate::run::{FailureFiles, JobList, Observer, RunPlan, Runner, WorkerPool, build_in_parallel};
use crate::suite::{DeclaredSolution, Location, Package, SelectedCases};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::text::{Printable, path_text};
use crate::support::units::counted;

pub struct ProblemToVerify {
    /// Absent for the solutions of a config.
    package: Option<Arc<Package>>,
    selected: SelectedCases,
    solutions: Vec<DeclaredSolution>,
    report: PackageReport,
}

/// What the problems of one command share.
pub struct Verification<'a, 'e> {
    pub pool: &'a WorkerPool,
    pub failure_files: &'a FailureFiles<'a>,
    pub engines: &'a mut EngineCache<'e>,
    pub files_read: Vec<PathBuf>,
}

impl ProblemToVerify {
    pub fn of_package(package: Arc<Package>, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let solutions = package.solutions.clone()?;
        let selected = SelectedCases::of_package(package.clone(), settings, cancel)?;
        let report = selected.packages[0].1.clone();
        Ok(Self { package: Some(package), selected, solutions, report })
    }

    pub fn of_config(settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let mut selected = SelectedCases::find(settings, cancel)?;
        let solutions = DeclaredSolution::configured(settings, &mut selected.omissions, cancel)?;
        for (package, _) in &selected.packages {
            let cause =
                "is a package, whose own validators and solutions are verified only if it is named";
            selected
                .omissions
                .push(Location::file(settings.project.relative(&package.root)).unverified(cause));
        }
        let description = Printable::of(path_text(&settings.config_path()));
        let report =
            PackageReport { path: Printable::of("."), description, ..PackageReport::default() };
        Ok(Self { package: None, selected, solutions, report })
    }
}

impl Verification<'_, '_> {
    pub fn run(
        &mut self,
        problem: ProblemToVerify,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let began = Instant::now();
        let ProblemToVerify { package, selected, solutions, mut report } = problem;
        let package = package.as_deref();
        let Resolver { settings, cancel: interrupt, .. } = self.engines.resolver();
        let mut plan = self.plan(selected, &solutions, package, &mut report, observer)?;
        let (pool, engines) = (self.pool, &mut *self.engines);
        let checks =
            DataChecks { pool, engines, observer, report: &mut report, warnings: Vec::new() };
        let warnings = checks.run(&plan, package, &[])?;
        plan.preamble.warnings.extend(warnings);
        self.files_read.extend(plan.files_of_cases());
        let solutions = Solutions::in_plan(solutions, &plan, self.engines)?;
        let runner = Runner::new(&plan, self.pool, self.failure_files, settings, interrupt);
        let timed_runs = TimedRuns::new(&plan, &solutions, package, settings);
        let mut summary = timed_runs.run(runner, &mut report, observer)?;
        report.faults.extend(unjudged_cases(&summary, &report));
        solutions.check(&mut summary, &mut report);
        if summary.interrupted {
            // The cases that did not run might have shown otherwise.
            report.suggested_time_limit_ns = None;
        } else {
            report.idle_cases = idle_cases(&summary);
        }
        Ok(Summary { packages: vec![report], wall_ns: began.elapsed().into(), ..summary })
    }

    /// Builds every program, in parallel.
    fn plan(
        &mut self,
        selected: SelectedCases,
        solutions: &[DeclaredSolution],
        package: Option<&Package>,
        report: &mut PackageReport,
        observer: &mut dyn Observer,
    ) -> Result<RunPlan> {
        let named = Vec::from_iter(solutions.iter().map(|solution| solution.engine.clone()));
        let mut list = JobList::to_verify(selected, &named, self.engines)?;
        report.faults.extend(list.faults());
        if named.is_empty() {
            list.jobs.clear();
            report.faults.push(Printable::of("it has no solution to run, so none is accepted"));
        } else if list.jobs.is_empty() && report.faults.is_empty() {
            report.faults.push(Printable::of("it has no cases"));
        }
        let mut programs = list.programs(self.engines)?;
        let validators = package
            .iter()
            .flat_map(|own| own.input_validators.iter().chain(&own.answer_validators));
        for validator in validators {
            programs.push(self.engines.resolve(&validator.engine, Path::new(""))?);
        }
        build_in_parallel(programs, self.engines, self.pool, observer)?;
        RunPlan::prepare(list, self.engines)
    }
}

/// One fault for all the cases that lack an answer. An invalid input is one too, even if it is only
/// a built-in that refused it.
fn unjudged_cases(summary: &Summary, report: &PackageReport) -> Option<Printable> {
    let with_verdict =
        |verdict| summary.results.iter().filter(move |result| result.verdict == verdict);
    if let Some(first) = with_verdict(Verdict::Missing).next() {
        let cases: HashSet<_> = with_verdict(Verdict::Missing).map(|result| &result.id).collect();
        let count = counted(cases.len(), "case");
        return Some(format!("the answer is absent for {count}, first for {}", first.id).into());
    }
    let invalid = with_verdict(Verdict::Invalid).next().filter(|_| report.faults.is_empty())?;
    Some(format!("{} is invalid: {}", invalid.id, invalid.message()).into())
}

/// The cases that no wrong solution fails. A case that some solution skipped cannot be called idle,
/// and no case can if every solution is right.
fn idle_cases(summary: &Summary) -> Vec<String> {
    let is_caught = |verdict: Verdict| verdict.blames_engine() || verdict == Verdict::Skipped;
    let caught = summary.results.iter().filter(|result| is_caught(result.verdict));
    let useful: HashSet<_> = caught.map(|result| &result.id).collect();
    let mut seen = HashSet::new();
    let ids = summary.results.iter().map(|result| &result.id).filter(|id| seen.insert(*id));
    ids.filter(|id| !useful.is_empty() && !useful.contains(id)).cloned().collect()
}
