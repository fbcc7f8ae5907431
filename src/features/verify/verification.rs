//! Verifying one problem, from its cases and solutions to its summary.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::check::VERIFY;
use super::data::DataChecks;
use super::merging::idle_cases;
use super::problem::ProblemToVerify;
use super::solutions::Solutions;
use super::timed_runs::{TimedRuns, must_derive_limit};
use crate::cases::SelectedCases;
use crate::features::packages::{DeclaredSolution, Package, PackageReport};
use crate::model::summary::{JobResult, Summary};
use crate::model::{Location, Notice, NoticeKind, Verdict};
use crate::program::{ProgramCache, Resolver};
use crate::run::{
    FailureFiles, JobList, Observer, Reuse, RunPlan, Runner, WorkerPool, build_in_parallel,
};
use crate::support::error::Result;
use crate::support::text::Printable;
use crate::support::units::counted;

/// What the last lines of a crash hold, in Python, Java and Rust.
const CRASH_SIGNS: [&str; 3] = ["File \"", "Exception in thread", "panicked at"];

/// What the problems of one command share.
pub struct Verification<'a, 'e> {
    pub pool: &'a WorkerPool,
    pub failure_files: &'a FailureFiles<'a>,
    pub reuse: Option<&'a Arc<Reuse>>,
    pub cache: &'a mut ProgramCache<'e>,
    pub files_read: Vec<PathBuf>,
}

impl Verification<'_, '_> {
    pub fn run(
        &mut self,
        problem: ProblemToVerify,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let began = Instant::now();
        let ProblemToVerify { package, selected, solutions, only_timed, scope, mut report } =
            problem;
        let package = package.as_deref();
        let Resolver { settings, cancel: interrupt, .. } = self.cache.resolver();
        let left_out = selected.left_out.clone();
        let to_run = [&solutions[..], &only_timed].concat();
        let mut plan = self.plan(selected, &to_run, &mut report, observer)?;
        if scope.checks_data {
            let warnings = self.check_data(&plan, package, &left_out, &mut report, observer)?;
            plan.preamble.notices.extend(warnings);
            let reused = self.reuse.map_or(0, |reuse| reuse.take_count_of_checks());
            let note = || Notice::note(format!("reused {} of the data", counted(reused, "check")));
            report.notices.extend((reused > 0).then(note));
        }
        self.files_read.extend(plan.files_of_cases());
        let solutions = Solutions::in_plan(to_run, &plan, self.cache)?;
        let runner = Runner::new(&plan, self.pool, self.failure_files, settings, interrupt);
        let runner = runner.reusing(self.reuse.map(Arc::as_ref));
        let mut summary = TimedRuns::new(&plan, &solutions, package, settings)
            .run(runner, &mut report, observer)?;
        leave_out(&only_timed, &mut summary);
        report.notices.extend(unjudged_cases(&summary, &report));
        summary.notices.extend(checker_crash(&summary));
        let may_have_accepted = solutions.check(&mut summary, &left_out, &mut report);
        let lack_of_accepted = scope.lack_of_accepted.filter(|_| !may_have_accepted);
        match &mut report.split {
            Some(split) => split.lack_of_accepted = lack_of_accepted.map(Printable::of),
            None => lack_of_accepted.into_iter().for_each(|lack| report.add_fault(lack)),
        }
        summary.partial |= !scope.has_every_solution;
        if summary.interrupted || summary.partial {
            // The jobs that did not run might have shown otherwise.
            report.suggested_time_limit_ns = None;
        } else if report.split.is_none() {
            report.idle_cases = idle_cases(summary.results.iter());
        }
        if let Some(limit) =
            report.time_limit_ns.filter(|_| summary.partial && must_derive_limit(package, settings))
        {
            let source = if left_out.is_empty() {
                "its other solutions too"
            } else {
                "only the selected cases"
            };
            report.add_note(format!("the time limit of {limit} was derived from {source}"));
        }
        summary.set_packages(vec![report]);
        Ok(Summary { wall_ns: began.elapsed().into(), ..summary })
    }

    /// Returns the warnings.
    fn check_data(
        &mut self,
        plan: &RunPlan,
        package: Option<&Package>,
        left_out: &[PathBuf],
        report: &mut PackageReport,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Notice>> {
        let (pool, cache) = (self.pool, &mut *self.cache);
        DataChecks { pool, reuse: self.reuse, cache, observer, report, warnings: Vec::new() }
            .run(plan, package, left_out)
    }

    /// Builds the solutions and the checker, in parallel.
    fn plan(
        &mut self,
        selected: SelectedCases,
        solutions: &[DeclaredSolution],
        report: &mut PackageReport,
        observer: &mut dyn Observer,
    ) -> Result<RunPlan> {
        let named = Vec::from_iter(solutions.iter().map(|solution| solution.engine.clone()));
        let mut list = JobList::of_kind(VERIFY, selected, |_| named.clone(), self.cache)?;
        list.notices = list.notices.into_iter().map(Notice::for_the_jury).collect();
        report.notices.extend(list.notices.extract_if(.., |notice| notice.is_fault()));
        if named.is_empty() {
            list.jobs.clear();
            report.add_fault("it has no solution to run, so none is accepted");
        } else if list.jobs.is_empty() && report.faults().next().is_none() {
            report.add_fault("it has no cases");
        }
        build_in_parallel(list.programs(self.cache)?, self.cache, self.pool, observer)?;
        RunPlan::prepare(list, self.cache)
    }
}

/// One fault for all the cases that lack an answer. An invalid input is one too, even if it is only
/// a built-in that refused it.
fn unjudged_cases(summary: &Summary, report: &PackageReport) -> Option<Notice> {
    let with_verdict =
        |verdict| summary.results.iter().filter(move |result| result.verdict == verdict);
    if let Some(first) = with_verdict(Verdict::Missing).next() {
        let cases: HashSet<_> = with_verdict(Verdict::Missing).map(|result| &result.id).collect();
        let count = counted(cases.len(), "case");
        return Some(
            Location::Run
                .absent(format!("the answer is absent for {count}, first for {}", first.id)),
        );
    }
    let invalid =
        with_verdict(Verdict::Invalid).next().filter(|_| report.faults().next().is_none())?;
    Some(NoticeKind::BAD_DATA.says(format!("{} is invalid: {}", invalid.id, invalid.message())))
}

/// An exception ends a checker with the code of a rejection, so a solution may seem to fail just as it is filed.
fn checker_crash(summary: &Summary) -> Option<Notice> {
    let is_a_crash = |result: &&JobResult| {
        let said = result.message();
        said.starts_with("the checker rejected")
            && CRASH_SIGNS.iter().any(|sign| said.contains(sign))
            && !said.contains("AssertionError")
    };
    let result = summary.results.iter().find(is_a_crash)?;
    let last_words = result.message().rsplit(" / ").next()?;
    Some(NoticeKind::WEAK_CHECK.says(format!(
        "the checker crashed on the output of {} for {}: {last_words}",
        result.engine, result.id
    )))
}

/// Takes these solutions out of the summary.
fn leave_out(solutions: &[DeclaredSolution], summary: &mut Summary) {
    let names: HashSet<_> =
        solutions.iter().map(|solution| Printable::of(&solution.engine.text)).collect();
    summary.solutions.retain(|solution| !names.contains(&solution.engine));
    summary.results.retain(|result| !names.contains(&result.engine));
}
