//! How cases and groups add up to a score.

use serde::{Deserialize, Serialize};

use super::part::unbounded_if_null;
use crate::support::text::Printable;

/// Scores that are this close are the same, written with fewer digits.
pub const SCORE_SLACK: f64 = 1e-4;

/// Cases and other groups that are scored together. Groups refer to each other by their places.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreGroup {
    pub name: Printable,
    /// Whether its name was chosen to be shown. One that comes from a path may give a hidden case away.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_public_name: bool,
    /// The groups that are nobody's member add up to the whole score.
    pub members: Vec<usize>,
    /// Its place among the cases and members of the group that holds it.
    pub position: usize,
    /// How many cases it holds itself, even if they are absent or were not selected.
    pub cases: usize,
    /// Infinite if there is no bound.
    #[serde(deserialize_with = "unbounded_if_null")]
    pub max_score: f64,
    /// What one of its own cases earns if it is not accepted.
    pub reject_score: f64,
    pub combine: Combine,
    pub passing: Passing,
    pub verdict_rule: VerdictRule,
    /// Whether all that follows its first failure is left out.
    pub stops_at_failure: bool,
    /// It has no points unless these are passed.
    pub requires: Vec<usize>,
    /// Whether it is a column of the table of subtasks.
    pub is_subtask: bool,
    /// Present if a program gives it its grade, in place of `combine` and `passing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_arguments: Option<Vec<String>>,
    /// The least and the most that its package says it can earn, where a checker could break that.
    #[serde(skip)]
    pub declared_range: Option<(f64, f64)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    /// All the group's points, or none.
    #[default]
    All,
    Sum,
    Mean,
    Min,
    Max,
}

/// Which of a group's parts must be accepted for it to have any points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    #[default]
    Always,
    Any,
    Every,
}

/// How a group gets its verdict from those of its parts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictRule {
    /// That of its first part to fail, even if it has points.
    #[default]
    AnyFailure,
    /// AC if `passing` is met, and otherwise that of its first part to fail.
    FirstError,
    /// AC if `passing` is met, and otherwise the gravest of its parts'.
    WorstError,
}

impl Combine {
    /// With [`Self::All`] the points are the group's own, so this is 0.
    pub fn of(self, points: &[f64]) -> f64 {
        let each = points.iter().copied();
        match self {
            Self::All => 0.0,
            Self::Sum => each.sum(),
            Self::Mean => each.sum::<f64>() / points.len().max(1) as f64,
            Self::Min => each.reduce(f64::min).unwrap_or(0.0),
            Self::Max => each.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

impl ScoreGroup {
    /// What each of its own cases is worth.
    pub fn points_per_case(&self) -> f64 {
        if self.combine == Combine::Sum {
            self.max_score / self.cases.max(1) as f64
        } else {
            self.max_score
        }
    }

    /// Its `max_score`, unless it has no bound.
    pub fn full_marks(&self) -> Option<f64> {
        Some(rounded(self.max_score)).filter(|most| most.is_finite())
    }
}

/// Absent if there are no groups, or if one has no bound.
pub fn max_total(groups: &[ScoreGroup]) -> Option<f64> {
    let total: f64 = outermost(groups).map(|index| groups[index].max_score).sum();
    (!groups.is_empty() && total.is_finite()).then_some(rounded(total))
}

/// The groups that carry points and are nobody's member.
pub fn outermost(groups: &[ScoreGroup]) -> impl Iterator<Item = usize> + use<> {
    let has_points = |group: &ScoreGroup| {
        group.max_score != 0.0 || group.declared_range.is_some_and(|(least, _)| least < 0.0)
    };
    let mut counts = Vec::from_iter(groups.iter().map(has_points));
    for &member in
        groups.iter().flat_map(|group| &group.members).filter(|&&member| member < groups.len())
    {
        counts[member] = false;
    }
    (0..groups.len()).filter(move |&index| counts[index])
}

/// For each group, the subtask that it is, or else the one that it lies in.
pub fn subtasks_of(groups: &[ScoreGroup]) -> Vec<Option<usize>> {
    let mut subtasks = vec![None; groups.len()];
    // A group comes after its members.
    for (index, group) in groups.iter().enumerate().rev() {
        subtasks[index] = group.is_subtask.then_some(index).or(subtasks[index]);
        for &member in group.members.iter().filter(|&&member| member < index) {
            subtasks[member] = subtasks[index];
        }
    }
    subtasks
}

/// Three thirds of 100 must be 100. Adding zero turns the sum of nothing, which is -0, into 0.
pub fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}
