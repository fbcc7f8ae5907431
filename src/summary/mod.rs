//! The record of a run. Every report is drawn from it, and later releases must still read it.

mod baseline;
mod bench;
pub mod history;
mod merge;
mod store;

pub use baseline::Changes;
pub use bench::{Base, BenchTotals, Change, Timing};
pub use merge::merge;
use serde::{Deserialize, Serialize};

use crate::diff::Mismatch;
use crate::judge::Outcome;
use crate::text::Printable;
use crate::units::{ByteSize, Nanos};
use crate::verdict::Verdict;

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
    pub shard: Option<ShardOf>,
    pub bench: Option<BenchTotals>,
    pub baseline: Option<Changes>,
    pub cases: Vec<CaseResult>,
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShardOf {
    pub index: usize,
    pub count: usize,
    /// A digest of the whole suite's cases and rules, equal in shards that belong together.
    pub suite: String,
    pub suite_cases: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    #[serde(default)]
    pub engine: Printable,
    pub verdict: Verdict,
    /// The share of the case's marks, from 0 to 1.
    pub score: Option<f64>,
    pub message: Option<Printable>,
    /// On a failure, the command that runs the case again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Printable>,
    /// In a merge of runs that were made in different folders, this case's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub wall_ns: Option<Nanos>,
    pub cpu_ns: Option<Nanos>,
    pub peak_memory_bytes: Option<ByteSize>,
    pub input_bytes: Option<ByteSize>,
    pub time_limit_ns: Option<Nanos>,
    pub mismatch: Option<Box<Mismatch>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stderr: Vec<Printable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<Printable>,
    #[serde(flatten)]
    pub timing: Option<Box<Timing>>,
}

impl CaseResult {
    pub fn new(id: String, engine: &str, outcome: Outcome) -> Self {
        let (verdict, usage) = (outcome.ruling.verdict, outcome.usage);
        Self {
            id,
            engine: Printable::of(engine),
            verdict,
            score: Some(outcome.ruling.score),
            rerun: None,
            folder: None,
            message: Some(Printable::of(&outcome.ruling.message))
                .filter(|message| !message.is_empty()),
            wall_ns: usage.map(|usage| usage.wall),
            cpu_ns: usage.map(|usage| usage.cpu),
            peak_memory_bytes: usage.and_then(|usage| usage.peak_memory),
            input_bytes: None,
            time_limit_ns: None,
            stderr: if verdict.is_pass() { Vec::new() } else { outcome.stderr_lines() },
            dialogue: if verdict.is_pass() { Vec::new() } else { outcome.dialogue },
            mismatch: outcome.mismatch.map(Box::new),
            timing: None,
        }
    }

    pub fn name(&self) -> Printable {
        Printable::of(&self.id)
    }

    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }

    pub fn rerun(&self) -> &str {
        self.rerun.as_deref().unwrap_or_default()
    }

    pub fn change(&self) -> Option<Change> {
        self.timing.as_ref()?.change
    }
}

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Passed = 0,
    /// A case did not pass, or a search found a disagreement.
    Failed = 1,
    /// The job could not be done.
    Broken = 2,
    Slower = 3,
    NoCases = 4,
    Interrupted = 130,
}

impl Summary {
    pub fn of(cases: Vec<CaseResult>) -> Self {
        let count =
            |test: fn(Verdict) -> bool| cases.iter().filter(|case| test(case.verdict)).count();
        let (passed, failed) = (count(Verdict::is_pass), count(Verdict::is_failure));
        let totals =
            Totals { cases: cases.len(), passed, failed, skipped: cases.len() - passed - failed };
        Self { format: FORMAT, totals, cases, ..Self::default() }
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict.is_failure())
    }

    pub fn slowest(&self) -> Option<(&CaseResult, Nanos)> {
        self.cases
            .iter()
            .filter_map(|case| Some((case, case.wall_ns?)))
            .max_by_key(|&(_, time)| time)
    }

    pub fn status(&self) -> Status {
        let bench = self.bench.as_ref().filter(|bench| bench.base.is_some());
        let is_slower = |change| change == Some(Change::Slower);
        if self.interrupted {
            Status::Interrupted
        } else if self.failures().any(|case| case.verdict == Verdict::JudgeError) {
            Status::Broken
        } else if self.totals.passed < self.totals.cases || self.strict && !self.warnings.is_empty()
        {
            Status::Failed
        } else if self.cases.is_empty() {
            // One shard of a small suite may be empty; the merge still counts the cases.
            if self.shard.is_some() { Status::Passed } else { Status::NoCases }
        } else if bench.is_some_and(|bench| bench.compared == 0) {
            Status::Broken
        } else if bench.is_some_and(|bench| is_slower(bench.change))
            || self.cases.iter().any(|case| is_slower(case.change()))
        {
            Status::Slower
        } else {
            Status::Passed
        }
    }
}
