//! The record of a run. Every report is drawn from it, and later releases must still read it.

mod baseline;
mod bench;
mod merge;
mod result;
mod store;
#[cfg(test)]
mod tests;

pub use baseline::Changes;
pub use bench::{BaseResult, BenchTotals, Change, Timing};
pub use merge::merge;
pub use result::JobResult;
use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::support::text::Printable;
use crate::support::units::Nanos;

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
    pub failed_builds: Vec<FailedBuild>,
    /// The flags that, after a case's id, run it again in the same way.
    pub rerun_flags: Printable,
    /// Where the run was made, from the top of its checkout. Ids start from there.
    pub folder: Option<String>,
    /// Whether `--filter` or `--failed` left cases out.
    pub partial: bool,
    pub shard: Option<ShardInfo>,
    pub bench: Option<BenchTotals>,
    pub baseline: Option<Changes>,
    #[serde(rename = "cases")]
    pub results: Vec<JobResult>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub cases: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

impl Totals {
    fn of(results: &[JobResult]) -> Self {
        let passed = results.iter().filter(|result| result.verdict.is_pass()).count();
        let failed = results.iter().filter(|result| result.verdict.is_failure()).count();
        Self { cases: results.len(), passed, failed, skipped: results.len() - passed - failed }
    }
}

impl Summary {
    pub fn of(results: Vec<JobResult>) -> Self {
        Self { format: FORMAT, totals: Totals::of(&results), results, ..Self::default() }
    }

    pub fn failures(&self) -> impl Iterator<Item = &JobResult> {
        self.results.iter().filter(|result| result.verdict.is_failure())
    }

    pub fn slowest(&self) -> Option<(&JobResult, Nanos)> {
        let timed = self.results.iter().filter_map(|result| Some((result, result.wall_ns?)));
        timed.max_by_key(|&(_, time)| time)
    }

    /// What `bench` found, if it had a base to compare with.
    pub fn comparison(&self) -> Option<&BenchTotals> {
        self.bench.as_ref().filter(|bench| bench.base.is_some())
    }

    pub fn status(&self) -> Status {
        let has_fatal_warning = self.strict && !self.warnings.is_empty();
        let suite_change = self.comparison().and_then(|bench| bench.change);
        let mut changes = self.results.iter().map(JobResult::change).chain([suite_change]);
        if self.interrupted {
            Status::Interrupted
        } else if self.failures().any(|result| result.verdict == Verdict::JudgeError) {
            Status::Broken
        } else if self.totals.passed < self.totals.cases || has_fatal_warning {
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
