//! Whether one solution's results are what was said of it.

use std::path::Path;

use crate::model::Verdict;
use crate::model::summary::{Grades, JobResult, SCORE_SLACK, ScoreGroup, max_total};
use crate::suite::{CasePatterns, ExpectedVerdicts};

/// All that is said of one solution.
pub struct Expectations {
    of_every_case: Vec<ExpectedVerdicts>,
    of_some_cases: Vec<ExpectedVerdicts>,
    /// One for each of `of_some_cases`.
    patterns: CasePatterns,
}

impl Expectations {
    pub fn new(all: Vec<ExpectedVerdicts>) -> Self {
        let patterns = CasePatterns::new(all.iter().filter_map(|own| own.cases.clone()).collect());
        let (of_every_case, of_some_cases) = all.into_iter().partition(|own| own.cases.is_none());
        Self { of_every_case, of_some_cases, patterns }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ExpectedVerdicts> {
        self.of_every_case.iter().chain(&self.of_some_cases)
    }

    /// Those that are about the case with this input.
    pub fn covering(&self, input: &Path) -> impl Iterator<Item = &ExpectedVerdicts> {
        let places = self.patterns.covering(input).into_iter();
        self.of_every_case.iter().chain(places.map(|place| &self.of_some_cases[place]))
    }
}

/// All of one solution's results, with what it takes to read them.
pub struct SolutionResults<'a> {
    pub results: &'a [&'a JobResult],
    pub groups: &'a [ScoreGroup],
    pub grades: &'a Grades,
}

#[derive(Debug, PartialEq)]
pub struct UnmetExpectation {
    pub remark: String,
    /// The id of the case that shows it.
    pub case: Option<String>,
}

impl SolutionResults<'_> {
    /// The first case whose verdict is not permitted. A judge error goes before all else, even where
    /// nothing is said of the case, since it may be what explains the rest.
    pub fn forbidden_verdict(&self, expectations: &Expectations) -> Option<UnmetExpectation> {
        let foresees_an_error = expectations.iter().any(|own| own.permits(Verdict::JudgeError));
        let is_unforeseen_error =
            |result: &&&JobResult| result.verdict == Verdict::JudgeError && !foresees_an_error;
        let is_forbidden = |result: &&&JobResult| {
            let mut covering = expectations.covering(result.id.as_ref());
            result.verdict.is_about_the_engine()
                && covering.any(|expected| !expected.permits(result.verdict_in_package()))
        };
        let first = self
            .results
            .iter()
            .find(is_unforeseen_error)
            .or_else(|| self.results.iter().find(is_forbidden))?;
        let remark = format!("{} at {} is not permitted", first.verdict, first.id);
        Some(UnmetExpectation { remark, case: Some(first.id.clone()) })
    }

    /// The first thing that is expected of the results together, and that they lack.
    pub fn shortfall(&self, expectations: &Expectations) -> Option<UnmetExpectation> {
        let Expectations { of_every_case, of_some_cases, patterns } = expectations;
        let mut covered = vec![Vec::new(); of_some_cases.len()];
        for &result in self.results {
            for place in patterns.covering(result.id.as_ref()) {
                covered[place].push(result);
            }
        }
        let mut group_scores = vec![Vec::new(); of_some_cases.len()];
        for (index, group) in self.groups.iter().enumerate() {
            for place in patterns.naming(&group.name) {
                group_scores[place].push(self.grades.points(index));
            }
        }
        let lack = |expected: &ExpectedVerdicts, results: &[&JobResult], own: &[Option<f64>]| {
            self.absent_verdict_or_message(expected, results)
                .or_else(|| expected.is_partial.then(|| self.why_not_partial()).flatten())
                .or_else(|| wrong_score(expected, own))
        };
        let of_whole = of_every_case
            .iter()
            .map(|own| lack(own, self.results, &[self.grades.total(self.groups)]));
        let of_parts = of_some_cases.iter().enumerate();
        let of_parts =
            of_parts.map(|(place, own)| lack(own, &covered[place], &group_scores[place]));
        Some(UnmetExpectation { remark: of_whole.chain(of_parts).flatten().next()?, case: None })
    }

    pub fn has_passed_all(&self) -> bool {
        self.results.iter().all(|result| result.verdict_in_package().is_pass())
    }

    fn absent_verdict_or_message(
        &self,
        expected: &ExpectedVerdicts,
        covered: &[&JobResult],
    ) -> Option<String> {
        let place =
            expected.cases.as_ref().map(|cases| format!(" in {}", cases.text)).unwrap_or_default();
        if let Some(wanted) = expected.required_name()
            && !covered
                .iter()
                .any(|result| expected.required.contains(&result.verdict_in_package()))
        {
            return Some(format!("no case{place} is {wanted}"));
        }
        let words = expected.message.as_ref()?;
        let is_said = covered.iter().any(|result| result.message().contains(words));
        (!is_said).then(|| format!("no message{place} holds `{words}`"))
    }

    fn why_not_partial(&self) -> Option<String> {
        let is_flawless = self.results.iter().all(|result| result.verdict.is_pass());
        match self.grades.total(self.groups).zip(max_total(self.groups)) {
            Some((score, most))
                if score <= 0.0 && !self.grades.is_accepted(self.groups) || most <= score =>
            {
                Some(format!("it scores {score} of {most}"))
            }
            None if is_flawless => Some("it passes every case".into()),
            _ => None,
        }
    }
}

/// `actual` has the total, or the score of each group that the expectation names.
fn wrong_score(expected: &ExpectedVerdicts, actual: &[Option<f64>]) -> Option<String> {
    let wanted = expected.score.as_ref()?;
    if actual.is_empty() || actual.contains(&None) {
        return Some("a score is expected, but there is none".into());
    }
    let (least, most) = (wanted.start(), wanted.end());
    let allowed = least - SCORE_SLACK..=most + SCORE_SLACK;
    let wrong = actual.iter().flatten().find(|score| !allowed.contains(score))?;
    let up_to = if least == most { String::new() } else { format!(" to {most}") };
    Some(format!("it scores {wrong}, not {least}{up_to}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict::*;
    use crate::model::summary::Combine;
    use crate::model::{JobId, ScorePart};
    use crate::suite::CasePattern;
    use crate::support::globs::PathPattern;

    /// The cases are `data/1.in` and so on, and each is worth 10 points.
    fn remark(expected: ExpectedVerdicts, verdicts: &[Verdict]) -> Option<String> {
        let result = |(number, verdict): (usize, &Verdict)| JobResult {
            share: Some(ScorePart { group: 0, points: 10.0, position: number }),
            ..JobResult::new(
                JobId { engine: "", case: &format!("data/{number}.in") },
                &verdict.because("too few"),
            )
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
        let own = SolutionResults {
            results,
            groups,
            grades: &Grades::of(groups, results, &mut |_, _| None),
        };
        let expectations = Expectations::new(vec![expected]);
        own.forbidden_verdict(&expectations)
            .or_else(|| own.shortfall(&expectations))
            .map(|unmet| unmet.remark)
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
        let cases = CasePattern {
            text: "2".into(),
            glob: PathPattern::new("2").unwrap(),
            folder: "data".into(),
        };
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

    #[test]
    fn a_message_must_be_said_of_some_case() {
        let saying = |words: &str| ExpectedVerdicts {
            message: Some(words.into()),
            ..ExpectedVerdicts::default()
        };
        assert_eq!(remark(saying("few"), &[WrongAnswer]), None);
        assert_eq!(remark(saying("many"), &[WrongAnswer]).unwrap(), "no message holds `many`");
    }
}
