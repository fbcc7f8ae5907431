//! Whether each solution behaved as it was filed.

use super::Verification;
use super::timing::{Trial, Trials};
use crate::model::Verdict;
use crate::model::summary::{ExpectationCheck, JobResult, ScoreGroup, Scorer, Solution, Summary};
use crate::suite::ExpectedVerdicts;
use crate::support::text::Printable;

/// Scores that are this close are the same, written with fewer digits.
const SCORE_SLACK: f64 = 1e-4;

/// One way in which a solution is not as filed.
struct Breach {
    remark: String,
    /// The id of the case that shows it.
    case: Option<String>,
}

struct Conduct<'a> {
    trial: &'a Trial,
    solution: &'a Solution,
    results: &'a [&'a JobResult],
    groups: &'a [ScoreGroup],
    accepts_partial_marks: bool,
}

/// Fills in each solution's `filed`, and warns of those that could not be judged.
pub fn judge_all(
    summary: &mut Summary,
    trials: &Trials,
    verification: &Verification,
    package: &Printable,
) {
    let mut findings = Vec::new();
    for (solution, (_, results)) in summary.solutions.iter().zip(summary.results_by_engine()) {
        let Some(trial) = trials.get(&solution.engine) else {
            findings.push(None);
            continue;
        };
        let accepts_partial_marks =
            verification.package.is_some_and(|package| package.accepts_partial_marks());
        let conduct = Conduct {
            trial,
            solution,
            results: &results,
            groups: &summary.score_groups,
            accepts_partial_marks,
        };
        let (as_expected, breach) = match conduct.why_unjudged(summary) {
            Some(remark) => (None, Some(Breach { remark, case: None })),
            None => {
                let breach =
                    trial.filing.expectations.iter().find_map(|demand| conduct.breach_of(demand));
                (Some(breach.is_none()), breach)
            }
        };
        findings.push(Some(ExpectationCheck {
            package: package.clone(),
            expected: Printable::of(&trial.filing.label),
            as_expected,
            remark: breach.as_ref().map(|breach| Printable::of(&breach.remark)),
            counterexample: breach.and_then(|breach| breach.case),
        }));
    }
    for (solution, filed) in summary.solutions.iter_mut().zip(findings) {
        if let Some(ExpectationCheck { as_expected: None, remark: Some(why), .. }) =
            filed.as_ref().filter(|_| !summary.interrupted)
        {
            summary.warnings.push(format!("{} was not verified: {why}", solution.engine).into());
        }
        solution.check = filed;
    }
    // A build's message is wanted only where its failure was not foreseen.
    let is_settled = |engine: &Printable| {
        summary
            .solutions
            .iter()
            .any(|solution| solution.engine == *engine && solution.as_expected() != Some(false))
    };
    summary.failed_builds.retain(|build| !is_settled(&build.engine));
}

impl Conduct<'_> {
    fn why_unjudged(&self, summary: &Summary) -> Option<String> {
        let has_built =
            summary.failed_builds.iter().all(|build| build.engine != self.solution.engine);
        if let Some(why) = &self.trial.why_skipped {
            Some(why.clone())
        } else if self.solution.verdict == Verdict::BuildFailed && has_built {
            // Its interpreter is not installed.
            Some(self.results[0].message().into())
        } else if summary.interrupted {
            Some("the run was interrupted".into())
        } else if self.trial.filing.expectations.is_empty() {
            Some(format!("nothing says what to expect in `{}`", self.trial.filing.label))
        } else {
            None
        }
    }

    fn verdict_of(&self, result: &JobResult) -> Verdict {
        let has_marks = result.score.is_some_and(|score| score > 0.0);
        if self.accepts_partial_marks && has_marks { Verdict::Accepted } else { result.verdict }
    }

    fn breach_of(&self, demand: &ExpectedVerdicts) -> Option<Breach> {
        let is_covered = |result: &&JobResult| {
            result.verdict != Verdict::Skipped && self.trial.covers(demand, &result.id)
        };
        let results = Vec::from_iter(self.results.iter().copied().filter(is_covered));
        if let Some(result) = results.iter().find(|result| !demand.permits(self.verdict_of(result)))
        {
            let remark = format!("{} at {} is not permitted", result.verdict, result.id);
            return Some(Breach { remark, case: Some(result.id.clone()) });
        }
        let place =
            demand.cases.as_ref().map(|(pattern, _)| format!(" in {pattern}")).unwrap_or_default();
        let is_required = |result: &&JobResult| demand.required.contains(&self.verdict_of(result));
        let is_said =
            |words: &&String| results.iter().any(|result| result.message().contains(*words));
        let remark = if !demand.required.is_empty() && !results.iter().any(is_required) {
            let wanted = if demand.required.len() > 3 {
                "rejected".into()
            } else {
                demand.required[0].to_string()
            };
            format!("no case{place} is {wanted}")
        } else if let Some(words) = demand.message.as_ref().filter(|words| !is_said(words)) {
            format!("no message{place} holds `{words}`")
        } else {
            self.wrong_score(demand)?
        };
        Some(Breach { remark, case: None })
    }

    fn wrong_score(&self, demand: &ExpectedVerdicts) -> Option<String> {
        let Solution { score, max_score, verdict, .. } = self.solution;
        if demand.is_partial {
            return match score.zip(*max_score) {
                Some((score, most)) if 0.0 < score && score < most => None,
                Some((score, most)) => Some(format!("it scores {score} of {most}")),
                None => verdict.is_pass().then(|| "it passes every case".into()),
            };
        }
        let wanted = demand.score.as_ref()?;
        let mut scorer = Scorer::new(self.groups, self.results);
        let scores = match &demand.cases {
            None => vec![*score],
            Some((pattern, cases)) => {
                let is_named = |group: &ScoreGroup| {
                    *group.name == **pattern
                        || pattern.contains(['*', '{']) && cases.is_match(&*group.name)
                };
                let named = (0..self.groups.len()).filter(|&index| is_named(&self.groups[index]));
                named.map(|index| scorer.points(index)).collect()
            }
        };
        let Some(scores) =
            scores.into_iter().collect::<Option<Vec<f64>>>().filter(|scores| !scores.is_empty())
        else {
            return Some("a score is expected, but there is none".into());
        };
        let (least, most) = (wanted.start(), wanted.end());
        let wrong = scores
            .into_iter()
            .find(|score| !(least - SCORE_SLACK..=most + SCORE_SLACK).contains(score))?;
        Some(if least == most {
            format!("it scores {wrong}, not {least}")
        } else {
            format!("it scores {wrong}, not {least} to {most}")
        })
    }
}
