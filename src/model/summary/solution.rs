//! What a run came to for each engine, and for each package.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::score::{Scores, max_total, rounded};
use super::{JobResult, ScoreGroup, Summary};
use crate::model::{JobId, Verdict};
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// One engine over all its cases.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Solution {
    pub engine: Printable,
    /// Its first that is not AC.
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    #[serde(default)]
    pub groups: Vec<GroupScore>,
    /// Only from `verify`.
    #[serde(flatten)]
    pub check: Option<ExpectationCheck>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: Printable,
    pub score: Option<f64>,
    pub max_score: f64,
}

/// Whether a solution did what was expected of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExpectationCheck {
    /// The path of its package.
    pub package: Printable,
    pub expected: Printable,
    /// Absent if it was not run, or nothing was said of it.
    pub as_expected: Option<bool>,
    /// Why not.
    pub remark: Option<Printable>,
    /// The id of the case that shows it, if one does.
    pub counterexample: Option<String>,
}

/// Outside `verify`, only its path, description and time limit are known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageReport {
    pub path: Printable,
    pub description: Printable,
    pub time_limit_ns: Option<Nanos>,
    pub suggested_time_limit_ns: Option<Nanos>,
    /// The longest time of any solution that must keep to the limit.
    pub slowest_accepted_ns: Option<Nanos>,
    /// The least by which a solution that must break the limit does so, as far as it was run.
    pub fastest_slow_ns: Option<Nanos>,
    pub valid_inputs: usize,
    /// The ids of the cases that no wrong solution fails.
    pub idle_cases: Vec<String>,
    /// Sets of cases whose inputs are equal.
    pub duplicates: Vec<Vec<String>>,
    /// What is wrong with its data or its validators.
    pub faults: Vec<Printable>,
    /// Why it could not be verified at all.
    pub error: Option<Printable>,
}

impl Solution {
    /// `results` are all of one engine, in order.
    pub fn of(engine: &str, results: &[&JobResult], groups: &[ScoreGroup]) -> Self {
        let mut verdicts = results.iter().map(|result| result.verdict);
        let failure = verdicts.clone().find(|verdict| verdict.is_failure());
        let scores = Scores::of(groups, results);
        let listed = groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.members.is_empty() && group.max_score > 0.0);
        let group_score = |(index, group): (usize, &ScoreGroup)| GroupScore {
            name: group.name.clone(),
            score: scores.of_group(index),
            max_score: rounded(group.max_score),
        };
        Self {
            engine: Printable::of(engine),
            verdict: failure
                .or(verdicts.find(|verdict| !verdict.is_pass()))
                .unwrap_or(Verdict::Accepted),
            groups: listed.map(group_score).collect(),
            score: scores.total(),
            max_score: max_total(groups),
            check: None,
        }
    }

    pub(super) fn counterexample(&self) -> Option<JobId<'_>> {
        Some(JobId { engine: &self.engine, case: self.check.as_ref()?.counterexample.as_ref()? })
    }

    pub fn as_expected(&self) -> Option<bool> {
        self.check.as_ref()?.as_expected
    }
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

    /// Works out `solutions` from the results.
    pub fn with_solutions(mut self) -> Self {
        let solution = |(engine, results): &(&str, Vec<&JobResult>)| {
            Solution::of(engine, results, &self.score_groups)
        };
        self.solutions = self.results_by_engine().iter().map(solution).collect();
        self
    }
}
