//! A problem's solutions, each with the engine that it turned out to be, and the finding on each.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::ExpectationCheck;
use super::expectations::Expectations;
use super::unmet::{SolutionResults, UnmetExpectation};
use crate::features::packages::{DeclaredSolution, ExpectedVerdicts, PackageReport};
use crate::features::scoring::{Score, ScoreGroup, subtasks_of};
use crate::model::summary::Summary;
use crate::model::{NoticeKind, Verdict};
use crate::program::{Program, ProgramCache, UnusableCause};
use crate::run::{Job, RunPlan};
use crate::support::error::Result;
use crate::support::paths::folder_of;
use crate::support::text::Printable;

const NEEDS_OTHER_CASES: &str = "the cases that were left out would decide";

pub struct Solutions {
    /// By the engine's name, as results have it.
    by_name: HashMap<Printable, SolutionUnderTest>,
}

struct SolutionUnderTest {
    /// What it is filed as, in a word or two.
    label: String,
    expectations: Expectations,
    impossibility: Option<String>,
    engine: Arc<Program>,
    /// A source that its command names, and that does not exist.
    absent_source: Option<String>,
}

enum SolutionFinding {
    AsExpected,
    /// There is at least one, and the first is the one to name.
    Unmet(Vec<UnmetExpectation>),
    /// It could not be checked, for a reason of its own.
    Skipped(String),
    /// It could not be checked, for a reason that is reported of the whole problem or run.
    Unjudged(&'static str),
    /// Nothing is wrong so far, but `--filter` left out cases that bear on what is expected.
    NeedsOtherCases,
}

impl Solutions {
    /// A program that is declared twice, however it is spelled, is held to all that is said of it.
    pub fn in_plan(
        declared: Vec<DeclaredSolution>,
        plan: &RunPlan,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        let resolver = cache.resolver();
        let folders: BTreeSet<&Path> =
            plan.jobs_by_case().map(|jobs| folder_of(&jobs[0].case.input)).collect();
        let mut declarations: HashMap<String, Vec<&DeclaredSolution>> = HashMap::new();
        for solution in &declared {
            let engine = resolver.by_path(solution.engine.clone());
            // Only `auto` is another program in each folder.
            let folders = folders.iter().take(if engine.is_auto() { usize::MAX } else { 1 });
            let names = folders.map(|near| Ok(cache.resolve(&engine, near)?.name.clone()));
            for name in names.collect::<Result<HashSet<_>>>()? {
                declarations.entry(name).or_default().push(solution);
            }
        }
        let mut by_name = HashMap::new();
        for engine in plan.jobs.iter().map(|job| &job.judge.engine) {
            let Some(filed) = declarations.remove(&engine.name) else { continue };
            let expectations = filed.iter().flat_map(|solution| solution.expectations.clone());
            let solution = SolutionUnderTest {
                label: filed[0].label.clone(),
                expectations: Expectations::new(expectations.collect()),
                impossibility: filed.iter().find_map(|solution| solution.impossibility.clone()),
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

    /// Gives each of the summary's solutions its check. `left_out` are the inputs of the cases that
    /// were not selected. Returns whether one of them is accepted, or may yet turn out to be.
    pub fn check(
        &self,
        summary: &mut Summary,
        left_out: &[PathBuf],
        report: &mut PackageReport,
    ) -> bool {
        let groups = summary.score_groups().to_vec();
        let subtasks = subtasks_of(&groups);
        let mut findings = Vec::new();
        let mut has_accepted = false;
        for (solution, (_, results)) in summary.solutions.iter().zip(summary.results_by_engine()) {
            let filed = &self.by_name[&solution.engine];
            let results = SolutionResults {
                results: &results,
                groups: &groups,
                grades: &solution.score().grades,
                subtasks: &subtasks,
                left_out,
            };
            let finding = filed.finding(&results, summary.interrupted);
            let is_checked =
                matches!(finding, SolutionFinding::AsExpected | SolutionFinding::Unmet(_));
            has_accepted |= is_checked && (filed.must_pass() || results.has_passed_all());
            findings.push(finding);
        }
        let is_unjudged = findings.iter().any(|finding| {
            matches!(finding, SolutionFinding::Unjudged(_) | SolutionFinding::NeedsOtherCases)
        });
        let may_have_accepted = has_accepted || is_unjudged || findings.is_empty();
        let mut with_surprises = HashSet::new();
        for (solution, finding) in summary.solutions.iter_mut().zip(findings) {
            if let SolutionFinding::Skipped(why) = &finding {
                let cause = format!("{} was not verified: {why}", solution.engine);
                if self.by_name[&solution.engine].must_pass() {
                    report.notices.push(NoticeKind::MISSING_TOOL.says(cause));
                } else {
                    summary.notices.push(NoticeKind::SKIPPED_SOLUTION.says(cause));
                }
            } else if let SolutionFinding::Unmet(unmet) = &finding {
                with_surprises.insert(solution.engine.clone());
                solution.change_score(|score| mark_subtasks(score, unmet, &groups));
            } else if let SolutionFinding::NeedsOtherCases = finding {
                report.add_note(format!(
                    "{} may or may not be as filed: {NEEDS_OTHER_CASES}",
                    solution.engine
                ));
            } else if let Some(lack) = solution.score().lack_of_points()
                && self.by_name[&solution.engine].must_have_full_marks()
            {
                let cause = format!("{} is filed as accepted, but {lack}", solution.engine);
                summary.notices.push(NoticeKind::WEAK_CHECK.says(cause));
            }
            solution
                .extras
                .store(finding.into_check(&self.by_name[&solution.engine].label, report));
        }
        // A solution's build log is wanted only where its failure was not foreseen.
        summary.failed_builds.retain(|build| {
            !self.by_name.contains_key(&build.engine) || with_surprises.contains(&build.engine)
        });
        may_have_accepted
    }
}

impl SolutionUnderTest {
    fn must_pass(&self) -> bool {
        self.expectations.all.iter().any(ExpectedVerdicts::demands_a_pass)
    }

    fn must_have_full_marks(&self) -> bool {
        self.must_pass() && self.expectations.all.iter().all(|expected| expected.score.is_none())
    }

    fn finding(&self, found: &SolutionResults, was_interrupted: bool) -> SolutionFinding {
        let Self { expectations, label, .. } = self;
        let with_verdict = |verdict| found.results.iter().find(|result| result.verdict == verdict);
        if let Some(why) = self.engine.unusable() {
            return match why.cause {
                UnusableCause::NotFound => SolutionFinding::unmet(&why.message),
                _ => SolutionFinding::Skipped(why.message.clone()),
            };
        }
        // An interpreter that finds no script fails on every case, which may be just what is expected.
        if let Some(source) = &self.absent_source
            && found.results.iter().all(|result| result.verdict == Verdict::RuntimeError)
        {
            return SolutionFinding::unmet(&format!("{source} does not exist"));
        }
        let has_unjudged_cases =
            with_verdict(Verdict::Missing).or(with_verdict(Verdict::Invalid)).is_some();
        let mut unmet = found.forbidden_verdicts(expectations);
        let shortfalls = found.shortfalls(expectations);
        if !has_unjudged_cases {
            unmet.extend(shortfalls.unmet);
        }
        if let Some(not_started) =
            with_verdict(Verdict::BuildFailed).filter(|_| self.engine.can_run())
        {
            // The interpreter on its `#!` line is not installed.
            SolutionFinding::Skipped(not_started.message().into())
        } else if was_interrupted {
            SolutionFinding::Unjudged("the run was interrupted")
        } else if !unmet.is_empty() {
            SolutionFinding::Unmet(unmet)
        } else if let Some(why) = &self.impossibility {
            SolutionFinding::unmet(why)
        } else if has_unjudged_cases {
            SolutionFinding::Unjudged("some of the cases could not be judged")
        } else if expectations.all.is_empty() {
            SolutionFinding::Skipped(format!("nothing says what to expect in `{label}`"))
        } else if shortfalls.has_unknown {
            SolutionFinding::NeedsOtherCases
        } else {
            SolutionFinding::AsExpected
        }
    }
}

/// Gives each cell of the solution's subtasks the first thing that is wrong there.
fn mark_subtasks(score: &mut Score, unmet: &[UnmetExpectation], groups: &[ScoreGroup]) {
    let mut remarks = HashMap::new();
    for UnmetExpectation { remark, subtasks, .. } in unmet.iter().rev() {
        remarks.extend(subtasks.iter().map(|&place| (place, remark)));
    }
    let places = (0..groups.len()).filter(|&place| groups[place].is_subtask);
    for (cell, place) in score.subtasks.iter_mut().zip(places) {
        cell.unmet = remarks.get(&place).map(Printable::of);
    }
}

impl SolutionFinding {
    fn unmet(remark: &str) -> Self {
        Self::Unmet(vec![UnmetExpectation { remark: remark.into(), ..UnmetExpectation::default() }])
    }

    fn into_check(self, label: &str, report: &PackageReport) -> ExpectationCheck {
        let (as_expected, remark, counterexample) = match self {
            Self::AsExpected => (Some(true), None, None),
            Self::Unmet(unmet) => {
                (Some(false), Some(unmet[0].remark.clone()), unmet[0].case.clone())
            }
            Self::Skipped(why) => (None, Some(why), None),
            Self::NeedsOtherCases => (None, Some(NEEDS_OTHER_CASES.into()), None),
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
