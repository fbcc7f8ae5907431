//! A problem's solutions, each with the engine that it turned out to be, and the finding on each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::expectations::{SolutionResults, UnmetExpectation};
use crate::engine::{Engine, Resolver, UnusableCause};
use crate::model::Verdict;
use crate::model::summary::{ExpectationCheck, PackageReport, Summary};
use crate::run::{Job, RunPlan};
use crate::suite::{DeclaredSolution, ExpectedVerdicts, Package};
use crate::support::text::Printable;

pub struct Solutions {
    /// By the engine's name, as results have it.
    by_name: HashMap<Printable, FiledSolution>,
}

struct FiledSolution {
    declared: DeclaredSolution,
    engine: Arc<Engine>,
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
    /// A program that is declared twice is held to all that is said of it.
    pub fn in_plan(declared: Vec<DeclaredSolution>, plan: &RunPlan, resolver: Resolver) -> Self {
        let mut by_spelling: HashMap<String, DeclaredSolution> = HashMap::new();
        for solution in declared {
            let spelling = resolver.by_path(solution.engine.clone()).text;
            let add = |known: &mut DeclaredSolution| {
                known.expectations.extend(solution.expectations.clone())
            };
            by_spelling.entry(spelling).and_modify(add).or_insert(solution);
        }
        let mut by_name = HashMap::new();
        for engine in plan.jobs.iter().map(|job| &job.judge.engine) {
            if let Some(declared) = by_spelling.get(&engine.reference.text) {
                let filed = || FiledSolution { declared: declared.clone(), engine: engine.clone() };
                by_name.entry(Printable::of(&engine.name)).or_insert_with(filed);
            }
        }
        Self { by_name }
    }

    pub fn expectations_of(&self, job: &Job) -> &[ExpectedVerdicts] {
        let filed = self.by_name.get(&Printable::of(&job.judge.engine.name));
        filed.map_or(&[], |filed| &filed.declared.expectations)
    }

    /// Gives each of the summary's solutions its check, and the report its faults about them.
    pub fn check(
        &self,
        summary: &mut Summary,
        package: Option<&Package>,
        report: &mut PackageReport,
    ) {
        let accepts_partial_marks = package.is_some_and(|package| package.accepts_partial_marks);
        let mut findings = Vec::new();
        let mut has_accepted = false;
        for (solution, (_, results)) in summary.solutions.iter().zip(summary.results_by_engine()) {
            let filed = &self.by_name[&solution.engine];
            let results = SolutionResults {
                results: &results,
                groups: &summary.score_groups,
                accepts_partial_marks,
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
                if self.by_name.values().any(FiledSolution::must_pass) {
                    "no accepted solution could be run"
                } else {
                    "it has no accepted solution"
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
                Some(finding.into_check(&self.by_name[&solution.engine].declared, report));
        }
        // A solution's build log is wanted only where its failure was not foreseen.
        summary.failed_builds.retain(|build| {
            !self.by_name.contains_key(&build.engine) || with_surprises.contains(&build.engine)
        });
    }
}

impl FiledSolution {
    fn must_pass(&self) -> bool {
        self.declared.expectations.iter().any(ExpectedVerdicts::demands_a_pass)
    }

    fn finding(&self, own: &SolutionResults, was_interrupted: bool) -> SolutionFinding {
        let DeclaredSolution { expectations, label, .. } = &self.declared;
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
        } else if expectations.is_empty() {
            SolutionFinding::Skipped(format!("nothing says what to expect in `{label}`"))
        } else {
            own.shortfall(expectations).map_or(SolutionFinding::AsExpected, SolutionFinding::Unmet)
        }
    }
}

impl SolutionFinding {
    fn into_check(self, declared: &DeclaredSolution, report: &PackageReport) -> ExpectationCheck {
        let (as_expected, remark, counterexample) = match self {
            Self::AsExpected => (Some(true), None, None),
            Self::Unmet(UnmetExpectation { remark, case }) => (Some(false), Some(remark), case),
            Self::Skipped(why) => (None, Some(why), None),
            Self::Unjudged(why) => (None, Some(why.into()), None),
        };
        ExpectationCheck {
            package: report.path.clone(),
            expected: Printable::of(&declared.label),
            as_expected,
            remark: remark.map(Printable::from),
            counterexample,
        }
    }
}
