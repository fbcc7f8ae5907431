//! What each engine has earned, as a summary holds it.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::grades::{AskGrader, Grades};
use super::group::{SCORE_SLACK, ScoreGroup, max_total, subtasks_of};
use crate::model::Verdict;
use crate::model::summary::{JobResult, Solution, Summary};
use crate::support::mean::mean;
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// One engine's, over all its cases.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    #[serde(rename = "score")]
    pub points: Option<f64>,
    #[serde(rename = "max_score")]
    pub full_marks: Option<f64>,
    /// Over those of its cases that have a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_value: Option<f64>,
    /// The mean of its values against the best engine's, with a failure as 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative: Option<f64>,
    pub groups: Vec<GroupScore>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<Subtask>,
    /// Why a grader gave it no grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_error: Option<Printable>,
    /// What a grader made of it, where that rejects it though no case does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_verdict: Option<Verdict>,
    #[serde(skip)]
    pub grades: Grades,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredGroups {
    pub score_groups: Vec<ScoreGroup>,
}

impl Summary {
    pub fn score_groups(&self) -> &[ScoreGroup] {
        self.extras.get::<StoredGroups>().map_or(&[], |stored| &stored.score_groups)
    }
}

impl Solution {
    pub fn score(&self) -> &Score {
        static NONE: LazyLock<Score> = LazyLock::new(Score::default);
        self.extras.get().unwrap_or(&NONE)
    }

    pub fn change_score(&mut self, change: impl FnOnce(&mut Score)) {
        let mut score = self.extras.take().unwrap_or_default();
        change(&mut score);
        self.extras.store(score);
    }
}

impl Score {
    /// `results` are all of one engine, in order.
    pub fn of(results: &[&JobResult], groups: &[ScoreGroup], grader: AskGrader) -> Self {
        let grades = Grades::of(groups, results, grader);
        let group_score = |index: usize| GroupScore {
            name: groups[index].name.clone(),
            score: grades.points(index),
            max_score: groups[index].full_marks(),
        };
        let times = longest_times(results, groups);
        let subtask = |index: usize| Subtask {
            group: group_score(index),
            verdict: grades.of_group(index).map(|grade| grade.verdict),
            cpu_ns: times[index],
            unmet: None,
        };
        let is_listed =
            |&index: &usize| groups[index].members.is_empty() && groups[index].max_score > 0.0;
        let has_a_failure = results.iter().any(|result| result.verdict.is_failure());
        Self {
            groups: (0..groups.len()).filter(is_listed).map(group_score).collect(),
            subtasks: (0..groups.len())
                .filter(|&index| groups[index].is_subtask)
                .map(subtask)
                .collect(),
            points: grades.total(groups),
            full_marks: max_total(groups),
            mean_value: mean(&Vec::from_iter(results.iter().filter_map(|result| result.value))),
            relative: None,
            grader_error: None,
            grader_verdict: grades.rejection(groups).filter(|_| !has_a_failure),
            grades,
        }
    }

    pub fn is_scored(&self) -> bool {
        self.full_marks.is_some() || !self.groups.is_empty()
    }

    /// `scores 40 of 100`, if it is known to lack some of the points.
    pub fn lack_of_points(&self) -> Option<String> {
        let (points, most) = self.points.zip(self.full_marks)?;
        (points < most - SCORE_SLACK).then(|| format!("scores {points} of {most}"))
    }

    /// `60/100`, or `60` where there is no bound.
    pub fn text(&self) -> String {
        out_of(self.points, self.full_marks)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: Printable,
    pub score: Option<f64>,
    /// Absent if there is no bound.
    pub max_score: Option<f64>,
}

/// One cell of the table of subtasks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subtask {
    #[serde(flatten)]
    pub group: GroupScore,
    /// By the package's own rules. Absent if a case that bears on it was not judged.
    pub verdict: Option<Verdict>,
    /// The longest time on any of its cases.
    pub cpu_ns: Option<Nanos>,
    /// What was expected of the solution here, and is not so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmet: Option<Printable>,
}

/// One for each group, though only those of subtasks are filled in.
fn longest_times(results: &[&JobResult], groups: &[ScoreGroup]) -> Vec<Option<Nanos>> {
    let subtasks = subtasks_of(groups);
    let mut times = vec![None; groups.len()];
    for result in results {
        if let Some(subtask) = result.score_part().and_then(|part| *subtasks.get(part.group)?) {
            times[subtask] = result.time().max(times[subtask]);
        }
    }
    times
}

/// `60/100`, or `60` where there is no bound.
pub fn out_of(score: Option<f64>, most: Option<f64>) -> String {
    match most {
        Some(_) => format!("{}/{}", points(score), points(most)),
        None => points(score),
    }
}

/// A score that is unknown, because some of its cases were not judged, is a question mark.
pub fn points(score: Option<f64>) -> String {
    score.map_or("?".into(), |score| ((score * 100.0).round() / 100.0).to_string())
}
