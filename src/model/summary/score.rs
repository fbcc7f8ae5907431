//! From the verdicts on cases to the points of groups.

use serde::{Deserialize, Serialize};

use super::JobResult;
use crate::support::order::dependency_order;
use crate::support::text::Printable;

/// Scores that are this close are the same, written with fewer digits.
pub const SCORE_SLACK: f64 = 1e-4;

/// Cases and other groups that are scored together. Groups refer to each other by their places.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreGroup {
    pub name: Printable,
    /// The groups that are nobody's member add up to the whole score.
    pub members: Vec<usize>,
    /// How many cases it holds itself, even if they are absent or were not selected.
    pub cases: usize,
    pub max_score: f64,
    pub combine: Combine,
    pub passing: Passing,
    /// Whether all that follows its first failure is left out.
    pub stops_at_failure: bool,
    /// It has no points unless these have all of theirs.
    pub requires: Vec<usize>,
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

/// What one case or group has earned.
#[derive(Clone, Copy)]
struct Earned {
    points: f64,
    /// Partial marks count as accepted, and only full marks as perfect.
    is_accepted: bool,
    is_perfect: bool,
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

/// One engine's points.
pub struct Scores<'a> {
    groups: &'a [ScoreGroup],
    /// One for each group. It is absent unless every case that bears on the group was judged.
    earned: Vec<Option<Earned>>,
}

impl<'a> Scores<'a> {
    pub fn of(groups: &'a [ScoreGroup], results: &[&JobResult]) -> Self {
        let mut cases = vec![Vec::new(); groups.len()];
        for result in results {
            if let Some(share) = result.share.filter(|share| share.group < groups.len()) {
                cases[share.group].push(Earned::on_case(result, share.points));
            }
        }
        let mut earned = vec![None; groups.len()];
        let needs = |index: usize| [&groups[index].members[..], &groups[index].requires].concat();
        for index in dependency_order(groups.len(), needs).items {
            earned[index] = groups[index].earned(&cases[index], &earned);
        }
        Self { groups, earned }
    }

    pub fn of_group(&self, group: usize) -> Option<f64> {
        self.earned[group].map(|earned| rounded(earned.points))
    }

    pub fn total(&self) -> Option<f64> {
        let points = outermost(self.groups).map(|group| Some(self.earned[group]?.points));
        points.sum::<Option<f64>>().map(rounded).filter(|_| !self.groups.is_empty())
    }
}

impl Earned {
    const NOTHING: Self = Self { points: 0.0, is_accepted: false, is_perfect: false };

    fn on_case(result: &JobResult, full_points: f64) -> Option<Self> {
        let score = result.score.unwrap_or(0.0);
        let is_perfect = result.verdict.is_pass();
        let earned = Self {
            points: score * full_points,
            is_accepted: is_perfect || score > 0.0,
            is_perfect,
        };
        result.verdict.is_about_the_engine().then_some(earned)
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

    /// `groups` holds what its members and the groups that it requires have earned.
    fn earned(&self, cases: &[Option<Earned>], groups: &[Option<Earned>]) -> Option<Earned> {
        let members = self.members.iter().map(|&member| groups[member]);
        let parts: Vec<Earned> = cases.iter().copied().chain(members).collect::<Option<_>>()?;
        let required: Vec<Earned> =
            self.requires.iter().map(|&group| groups[group]).collect::<Option<_>>()?;
        if cases.len() < self.cases || parts.is_empty() {
            None
        } else if required.iter().all(|group| group.is_perfect) {
            Some(self.combined(&parts))
        } else {
            Some(Earned::NOTHING)
        }
    }

    fn combined(&self, parts: &[Earned]) -> Earned {
        let failure =
            parts.iter().position(|part| !part.is_accepted).filter(|_| self.stops_at_failure);
        let parts = failure.map_or(parts, |at| &parts[..=at]);
        let is_perfect = parts.iter().all(|part| part.is_perfect);
        let is_accepted = match self.passing {
            Passing::Always => true,
            Passing::Any => parts.iter().any(|part| part.is_accepted),
            Passing::Every => parts.iter().all(|part| part.is_accepted),
        };
        let points = match self.combine {
            _ if !is_accepted => 0.0,
            Combine::All if is_perfect => self.max_score,
            combine => combine.of(&Vec::from_iter(parts.iter().map(|part| part.points))),
        };
        Earned { points, is_accepted, is_perfect }
    }
}

pub fn max_total(groups: &[ScoreGroup]) -> Option<f64> {
    let total = outermost(groups).map(|index| groups[index].max_score).sum();
    (!groups.is_empty()).then_some(rounded(total))
}

/// The groups that carry points and are nobody's member.
fn outermost(groups: &[ScoreGroup]) -> impl Iterator<Item = usize> + use<> {
    let mut counts = Vec::from_iter(groups.iter().map(|group| group.max_score > 0.0));
    for &member in
        groups.iter().flat_map(|group| &group.members).filter(|&&member| member < groups.len())
    {
        counts[member] = false;
    }
    (0..groups.len()).filter(move |&index| counts[index])
}

/// Three thirds of 100 must be 100. Adding zero turns the sum of nothing, which is -0, into 0.
pub fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict::{self, *};
    use crate::model::{JobId, Ruling, ScorePart};

    fn group(combine: Combine, cases: usize, max_score: f64) -> ScoreGroup {
        ScoreGroup { combine, cases, max_score, ..ScoreGroup::default() }
    }

    /// Each case is its group, its verdict and its share of the marks.
    fn total(groups: &[ScoreGroup], cases: &[(usize, Verdict, f64)]) -> Option<f64> {
        let result = |&(group, verdict, score): &(usize, Verdict, f64)| JobResult {
            share: Some(ScorePart { group, points: groups[group].points_per_case() }),
            ..JobResult::new(
                JobId { engine: "", case: "" },
                &Ruling { score, ..verdict.because("") },
            )
        };
        let results = Vec::from_iter(cases.iter().map(result));
        Scores::of(groups, &Vec::from_iter(&results)).total()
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
