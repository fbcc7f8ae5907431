//! Whether one solution's results are what was said of it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::expectations::Expectations;
use crate::features::packages::ExpectedVerdicts;
use crate::features::scoring::{Grades, SCORE_SLACK, ScoreGroup, max_total};
use crate::model::Verdict;
use crate::model::summary::JobResult;

/// All of one solution's results, with what it takes to read them.
pub struct SolutionResults<'a> {
    pub results: &'a [&'a JobResult],
    pub grades: &'a Grades,
    pub groups: &'a [ScoreGroup],
    /// For each group, the subtask that it is or lies in.
    pub subtasks: &'a [Option<usize>],
    /// The inputs of the cases that `--filter` left out.
    pub left_out: &'a [PathBuf],
}

#[derive(Default)]
pub struct UnmetExpectation {
    pub remark: String,
    /// The id of the case that shows it.
    pub case: Option<String>,
    /// The places of the subtasks that it is about. There are none if it is about the whole.
    pub subtasks: BTreeSet<usize>,
}

/// What the results together lack.
#[derive(Default)]
pub struct Shortfalls {
    pub unmet: Vec<UnmetExpectation>,
    /// Whether some expectation could be judged only with the cases that were left out.
    pub has_unknown: bool,
}

/// What one expectation is about.
#[derive(Clone, Default)]
struct Scope<'a> {
    results: Vec<&'a JobResult>,
    /// The places of the groups that it names.
    groups: Vec<usize>,
    has_left_out_cases: bool,
}

impl SolutionResults<'_> {
    /// The first case of each subtask whose verdict is not permitted. A judge error goes before all
    /// else, even where nothing is said of the case, since it may be what explains the rest.
    pub fn forbidden_verdicts(&self, expectations: &Expectations) -> Vec<UnmetExpectation> {
        let foresees_an_error =
            expectations.all.iter().any(|expected| expected.permits(Verdict::JudgeError));
        let is_unforeseen_error =
            |result: &&&JobResult| result.verdict == Verdict::JudgeError && !foresees_an_error;
        let is_forbidden = |result: &&&JobResult| {
            let mut covering = expectations.covering(result.id.as_ref());
            result.verdict.is_about_the_engine()
                && covering.any(|expected| !expected.permits(result.verdict_in_package()))
        };
        let errors = self.results.iter().filter(is_unforeseen_error);
        let mut seen = HashSet::new();
        let all = errors.chain(self.results.iter().filter(is_forbidden));
        let unmet = |result: &&JobResult| UnmetExpectation {
            remark: format!("{} at {} is not permitted", result.verdict_in_package(), result.id),
            case: Some(result.id.clone()),
            subtasks: BTreeSet::from_iter(self.subtask_of(result)),
        };
        all.filter(|result| seen.insert(self.subtask_of(result))).map(unmet).collect()
    }

    pub fn shortfalls(&self, expectations: &Expectations) -> Shortfalls {
        let mut shortfalls = Shortfalls::default();
        for (place, scope) in self.scopes(expectations).iter().enumerate() {
            let expected = &expectations.all[place];
            let absent = absent_verdict(expected, scope)
                .or_else(|| absent_message(expected, expectations.has_heard(place)));
            let remark = if scope.has_left_out_cases {
                let needs_every_case =
                    expected.is_partial || expected.score.is_some() || !expected.grade.is_empty();
                shortfalls.has_unknown |= absent.is_some() || needs_every_case;
                None
            } else {
                absent
                    .or_else(|| self.wrong_grade(expected, scope))
                    .or_else(|| expected.demands_a_pass().then(|| self.rejection()).flatten())
                    .or_else(|| expected.is_partial.then(|| self.why_not_partial()).flatten())
                    .or_else(|| self.wrong_score(expected, scope))
            };
            let Some(remark) = remark else { continue };
            let of_some_cases = scope.results.iter().filter(|_| expected.cases.is_some());
            let has_wrong_grade = self.wrong_grade(expected, scope).is_some();
            shortfalls.unmet.push(UnmetExpectation {
                remark,
                case: scope
                    .first_failure()
                    .filter(|_| has_wrong_grade)
                    .map(|first| first.id.clone()),
                subtasks: of_some_cases.filter_map(|result| self.subtask_of(result)).collect(),
            });
        }
        shortfalls
    }

    pub fn has_passed_all(&self) -> bool {
        self.results.iter().all(|result| result.verdict_in_package().is_pass())
    }

    fn subtask_of(&self, result: &JobResult) -> Option<usize> {
        self.subtasks[result.score_part()?.group]
    }

    /// One for each expectation.
    fn scopes(&self, expectations: &Expectations) -> Vec<Scope<'_>> {
        let mut scopes = vec![Scope::default(); expectations.all.len()];
        for &result in self.results {
            for place in expectations.places_covering(result.id.as_ref()) {
                scopes[place].results.push(result);
            }
        }
        for (index, group) in self.groups.iter().enumerate() {
            for place in expectations.places_naming(&group.name) {
                scopes[place].groups.push(index);
                // A group's grade also waits for the cases of the groups that it requires.
                scopes[place].has_left_out_cases |=
                    !self.left_out.is_empty() && self.grades.of_group(index).is_none();
            }
        }
        for place in self.left_out.iter().flat_map(|input| expectations.places_covering(input)) {
            scopes[place].has_left_out_cases = true;
        }
        scopes
    }

    /// Where nothing is scored, a group has the verdict of its first case to fail.
    fn wrong_grade(&self, expected: &ExpectedVerdicts, scope: &Scope) -> Option<String> {
        let (wanted, group) = (expected.grade.first()?, &expected.cases.as_ref()?.name);
        let actual = match scope.groups.first() {
            Some(&place) => self.grades.of_group(place).map(|grade| grade.verdict),
            None => Some(scope.first_failure().map_or(Verdict::Accepted, |first| first.verdict)),
        };
        match actual {
            Some(verdict) if expected.grade.contains(&verdict) => None,
            Some(verdict) => Some(format!("{group} is {verdict}, not {wanted}")),
            None => Some(format!("{group} has no verdict, and should be {wanted}")),
        }
    }

    /// A package's grader may reject a solution that has passed every case.
    fn rejection(&self) -> Option<String> {
        let verdict = self.grades.rejection(self.groups).filter(|_| self.has_passed_all())?;
        Some(format!("its grader gives it {verdict}"))
    }

    fn why_not_partial(&self) -> Option<String> {
        let most = max_total(self.groups);
        let Some(score) = self.grades.total(self.groups) else {
            let is_flawless = self.results.iter().all(|result| result.verdict.is_pass());
            return is_flawless.then(|| "it passes every case".into());
        };
        let is_rejected = score <= 0.0 && !self.grades.is_accepted(self.groups);
        let out_of = most.map(|most| format!(" of {most}")).unwrap_or_default();
        (is_rejected || most.is_some_and(|most| most <= score + SCORE_SLACK))
            .then(|| format!("it scores {score}{out_of}"))
    }

    fn wrong_score(&self, expected: &ExpectedVerdicts, scope: &Scope) -> Option<String> {
        let wanted = expected.score.as_ref()?;
        let actual = match expected.cases {
            None => vec![self.grades.total(self.groups)],
            Some(_) => scope.groups.iter().map(|&group| self.grades.points(group)).collect(),
        };
        if actual.is_empty() || actual.contains(&None) {
            return Some(format!("a score is expected{}, but there is none", place_of(expected)));
        }
        let (least, most) = (wanted.start(), wanted.end());
        let allowed = least - SCORE_SLACK..=most + SCORE_SLACK;
        let wrong = actual.iter().flatten().find(|score| !allowed.contains(score))?;
        let up_to = if least == most { String::new() } else { format!(" to {most}") };
        Some(format!("it scores {wrong}{}, not {least}{up_to}", place_of(expected)))
    }
}

impl Scope<'_> {
    /// In the order of their names, which is the order in which a judge runs them.
    fn first_failure(&self) -> Option<&JobResult> {
        let failures =
            self.results.iter().filter(|result| result.verdict_in_package().is_failure());
        failures
            .min_by_key(|result| result.id.rsplit_once('.').map_or(&*result.id, |(stem, _)| stem))
            .copied()
    }
}

fn absent_verdict(expected: &ExpectedVerdicts, scope: &Scope) -> Option<String> {
    let wanted = expected.required_name()?;
    let is_wanted = |result: &&JobResult| expected.required.contains(&result.verdict_in_package());
    (!scope.results.iter().any(is_wanted))
        .then(|| format!("no case{} is {wanted}", place_of(expected)))
}

fn absent_message(expected: &ExpectedVerdicts, was_heard: bool) -> Option<String> {
    let words = expected.message.as_ref().filter(|_| !was_heard)?;
    Some(format!("no message{} holds `{words}`", place_of(expected)))
}

/// ` in secret/large`, or nothing for an expectation of every case.
fn place_of(expected: &ExpectedVerdicts) -> String {
    expected.cases.as_ref().map(|cases| format!(" in {}", cases.name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::packages::{CaseSet, Members};
    use crate::features::scoring::Combine;
    use crate::features::scoring::ScorePart;
    use crate::model::JobId;
    use crate::model::Verdict::*;

    /// The cases are `data/1.in` and so on, and each is worth 10 points.
    fn remark(expected: ExpectedVerdicts, verdicts: &[Verdict]) -> Option<String> {
        let result = |(number, verdict): (usize, &Verdict)| {
            let mut result = JobResult::new(
                JobId { engine: "", case: &format!("data/{number}.in") },
                &verdict.because("too few"),
            );
            result.set_score_part(Some(ScorePart { group: 0, points: 10.0, position: number }));
            result
        };
        let results = Vec::from_iter((1..).zip(verdicts).map(result));
        let cases = verdicts.len();
        let group = ScoreGroup {
            combine: Combine::Sum,
            cases,
            max_score: 10.0 * cases as f64,
            ..ScoreGroup::default()
        };
        let (results, groups) = (&Vec::from_iter(&results), &[group]);
        let found = SolutionResults {
            results,
            groups,
            grades: &Grades::of(groups, results, &mut |_, _| None),
            subtasks: &[None],
            left_out: &[],
        };
        let expectations = Expectations::new(vec![expected]);
        let unmet = found.forbidden_verdicts(&expectations).into_iter();
        unmet.chain(found.shortfalls(&expectations).unmet).next().map(|unmet| unmet.remark)
    }

    #[test]
    fn a_failing_solution_must_fail_in_its_own_way_and_no_other() {
        let of = |verdicts| remark(ExpectedVerdicts::failing_with(&[WrongAnswer]), verdicts);
        assert_eq!(of(&[Accepted, WrongAnswer, Skipped]), None);
        assert_eq!(of(&[Accepted]).unwrap(), "no case is WA");
        assert_eq!(of(&[WrongAnswer, TimeLimit]).unwrap(), "TLE at data/2.in is not permitted");
    }

    #[test]
    fn any_failure_of_its_own_rejects_a_solution() {
        assert_eq!(remark(ExpectedVerdicts::rejected(), &[MemoryLimit]), None);
        assert_eq!(
            remark(ExpectedVerdicts::rejected(), &[Accepted]).unwrap(),
            "no case is rejected"
        );
        assert_eq!(
            remark(ExpectedVerdicts::rejected(), &[BuildFailed]).unwrap(),
            "CE at data/1.in is not permitted"
        );
    }

    #[test]
    fn a_judge_error_is_named_before_an_earlier_failure() {
        let remark = remark(ExpectedVerdicts::accepted(), &[WrongAnswer, JudgeError]);
        assert_eq!(remark.unwrap(), "JE at data/2.in is not permitted");
    }

    #[test]
    fn an_expectation_of_some_cases_leaves_the_others_alone() {
        let cases =
            CaseSet { name: "2".into(), members: Members::Inputs(["data/2.in".into()].into()) };
        let of = |verdicts| {
            remark(
                ExpectedVerdicts {
                    cases: Some(cases.clone()),
                    ..ExpectedVerdicts::failing_with(&[WrongAnswer])
                },
                verdicts,
            )
        };
        assert_eq!(of(&[TimeLimit, WrongAnswer]), None);
        assert_eq!(of(&[WrongAnswer, Accepted]).unwrap(), "no case in 2 is WA");
    }

    #[test]
    fn a_score_must_be_in_its_range_and_a_partial_one_between_the_ends() {
        let scoring = ExpectedVerdicts { score: Some(15.0..=20.0), ..ExpectedVerdicts::default() };
        assert_eq!(remark(scoring.clone(), &[Accepted, Accepted]), None);
        assert_eq!(
            remark(scoring, &[Accepted, WrongAnswer]).unwrap(),
            "it scores 10, not 15 to 20"
        );
        let partial = ExpectedVerdicts { is_partial: true, ..ExpectedVerdicts::default() };
        assert_eq!(remark(partial.clone(), &[Accepted, WrongAnswer]), None);
        assert_eq!(remark(partial, &[Accepted]).unwrap(), "it scores 10 of 10");
    }
}
