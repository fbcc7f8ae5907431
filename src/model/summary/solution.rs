//! What a run came to for each engine.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::score::{AskGrader, Grades};
use super::score_group::{SCORE_SLACK, max_total, subtasks_of};
use super::{JobResult, ScoreGroup, Student, Summary};
use crate::model::{JobId, Notice, NoticeKind, Verdict};
use crate::support::stats;
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// One engine over all its cases.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Solution {
    pub engine: Printable,
    /// Only for a submission.
    #[serde(flatten)]
    pub student: Option<Student>,
    /// Its first that is not AC.
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// Over those of its cases that have a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_value: Option<f64>,
    /// The mean of its values against the best engine's, with a failure as 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative: Option<f64>,
    #[serde(default)]
    pub groups: Vec<GroupScore>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<Subtask>,
    /// Why a package's grader gave it no grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_error: Option<Printable>,
    /// What a package's grader made of it, where that rejects it though no case does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_verdict: Option<Verdict>,
    #[serde(skip)]
    pub grades: Grades,
    /// Only from `verify`.
    #[serde(flatten)]
    pub check: Option<ExpectationCheck>,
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

impl Solution {
    /// `results` are all of one engine, in order.
    pub fn of(
        engine: &str,
        results: &[&JobResult],
        groups: &[ScoreGroup],
        grader: AskGrader,
    ) -> Self {
        let mut verdicts = results.iter().map(|result| result.verdict);
        let failure = verdicts.clone().find(|verdict| verdict.is_failure());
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
        Self {
            engine: Printable::of(engine),
            student: None,
            verdict: failure
                .or(verdicts.find(|verdict| !verdict.is_pass()))
                .unwrap_or(Verdict::Accepted),
            groups: (0..groups.len()).filter(is_listed).map(group_score).collect(),
            subtasks: (0..groups.len())
                .filter(|&index| groups[index].is_subtask)
                .map(subtask)
                .collect(),
            score: grades.total(groups),
            max_score: max_total(groups),
            mean_value: stats::mean(&Vec::from_iter(results.iter().filter_map(|own| own.value))),
            relative: None,
            grader_error: None,
            grader_verdict: grades.rejection(groups).filter(|_| failure.is_none()),
            grades,
            check: None,
        }
    }

    pub fn is_scored(&self) -> bool {
        self.max_score.is_some() || !self.groups.is_empty()
    }

    /// `scores 40 of 100`, if it is known to lack some of the points.
    pub fn lack_of_points(&self) -> Option<String> {
        let (score, most) = self.score.zip(self.max_score)?;
        (score < most - SCORE_SLACK).then(|| format!("scores {score} of {most}"))
    }

    pub(super) fn counterexample(&self) -> Option<JobId<'_>> {
        Some(JobId { engine: &self.engine, case: self.check.as_ref()?.counterexample.as_ref()? })
    }

    /// `filed as WA, but no case is WA`
    pub fn unmet_expectation(&self) -> Option<String> {
        let check = self.check.as_ref().filter(|check| check.as_expected == Some(false))?;
        let filed_as = check.expected.strip_prefix("as ").unwrap_or(&check.expected);
        Some(format!("filed as {filed_as}, but {}", check.remark.as_deref().unwrap_or_default()))
    }

    pub fn as_expected(&self) -> Option<bool> {
        self.check.as_ref()?.as_expected
    }
}

/// One for each group, though only those of subtasks are filled in.
fn longest_times(results: &[&JobResult], groups: &[ScoreGroup]) -> Vec<Option<Nanos>> {
    let subtasks = subtasks_of(groups);
    let mut times = vec![None; groups.len()];
    for result in results {
        if let Some(subtask) = result.share.and_then(|share| *subtasks.get(share.group)?) {
            times[subtask] = result.cpu_ns.max(times[subtask]);
        }
    }
    times
}

impl Summary {
    /// What is wrong with a solution's score, though none of its cases may show it. Where only a
    /// group's full marks are known, every case can be AC and the score still short of them.
    pub fn score_fault(&self, solution: &Solution) -> Option<Notice> {
        let engine = &solution.engine;
        if let Some(why) = &solution.grader_error {
            return Some(NoticeKind::ERROR.says(format!("{engine} has no score: {why}")));
        }
        let seems_right = solution.verdict.is_pass() && !self.kind.has_expectations();
        let rejection =
            solution.grader_verdict.map(|verdict| format!("its grader gives it {verdict}"));
        let lack = rejection.or_else(|| solution.lack_of_points()).filter(|_| seems_right)?;
        Some(
            NoticeKind::DOUBTFUL_SCORE
                .says(format!("{engine} is accepted on every case, but {lack}")),
        )
    }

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

    /// Works out `solutions` from the results. A group that needs a program to grade it has no grade.
    pub fn with_solutions(mut self) -> Self {
        let solution = |(engine, results): &(&str, Vec<&JobResult>)| {
            Solution::of(engine, results, &self.score_groups, &mut |_, _| None)
        };
        let solutions = self.results_by_engine().iter().map(solution).collect();
        let earlier = std::mem::replace(&mut self.solutions, solutions).into_iter();
        self.name_students(&earlier.filter_map(|own| Some((own.engine, own.student?))).collect());
        self
    }

    /// `students` are by their engines' names.
    pub fn name_students(&mut self, students: &HashMap<Printable, Student>) {
        for solution in &mut self.solutions {
            solution.student = students.get(&solution.engine).cloned();
        }
    }

    pub fn is_of_a_class(&self) -> bool {
        self.solutions.iter().any(|solution| solution.student.is_some())
    }
}
