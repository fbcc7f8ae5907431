//! The record of a run. Every report is drawn from it, and later releases must still read it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::changes::Changes;
use super::{JobResult, stored_notices};
use crate::model::{Notice, Verdict};
use crate::support::extras::Extras;
use crate::support::name::Name;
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
    #[serde(flatten, with = "stored_notices")]
    pub notices: Vec<Notice>,
    pub failed_builds: Vec<FailedBuild>,
    /// The flags that, after a case's id, run it again in the same way.
    pub rerun_flags: Printable,
    /// Where the run was made, from the top of its checkout. Ids start from there.
    pub folder: Option<String>,
    /// Whether `--filter`, `--failed` or a choice of solutions left jobs out.
    pub partial: bool,
    /// How many cases were left out by `--exclude`, or by a line of their own.
    #[serde(skip_serializing_if = "is_zero")]
    pub excluded: usize,
    /// Those among them that a line of their own left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOutCase>,
    pub shard: Option<ShardInfo>,
    pub baseline: Option<Changes>,
    pub kind: RunKind,
    pub solutions: Vec<Solution>,
    #[serde(flatten)]
    pub extras: Extras,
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
    /// A feature's own kind of run with several engines, some of which may be meant to fail.
    #[serde(untagged)]
    Special(Name),
}

impl RunKind {
    /// Whether the results are a table of engines and cases, and not a list of cases.
    pub fn is_table(self) -> bool {
        self != Self::Single
    }

    /// Whether a case that does not pass fails the run.
    pub fn expects_passes(self) -> bool {
        !matches!(self, Self::Special(_))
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
    /// Those among the `passed` that had failed first.
    #[serde(skip_serializing_if = "is_zero")]
    pub flaky: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FailedBuild {
    pub engine: Printable,
    pub log: Vec<Printable>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LeftOutCase {
    pub id: String,
    /// The line of its input that says to skip it.
    pub line: u64,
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
    /// The place of each of its jobs in the whole run, from 1, unless they were dealt in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<usize>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Totals {
    pub fn of(results: &[JobResult]) -> Self {
        let passed = results.iter().filter(|result| result.verdict.is_pass()).count();
        let failed = results.iter().filter(|result| result.is_new_failure()).count();
        let known = results.iter().filter(|result| result.known).count();
        let skipped = results.len().saturating_sub(passed + failed + known);
        let flaky = results.iter().filter(|result| result.flaky).count();
        Self { cases: results.len(), passed, failed, skipped, known, flaky }
    }
}

impl Summary {
    pub fn of(results: Vec<JobResult>) -> Self {
        Self { format: FORMAT, totals: Totals::of(&results), results, ..Self::default() }
    }

    /// The log of each engine that failed to build, by its name.
    pub fn build_logs(&self) -> HashMap<&str, &[Printable]> {
        self.failed_builds.iter().map(|build| (&*build.engine, &build.log[..])).collect()
    }

    /// By CPU time, which is what is judged.
    pub fn slowest(&self) -> Option<(&JobResult, Nanos)> {
        let timed = self.results.iter().filter_map(|result| Some((result, result.time()?)));
        timed.max_by_key(|&(_, time)| time)
    }
}

/// One engine over all its cases.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Solution {
    pub engine: Printable,
    /// Its first that is not AC.
    pub verdict: Verdict,
    #[serde(flatten)]
    pub extras: Extras,
}

impl Summary {
    /// Each engine with its results, in the order in which they first appear.
    pub fn results_by_engine(&self) -> Vec<(&str, Vec<&JobResult>)> {
        let mut places = HashMap::new();
        let mut engines: Vec<(&str, Vec<_>)> = Vec::new();
        for result in &self.results {
            let place = *places.entry(&*result.engine).or_insert(engines.len());
            if place == engines.len() {
                engines.push((&result.engine, Vec::new()));
            }
            engines[place].1.push(result);
        }
        engines
    }

    /// Works out `solutions` from the results. Each keeps the extras that its engine had.
    pub fn with_solutions(mut self) -> Self {
        let earlier = std::mem::take(&mut self.solutions).into_iter();
        let mut extras: HashMap<_, _> =
            earlier.map(|solution| (solution.engine, solution.extras)).collect();
        let solution = |(engine, results): (&str, Vec<&JobResult>)| {
            let mut verdicts = results.iter().map(|result| result.verdict);
            let failure = verdicts.clone().find(|verdict| verdict.is_failure());
            let verdict = failure
                .or(verdicts.find(|verdict| !verdict.is_pass()))
                .unwrap_or(Verdict::Accepted);
            let engine = Printable::of(engine);
            Solution { extras: extras.remove(&engine).unwrap_or_default(), engine, verdict }
        };
        self.solutions = self.results_by_engine().into_iter().map(solution).collect();
        self
    }

    /// Puts the faults after the other notices, in the order of their places.
    pub fn sort_faults(&mut self) {
        self.notices.sort_by_cached_key(|notice| notice.is_fault().then(|| notice.place.clone()));
    }
}
