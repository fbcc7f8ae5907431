//! From the verdicts on cases to the verdicts and points of groups.

use super::group::{Combine, Passing, ScoreGroup, VerdictRule, outermost, rounded};
use super::order::dependency_order;
use crate::model::Verdict;
use crate::model::Verdict::*;
use crate::model::summary::JobResult;

const GRAVEST_FIRST: [Verdict; 6] =
    [BuildFailed, RuntimeError, MemoryLimit, TimeLimit, OutputLimit, WrongAnswer];

/// What one case or group has earned.
#[derive(Debug, Clone, Copy)]
pub struct Grade {
    /// AC if the package's own rules take it as accepted.
    pub verdict: Verdict,
    pub points: f64,
    /// Whether it counts towards its group's `passing`, as partial marks always do.
    has_marks: bool,
    /// Whether a group that requires it may have points.
    meets_requirements: bool,
}

/// Grades the group at this place from its parts, if the group has a program for that.
pub type AskGrader<'a> = &'a mut dyn FnMut(usize, &[Grade]) -> Option<Grade>;

/// One engine's grade in each group. A grade is absent unless every case that bears on it was judged.
#[derive(Debug, Clone, Default)]
pub struct Grades(Vec<Option<Grade>>);

/// A case or a member of a group, with its position there.
type Part = (usize, Option<Grade>);

impl Grades {
    pub fn of(groups: &[ScoreGroup], results: &[&JobResult], grader: AskGrader) -> Self {
        let mut cases: Vec<Vec<Part>> = vec![Vec::new(); groups.len()];
        for result in results {
            if let Some(part) = result.score_part().filter(|part| part.group < groups.len()) {
                let grade = Grade::of_case(result, part.points, &groups[part.group]);
                cases[part.group].push((part.position, grade));
            }
        }
        let mut grades = Self(vec![None; groups.len()]);
        let needs = |index: usize| [&groups[index].members[..], &groups[index].requires].concat();
        for index in dependency_order(groups.len(), needs).items {
            let cases = std::mem::take(&mut cases[index]);
            grades.0[index] = grades.grade(groups, index, cases, grader);
        }
        grades
    }

    pub fn of_group(&self, group: usize) -> Option<Grade> {
        *self.0.get(group)?
    }

    pub fn points(&self, group: usize) -> Option<f64> {
        self.of_group(group).map(|grade| rounded(grade.points))
    }

    pub fn total(&self, groups: &[ScoreGroup]) -> Option<f64> {
        let points = outermost(groups).map(|group| Some(self.of_group(group)?.points));
        points.sum::<Option<f64>>().map(rounded).filter(|_| !groups.is_empty())
    }

    /// Whether the groups that make up the score are known to be AC as a whole.
    pub fn is_accepted(&self, groups: &[ScoreGroup]) -> bool {
        outermost(groups)
            .all(|group| self.of_group(group).is_some_and(|grade| grade.verdict.is_pass()))
    }

    /// The verdict of the first of those groups that is known not to be AC.
    pub fn rejection(&self, groups: &[ScoreGroup]) -> Option<Verdict> {
        let grades = outermost(groups).filter_map(|group| self.of_group(group));
        grades.map(|grade| grade.verdict).find(|verdict| !verdict.is_pass())
    }

    /// Its members, and the groups that it requires, have been graded.
    fn grade(
        &self,
        groups: &[ScoreGroup],
        index: usize,
        mut parts: Vec<Part>,
        grader: AskGrader,
    ) -> Option<Grade> {
        let group = &groups[index];
        if parts.len() < group.cases {
            return None;
        }
        parts.extend(group.members.iter().map(|&member| (groups[member].position, self.0[member])));
        let parts = group.counted(parts)?;
        let required: Vec<Grade> =
            group.requires.iter().map(|&other| self.0[other]).collect::<Option<_>>()?;
        let grade = match group.grader_arguments {
            Some(_) => grader(index, &parts)?,
            None => group.combined(&parts),
        };
        let Some(failed) = required.iter().find(|other| !other.meets_requirements) else {
            return Some(grade);
        };
        let verdict = if grade.verdict.is_pass() { failed.verdict } else { grade.verdict };
        Some(Grade { verdict, points: 0.0, has_marks: false, meets_requirements: false })
    }
}

impl Grade {
    /// The points of a group that is not accepted are ignored.
    pub fn of_group(verdict: Verdict, points: f64) -> Self {
        let meets_requirements = verdict.is_pass();
        Self {
            verdict,
            points: if meets_requirements { points } else { 0.0 },
            has_marks: meets_requirements,
            meets_requirements,
        }
    }

    fn of_case(result: &JobResult, full_points: f64, group: &ScoreGroup) -> Option<Self> {
        let verdict = result.verdict_in_package();
        let share = result.score.unwrap_or(0.0);
        let has_marks = verdict.is_pass() || share > 0.0;
        let points = if has_marks {
            result.points.unwrap_or(share * full_points)
        } else {
            group.reject_score
        };
        let grade = Self { verdict, points, has_marks, meets_requirements: verdict.is_pass() };
        verdict.is_about_the_engine().then_some(grade)
    }
}

impl ScoreGroup {
    /// The grades of the parts that count, in order. There are none if one of those is unknown.
    fn counted(&self, mut parts: Vec<Part>) -> Option<Vec<Grade>> {
        parts.sort_by_key(|&(position, _)| position);
        let mut counted = Vec::new();
        for (_, grade) in parts {
            let grade = grade?;
            counted.push(grade);
            if self.stops_at_failure && !grade.has_marks {
                break;
            }
        }
        (!counted.is_empty()).then_some(counted)
    }

    fn combined(&self, parts: &[Grade]) -> Grade {
        let has_marks = match self.passing {
            Passing::Always => true,
            Passing::Any => parts.iter().any(|part| part.has_marks),
            Passing::Every => parts.iter().all(|part| part.has_marks),
        };
        let has_met_all = parts.iter().all(|part| part.meets_requirements);
        let points = match self.combine {
            _ if !has_marks => 0.0,
            Combine::All if has_met_all => self.max_score,
            combine => combine.of(&Vec::from_iter(parts.iter().map(|part| part.points))),
        };
        let first_failure =
            parts.iter().map(|part| part.verdict).find(|verdict| !verdict.is_pass());
        let has = |verdict: &Verdict| parts.iter().any(|part| part.verdict == *verdict);
        let (failure, meets_requirements) = match self.verdict_rule {
            VerdictRule::AnyFailure => (first_failure, has_met_all),
            _ if has_marks => (None, true),
            VerdictRule::FirstError => (first_failure, false),
            VerdictRule::WorstError => (GRAVEST_FIRST.into_iter().find(has), false),
        };
        Grade { verdict: failure.unwrap_or(Accepted), points, has_marks, meets_requirements }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::scoring::group::max_total;
    use crate::features::scoring::part::ScorePart;
    use crate::model::JobId;

    fn group(combine: Combine, cases: usize, max_score: f64) -> ScoreGroup {
        ScoreGroup { combine, cases, max_score, ..ScoreGroup::default() }
    }

    /// Each case is its group, its verdict and its share of the marks.
    fn total(groups: &[ScoreGroup], cases: &[(usize, Verdict, f64)]) -> Option<f64> {
        let result = |&(group, verdict, score): &(usize, Verdict, f64)| {
            let mut result = JobResult::new(JobId { engine: "", case: "" }, &verdict.because(""));
            result.set_score_part(Some(ScorePart {
                group,
                points: groups[group].points_per_case(),
                position: 0,
            }));
            JobResult { score: Some(score), ..result }
        };
        let results = Vec::from_iter(cases.iter().map(result));
        Grades::of(groups, &Vec::from_iter(&results), &mut |_, _| None).total(groups)
    }

    #[test]
    fn a_group_combines_its_cases_as_it_declares() {
        let cases = [(0, Accepted, 1.0), (0, WrongAnswer, 0.5)];
        let table = [
            (Combine::All, 0.0),
            (Combine::Sum, 45.0),
            (Combine::Mean, 45.0),
            (Combine::Min, 30.0),
            (Combine::Max, 60.0),
        ];
        for (combine, points) in table {
            assert_eq!(total(&[group(combine, 2, 60.0)], &cases), Some(points), "{combine:?}");
        }
    }

    #[test]
    fn a_case_that_was_not_judged_leaves_the_score_unknown() {
        let with = |verdict| {
            total(&[group(Combine::Sum, 2, 10.0)], &[(0, Accepted, 1.0), (0, verdict, 0.0)])
        };
        assert_eq!([JudgeError, Missing, Invalid, Skipped].map(with), [None; 4]);
        assert_eq!([TimeLimit, BuildFailed].map(with), [Some(5.0); 2]);
        assert_eq!(total(&[group(Combine::Sum, 2, 10.0)], &[(0, Accepted, 1.0)]), None);
    }

    #[test]
    fn a_group_needs_full_marks_in_those_that_it_requires() {
        let groups = [
            ScoreGroup { requires: vec![1], ..group(Combine::All, 1, 70.0) },
            group(Combine::All, 1, 0.0),
        ];
        let with = |(verdict, score)| total(&groups, &[(0, Accepted, 1.0), (1, verdict, score)]);
        assert_eq!(
            [(Accepted, 1.0), (WrongAnswer, 0.9), (Missing, 0.0)].map(with),
            [Some(70.0), Some(0.0), None]
        );
    }

    #[test]
    fn what_follows_a_failure_earns_nothing_where_a_group_stops() {
        let groups = [ScoreGroup { stops_at_failure: true, ..group(Combine::Sum, 3, 30.0) }];
        assert_eq!(
            total(&groups, &[(0, Accepted, 1.0), (0, WrongAnswer, 0.0), (0, Accepted, 1.0)]),
            Some(10.0)
        );
    }

    #[test]
    fn members_count_only_through_the_group_that_holds_them() {
        let whole = ScoreGroup {
            members: vec![0, 1],
            passing: Passing::Any,
            ..group(Combine::Sum, 0, 100.0)
        };
        let groups = [group(Combine::All, 1, 40.0), group(Combine::All, 1, 60.0), whole];
        assert_eq!(total(&groups, &[(0, Accepted, 1.0), (1, WrongAnswer, 0.0)]), Some(40.0));
        assert_eq!(max_total(&groups), Some(100.0));
    }

    #[test]
    fn a_long_chain_is_scored_and_a_cycle_is_unknown() {
        let link = |next| ScoreGroup { requires: vec![next], ..group(Combine::All, 1, 1.0) };
        let mut groups = Vec::from_iter((1..5000).map(link).chain([group(Combine::All, 1, 1.0)]));
        let cases = Vec::from_iter((0..5000).map(|group| (group, Accepted, 1.0)));
        assert_eq!(total(&groups, &cases), Some(5000.0));
        groups[4999] = link(0);
        assert_eq!(total(&groups, &cases), None);
    }
}
