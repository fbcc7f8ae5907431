//! From the verdicts on cases to the points of groups.

use serde::{Deserialize, Serialize};

use super::JobResult;
use crate::model::Verdict;
use crate::support::text::Printable;

/// Deeper prerequisites than this can only be a cycle in a damaged summary.
const DEEPEST: usize = 1000;

/// Cases and other groups that are scored together. Groups refer to each other by their places.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreGroup {
    pub name: Printable,
    /// The groups that are nobody's member add up to the whole score.
    pub members: Vec<usize>,
    /// How many cases it holds itself, selected or not.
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
pub struct Scorer<'a> {
    groups: &'a [ScoreGroup],
    cases: Vec<Vec<Earned>>,
    /// The outer option says whether the group has been worked out yet.
    known: Vec<Option<Option<Earned>>>,
}

impl<'a> Scorer<'a> {
    pub fn new(groups: &'a [ScoreGroup], results: &[&JobResult]) -> Self {
        let mut cases = vec![Vec::new(); groups.len()];
        for result in results.iter().filter(|result| result.verdict != Verdict::Skipped) {
            let Some(share) = result.share.filter(|share| share.group < groups.len()) else {
                continue;
            };
            let score = result.score.unwrap_or(0.0);
            let is_perfect = result.verdict.is_pass();
            cases[share.group].push(Earned {
                points: score * share.points,
                is_accepted: is_perfect || score > 0.0,
                is_perfect,
            });
        }
        Self { groups, cases, known: vec![None; groups.len()] }
    }

    /// Absent unless every case that bears on the group has run.
    pub fn points(&mut self, group: usize) -> Option<f64> {
        self.earned(group, 0).map(|earned| rounded(earned.points))
    }

    pub fn total(&mut self) -> Option<f64> {
        let points = outermost(self.groups).map(|group| Some(self.earned(group, 0)?.points));
        points.sum::<Option<f64>>().map(rounded).filter(|_| !self.groups.is_empty())
    }

    fn earned(&mut self, index: usize, depth: usize) -> Option<Earned> {
        if let Some(known) = *self.known.get(index).filter(|_| depth < DEEPEST)? {
            return known;
        }
        self.known[index] = Some(None);
        let group = &self.groups[index];
        let mut parts = self.cases[index].clone();
        if parts.len() < group.cases || parts.is_empty() && group.members.is_empty() {
            return None;
        }
        for &member in &group.members {
            parts.push(self.earned(member, depth + 1)?);
        }
        let mut earned = group.combined(&parts);
        for &required in &group.requires {
            if !self.earned(required, depth + 1)?.is_perfect {
                earned = Earned { points: 0.0, is_accepted: false, is_perfect: false };
            }
        }
        self.known[index] = Some(Some(earned));
        Some(earned)
    }
}

impl ScoreGroup {
    /// What each of its own cases is worth.
    pub fn points_per_case(&self) -> f64 {
        if self.combine == Combine::Sum {
            self.max_score / self.cases as f64
        } else {
            self.max_score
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
