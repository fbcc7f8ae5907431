//! The record of a run. Every report is drawn from it, and later releases must still read it.

mod baseline;
mod bench;
mod bench_totals;
mod bench_values;
mod explanation;
mod merge;
mod package;
mod ranking;
mod result;
mod score;
mod score_group;
mod solution;
mod store;
mod student;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::support::text::Printable;
use crate::support::units::Nanos;

pub use baseline::{Changes, ValueChange};
pub use bench::{BaseResult, Change, Finding, Measure, Timing};
pub use bench_totals::{BenchTotals, Candidate};
pub use bench_values::ValueTotals;
pub use explanation::{Explanation, FunctionChange};
pub use merge::merge;
pub use package::{PackageReport, SplitPackage, idle_cases};
pub use result::{Evidence, JobResult, SourceLine};
pub use score::{Grade, Grades};
pub use score_group::{
    Combine, Passing, SCORE_SLACK, ScoreGroup, VerdictRule, max_total, rounded, subtasks_of,
};
pub use solution::{ExpectationCheck, Solution, Subtask};
pub use student::Student;

pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub format: u32,
    pub wall_ns: Nanos,
    pub totals: Totals,
    pub interrupted: bool,
    /// Whether warnings fail the run.
    pub strict: bool,
    pub warnings: Vec<Printable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    pub failed_builds: Vec<FailedBuild>,
    /// The flags that, after a case's id, run it again in the same way.
    pub rerun_flags: Printable,
    /// Where the run was made, from the top of its checkout. Ids start from there.
    pub folder: Option<String>,
    /// Whether `--filter`, `--failed` or a choice of solutions left jobs out.
    pub partial: bool,
    /// How many cases `--exclude` left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub excluded: usize,
    pub shard: Option<ShardInfo>,
    pub bench: Option<BenchTotals>,
    pub baseline: Option<Changes>,
    pub kind: RunKind,
    pub score_groups: Vec<ScoreGroup>,
    pub solutions: Vec<Solution>,
    pub packages: Vec<PackageReport>,
    #[serde(rename = "cases")]
    pub results: Vec<JobResult>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    /// Each case has one engine.
    #[default]
    Single,
    /// Several engines share the cases.
    Many,
    /// The same, where a solution is right if it behaves as it was filed.
    Verify,
}

impl RunKind {
    /// Whether the results are a table of engines and cases, and not a list of cases.
    pub fn is_table(self) -> bool {
        self != Self::Single
    }

    /// Whether each solution is held to what was said of it, and not to passing every case.
    pub fn has_expectations(self) -> bool {
        self == Self::Verify
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub cases: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Known failures, which are not among the `failed`.
    #[serde(skip_serializing_if = "is_zero")]
    pub known: usize,
}

/// A line of the known failures that the run has shown to be wrong. It fails the run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub message: Printable,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", Printable::of(&self.file), self.line, self.message)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FailedBuild {
    pub engine: Printable,
    pub log: Vec<Printable>,
}

/// Which share of a larger run this is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShardInfo {
    pub index: usize,
    pub count: usize,
    /// A digest of the whole run's jobs and rules, equal in shards that belong together.
    pub suite: String,
    /// How many jobs the whole run has.
    pub suite_cases: usize,
}

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Passed = 0,
    /// A case did not pass, or a search found a disagreement.
    Failed = 1,
    /// The tool could not do what was asked.
    Broken = 2,
    Slower = 3,
    NoCases = 4,
    Interrupted = 130,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Totals {
    fn of(results: &[JobResult]) -> Self {
        let passed = results.iter().filter(|result| result.verdict.is_pass()).count();
        let failed = results.iter().filter(|result| result.is_new_failure()).count();
        let known = results.iter().filter(|result| result.known).count();
        let skipped = results.len().saturating_sub(passed + failed + known);
        Self { cases: results.len(), passed, failed, skipped, known }
    }
}

impl Summary {
    pub fn of(results: Vec<JobResult>) -> Self {
        Self { format: FORMAT, totals: Totals::of(&results), results, ..Self::default() }
    }

    /// Known failures are not among them. In a verification, only those that show a solution not to behave as filed.
    pub fn failures(&self) -> impl Iterator<Item = &JobResult> {
        let counterexamples: HashSet<_> =
            self.solutions.iter().filter_map(Solution::counterexample).collect();
        let is_news = move |result: &&JobResult| {
            !self.kind.has_expectations() || counterexamples.contains(&result.job())
        };
        self.results.iter().filter(|result| result.is_new_failure()).filter(is_news)
    }

    /// The log of each engine that failed to build, by its name.
    pub fn build_logs(&self) -> HashMap<&str, &[Printable]> {
        self.failed_builds.iter().map(|build| (&*build.engine, &build.log[..])).collect()
    }

    /// By CPU time, which is what is judged.
    pub fn slowest(&self) -> Option<(&JobResult, Nanos)> {
        let timed = self
            .results
            .iter()
            .filter_map(|result| Some((result, result.cpu_ns.or(result.wall_ns)?)));
        timed.max_by_key(|&(_, time)| time)
    }

    /// What `bench` found, if it had a base to compare with.
    pub fn comparison(&self) -> Option<&BenchTotals> {
        self.bench.as_ref().filter(|bench| bench.base.is_some())
    }

    fn has_failed(&self) -> bool {
        let must_all_pass = !self.kind.has_expectations();
        must_all_pass && self.totals.passed + self.totals.known < self.totals.cases
            || !self.faults.is_empty()
            || self.solutions.iter().any(|solution| self.score_fault(solution).is_some())
            || self.solutions.iter().any(|solution| solution.as_expected() == Some(false))
            || self.packages.iter().any(|package| !package.faults.is_empty())
    }

    pub fn status(&self) -> Status {
        let has_fatal_warning = self.strict && !self.warnings.is_empty();
        let suite_change = self.comparison().and_then(|bench| bench.change);
        let mut changes = self.results.iter().map(JobResult::change).chain([suite_change]);
        if self.interrupted {
            Status::Interrupted
        } else if self.failures().any(|result| result.verdict == Verdict::JudgeError)
            || self.packages.iter().any(|package| package.error.is_some())
            || self.solutions.iter().any(|solution| solution.grader_error.is_some())
        {
            Status::Broken
        } else if self.has_failed() || has_fatal_warning {
            Status::Failed
        } else if self.results.is_empty() {
            // One shard of a small suite may be empty; the merge still counts the cases.
            if self.shard.is_some() { Status::Passed } else { Status::NoCases }
        } else if self.comparison().is_some_and(|bench| bench.compared == 0) {
            Status::Broken
        } else if changes.any(|change| change == Some(Change::Slower)) {
            Status::Slower
        } else {
            Status::Passed
        }
    }
}
