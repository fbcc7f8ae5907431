//! A problem's solutions, each with the engine that it turned out to be, and the finding on each.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::expectations::{Expectations, SolutionResults, UnmetExpectation};
use crate::engine::{Engine, EngineCache, UnusableCause};
use crate::model::Verdict;
use crate::model::summary::{ExpectationCheck, PackageReport, Summary};
use crate::run::{Job, RunPlan};
use crate::suite::{DeclaredSolution, ExpectedVerdicts};
use crate::support::error::Result;
use crate::support::paths::folder_of;
use crate::support::text::Printable;

pub struct Solutions {
    /// By the engine's name, as results have it.
    by_name: HashMap<Printable, SolutionUnderTest>,
}

struct SolutionUnderTest {
    /// What it is filed as, in a word or two.
    label: String,
    expectations: Expectations,
    engine: Arc<Engine>,
    /// A source that its command names, and that does not exist.
    absent_source: Option<String>,
}

enum SolutionFinding {
    AsExpected,
    Unmet(UnmetExpectation),
    /// It could not be checked, for a reason of its own.
    Skipped(String),
    /// It could not be checked, for a reason that is reported of the whole problem or run.
    Unjudged(&'static str),
}

impl Solutions {
    /// A program that is declared twice, however it is spelled, is held to all that is said of it.
    pub fn in_plan(
        declared: Vec<DeclaredSolution>,
        plan: &RunPlan,
        engines: &mut EngineCache,
    ) -> Result<Self> {
        let resolver = engines.resolver();
        let folders: BTreeSet<&Path> =
            plan.jobs_by_case().map(|jobs| folder_of(&jobs[0].case.input)).collect();
        let mut declarations: HashMap<String, Vec<&DeclaredSolution>> = HashMap::new();
        for solution in &declared {
            let engine = resolver.by_path(solution.engine.clone());
            // Only `auto` is another program in each folder.
            let folders = folders.iter().take(if engine.is_auto() { usize::MAX } else { 1 });
            let names = folders.map(|near| Ok(engines.resolve(&engine, near)?.name.clone()));
            for name in names.collect::<Result<HashSet<_>>>()? {
                declarations.entry(name).or_default().push(solution);
            }
        }
        let mut by_name = HashMap::new();
        for engine in plan.jobs.iter().map(|job| &job.judge.engine) {
            let Some(own) = declarations.remove(&engine.name) else { continue };
            let expectations = own.iter().flat_map(|solution| solution.expectations.clone());
            let solution = SolutionUnderTest {
                label: own[0].label.clone(),
                expectations: Expectations::new(expectations.collect()),
                engine: engine.clone(),
                absent_source: engine.source.absent_source(&resolver.settings.catalog),
            };
            by_name.insert(Printable::of(&engine.name), solution);
        }
        Ok(Self { by_name })
    }

    pub fn expectations_of(&self, job: &Job) -> &Expectations {
        &self.by_name[&Printable::of(&job.judge.engine.name)].expectations
    }

    /// Gives each of the summary's solutions its check, and the report its faults about them.
    pub fn check(&self, summary: &mut Summary, report: &mut PackageReport) {
        let mut findings = Vec::new();
        let mut has_accepted = false;
        for (solution, (_, results)) in summary.solutions.iter().zip(summary.results_by_engine()) {
            let filed = &self.by_name[&solution.engine];
            let results = SolutionResults {
                results: &results,
                groups: &summary.score_groups,
                grades: &solution.grades,
            };
            let finding = filed.finding(&results, summary.interrupted);
            let is_checked =
                matches!(finding, SolutionFinding::AsExpected | SolutionFinding::Unmet(_));
            has_accepted |= is_checked && (filed.must_pass() || results.has_passed_all());
            findings.push(finding);
        }
        let is_unjudged =
            findings.iter().any(|finding| matches!(finding, SolutionFinding::Unjudged(_)));
        if !has_accepted && !is_unjudged && !findings.is_empty() {
            report.faults.push(Printable::of(
                if self.by_name.values().any(SolutionUnderTest::must_pass) {
                    "no accepted solution could be run"
                } else {
                    "it has no accepted solution: none is filed as such, and none passes every case"
                },
            ));
        }
        let mut with_surprises = HashSet::new();
        for (solution, finding) in summary.solutions.iter_mut().zip(findings) {
            if let SolutionFinding::Skipped(why) = &finding {
                summary
                    .warnings
                    .push(format!("{} was not verified: {why}", solution.engine).into());
            } else if let SolutionFinding::Unmet(_) = finding {
                with_surprises.insert(solution.engine.clone());
            }
            solution.check =
                Some(finding.into_check(&self.by_name[&solution.engine].label, report));
        }
        // A solution's build log is wanted only where its failure was not foreseen.
        summary.failed_builds.retain(|build| {
            !self.by_name.contains_key(&build.engine) || with_surprises.contains(&build.engine)
        });
    }
}

impl SolutionUnderTest {
    fn must_pass(&self) -> bool {
        self.expectations.iter().any(ExpectedVerdicts::demands_a_pass)
    }

    fn finding(&self, own: &SolutionResults, was_interrupted: bool) -> SolutionFinding {
        let Self { expectations, label, .. } = self;
        let with_verdict = |verdict| own.results.iter().find(|result| result.verdict == verdict);
        if let Some(why) = self.engine.unusable() {
            return match why.cause {
                UnusableCause::NotFound => SolutionFinding::Unmet(UnmetExpectation {
                    remark: why.message.clone(),
                    case: None,
                }),
                _ => SolutionFinding::Skipped(why.message.clone()),
            };
        }
        // An interpreter that finds no script fails on every case, which may be just what is expected.
        if let Some(source) = &self.absent_source
            && own.results.iter().all(|result| result.verdict == Verdict::RuntimeError)
        {
            let remark = format!("{source} does not exist");
            return SolutionFinding::Unmet(UnmetExpectation { remark, case: None });
        }
        if let Some(not_started) =
            with_verdict(Verdict::BuildFailed).filter(|_| self.engine.can_run())
        {
            // The interpreter on its `#!` line is not installed.
            SolutionFinding::Skipped(not_started.message().into())
        } else if was_interrupted {
            SolutionFinding::Unjudged("the run was interrupted")
        } else if let Some(unmet) = own.forbidden_verdict(expectations) {
            SolutionFinding::Unmet(unmet)
        } else if with_verdict(Verdict::Missing).or(with_verdict(Verdict::Invalid)).is_some() {
            SolutionFinding::Unjudged("some of the cases could not be judged")
        } else if expectations.iter().next().is_none() {
            SolutionFinding::Skipped(format!("nothing says what to expect in `{label}`"))
        } else {
            own.shortfall(expectations).map_or(SolutionFinding::AsExpected, SolutionFinding::Unmet)
        }
    }
}

impl SolutionFinding {
    fn into_check(self, label: &str, report: &PackageReport) -> ExpectationCheck {
        let (as_expected, remark, counterexample) = match self {
            Self::AsExpected => (Some(true), None, None),
            Self::Unmet(UnmetExpectation { remark, case }) => (Some(false), Some(remark), case),
            Self::Skipped(why) => (None, Some(why), None),
            Self::Unjudged(why) => (None, Some(why.into()), None),
        };
        ExpectationCheck {
            package: report.path.clone(),
            expected: Printable::of(label),
            as_expected,
            remark: remark.map(Printable::from),
            counterexample,
        }
    }
}
