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
mod status;
mod store;
mod stored_notices;
mod student;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::model::Notice;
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
pub use status::Status;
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
    /// Those of a package that was verified are with that package.
    #[serde(flatten, with = "stored_notices::of_a_run")]
    pub notices: Vec<Notice>,
    pub failed_builds: Vec<FailedBuild>,
    /// The flags that, after a case's id, run it again in the same way.
    pub rerun_flags: Printable,
    /// Where the run was made, from the top of its checkout. Ids start from there.
    pub folder: Option<String>,
    /// Whether `--filter`, `--failed` or a choice of solutions left jobs out.
    pub partial: bool,
    /// Whether `--student` left some of the class out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub some_students: bool,
    /// Whether its programs were confined, or the user chose that they need not be. Any other program
    /// may have printed what students must not see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_students: bool,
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

    pub fn warnings(&self) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(|notice| notice.is_warning())
    }
}
