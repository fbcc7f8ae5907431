//! The exit code, which follows from the verdicts and the notices alone.

use super::{Change, JobResult, Summary};
use crate::model::{Location, Notice, NoticeKind, Verdict};

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Passed = 0,
    /// A case did not pass, there is a fault, or a search found a disagreement.
    Failed = 1,
    /// The tool could not do what was asked.
    Broken = 2,
    Slower = 3,
    NoCases = 4,
    Interrupted = 130,
}

impl Status {
    /// That of a command to which nothing else has happened.
    pub fn after<'a>(notices: impl IntoIterator<Item = &'a Notice>, is_strict: bool) -> Self {
        let failing = Vec::from_iter(notices.into_iter().filter(|own| fails(own, is_strict)));
        if failing.iter().any(|notice| notice.kind == NoticeKind::ERROR) {
            Self::Broken
        } else if failing.is_empty() {
            Self::Passed
        } else {
            Self::Failed
        }
    }
}

fn fails(notice: &Notice, is_strict: bool) -> bool {
    notice.is_fault() || is_strict && notice.is_warning()
}

impl Summary {
    pub fn status(&self) -> Status {
        let by_notices = Status::after(&self.failing_notices(), self.strict);
        let has_failed_case = !self.kind.has_expectations()
            && self.totals.passed + self.totals.known < self.totals.cases;
        let suite_change = self.comparison().and_then(|bench| bench.change);
        let mut changes = self.results.iter().map(JobResult::change).chain([suite_change]);
        if self.interrupted {
            Status::Interrupted
        } else if by_notices == Status::Broken
            || self.failures().any(|result| result.verdict == Verdict::JudgeError)
        {
            Status::Broken
        } else if by_notices == Status::Failed || has_failed_case {
            Status::Failed
        } else if self.results.is_empty() {
            // One shard of a small suite may be empty; the merge still counts the cases.
            if self.shard.is_some() { Status::Passed } else { Status::NoCases }
        } else if changes.any(|change| change == Some(Change::Slower)) {
            Status::Slower
        } else {
            Status::Passed
        }
    }

    /// The faults, and under `--strict` the warnings.
    pub fn failing_notices(&self) -> Vec<Notice> {
        let warnings = self.warnings().filter(|_| self.strict).cloned();
        self.faults().into_iter().chain(warnings).collect()
    }

    /// Those of the packages, of the solutions and of the run.
    pub fn faults(&self) -> Vec<Notice> {
        let of_packages = self.packages.iter().flat_map(|package| package.faults()).cloned();
        let of_solutions = self.solutions.iter().filter_map(|solution| {
            let place = Location::Setting((*solution.engine).into(), None);
            Some(place.notice(NoticeKind::NOT_AS_FILED, solution.unmet_expectation()?))
        });
        of_packages.chain(of_solutions).chain(self.faults_of_the_run()).collect()
    }

    /// Some follow from the scores or the benchmark. They are not stored, since a merge of shards
    /// works those out again.
    pub fn faults_of_the_run(&self) -> Vec<Notice> {
        let of_scores = self.solutions.iter().filter_map(|solution| self.score_fault(solution));
        let stored = self.notices.iter().filter(|notice| notice.is_fault()).cloned();
        of_scores.chain(self.empty_comparison()).chain(stored).collect()
    }

    /// An engine that fails a case has a verdict for that, which says more.
    fn empty_comparison(&self) -> Option<Notice> {
        let base = self.bench.as_ref().filter(|bench| bench.compared == 0)?.base.as_ref()?;
        let has_passed = self.results.iter().all(JobResult::is_pass_or_known);
        (has_passed && !self.results.is_empty())
            .then(|| NoticeKind::ERROR.says(format!("no case could be compared with {base}")))
    }

    /// Puts the faults after the other notices, in the order of their places.
    pub fn sort_faults(&mut self) {
        self.notices.sort_by_cached_key(|notice| notice.is_fault().then(|| notice.place.clone()));
    }
}
