//! Checking a problem as a whole: its inputs, its validators, its solutions and its time limit.

mod conduct;
mod inputs;
mod probes;
mod timing;

use std::collections::HashSet;
use std::time::Instant;

use inputs::InputCheck;
use timing::Trial;

use crate::config::Settings;
use crate::engine::EngineCache;
use crate::model::Verdict;
use crate::model::summary::{PackageReport, RunKind, Summary};
use crate::run::{JobList, Observer, RunPlan, WorkerPool, build_in_parallel};
use crate::suite::{DeclaredSolution, Margins, Package, SelectedCases};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::text::{Printable, path_text};

/// What every step of one problem's verification uses.
pub struct Verification<'a> {
    pub settings: &'a Settings,
    pub pool: &'a WorkerPool,
    pub interrupt: &'a Cancel,
    /// Absent for the solutions of a config.
    pub package: Option<&'a Package>,
}

impl Verification<'_> {
    /// A problem that has no cases, or cannot be read, is reported and stops no other.
    pub fn run(&self, engines: &mut EngineCache, observer: &mut dyn Observer) -> Result<Summary> {
        let mut report = self.report();
        match self.try_run(engines, observer) {
            Err(Error::NoCases(why)) if self.package.is_some() => report.faults.push(why.into()),
            Err(Error::Failed(why)) if self.package.is_some() => {
                report.error = Some(self.settings.project.shorten(&why).into())
            }
            outcome => return outcome,
        }
        Ok(without_results(report))
    }

    fn report(&self) -> PackageReport {
        let of_config = || {
            let file = self
                .settings
                .catalog
                .file
                .as_ref()
                .map(|file| path_text(&self.settings.project.relative(file)));
            PackageReport {
                path: Printable::of("."),
                description: Printable::of(file.unwrap_or_default()),
                ..PackageReport::default()
            }
        };
        self.package.map_or_else(of_config, |package| package.report(&self.settings.project))
    }

    fn margins(&self) -> Margins {
        self.package.map(|package| package.margins).unwrap_or_default()
    }

    fn try_run(&self, engines: &mut EngineCache, observer: &mut dyn Observer) -> Result<Summary> {
        let began = Instant::now();
        let settings = self.settings;
        let filings = match self.package {
            Some(package) => package.solutions(&settings.project)?,
            None => DeclaredSolution::configured(settings)?,
        };
        let mut selected = SelectedCases::find(settings)?;
        let input_check = InputCheck::take_from(&mut selected, self);
        let solutions = Vec::from_iter(filings.iter().map(|filing| filing.engine.clone()));
        let mut list = JobList::to_verify(selected, &solutions, engines)?;
        let mut report = self.report();
        if filings.is_empty() {
            list.jobs.clear();
            report.faults.push(Printable::of("it has no solution to run"));
        }
        let programs = [list.programs(engines)?, input_check.programs(engines)?].concat();
        build_in_parallel(programs, engines, self.pool, observer)?;
        input_check.run(engines, &mut report, &mut list.warnings, observer)?;
        probes::check_outputs(self, engines, &mut report)?;
        let mut plan = RunPlan::prepare(list, engines)?;
        let trials = Trial::of_each(filings, &plan, self, engines);
        let results = timing::run_all(&mut plan, &trials, self, &mut report, observer)?;
        let mut summary = plan.summary(results, began, self.interrupt);
        conduct::judge_all(&mut summary, &trials, self, &report.path);
        report.idle_cases = idle_cases(&summary);
        summary.packages = vec![report];
        Ok(summary)
    }
}

pub fn without_results(report: PackageReport) -> Summary {
    Summary { kind: RunKind::Verify, packages: vec![report], ..Summary::of(Vec::new()) }
}

/// One summary for a whole contest. Each solution's score has been worked out already.
pub fn join(parts: Vec<Summary>) -> Summary {
    let mut whole = Summary { kind: RunKind::Verify, ..Summary::of(Vec::new()) };
    for part in parts {
        whole.wall_ns.0 += part.wall_ns.0;
        whole.interrupted |= part.interrupted;
        whole.folder = whole.folder.or(part.folder);
        whole.warnings.extend(part.warnings);
        whole.failed_builds.extend(part.failed_builds);
        whole.solutions.extend(part.solutions);
        whole.packages.extend(part.packages);
        whole.results.extend(part.results);
    }
    whole.results.iter_mut().for_each(|result| result.share = None);
    let Summary { totals, results, .. } = Summary::of(whole.results);
    Summary { totals, results, ..whole }
}

/// With no wrong solution there is nothing to say. Nor is there of a case that one was spared.
fn idle_cases(summary: &Summary) -> Vec<String> {
    let is_caught = |verdict: Verdict| verdict.blames_engine() || verdict == Verdict::Skipped;
    let useful: HashSet<_> = summary
        .results
        .iter()
        .filter(|result| is_caught(result.verdict))
        .map(|result| &result.id)
        .collect();
    let mut seen = HashSet::new();
    let ids = summary.results.iter().map(|result| &result.id).filter(|id| seen.insert(*id));
    ids.filter(|id| !useful.is_empty() && !useful.contains(id)).cloned().collect()
}
