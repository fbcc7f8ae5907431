//! The score groups that a config's suites make.

use super::suite_of;
use crate::config::{Scoring, Settings};
use crate::model::summary::{Combine, ScoreGroup};
use crate::model::{Case, ScorePart};
use crate::support::text::Printable;

/// One group for each suite, if any has points. Also gives each case its share.
pub fn of_suites(cases: &mut [Case], settings: &Settings) -> Option<Vec<ScoreGroup>> {
    let gradings = Vec::from_iter(settings.rulebook.suites.iter().map(|suite| &suite.grading));
    gradings.iter().find(|grading| grading.points.is_some())?;
    let suites = Vec::from_iter(cases.iter().map(|case| suite_of(&case.input, settings)));
    let mut groups = Vec::new();
    for (index, grading) in gradings.iter().enumerate() {
        groups.push(ScoreGroup {
            name: Printable::of(&grading.name),
            cases: suites.iter().filter(|&&suite| suite == Some(index)).count(),
            max_score: grading.points.unwrap_or(0.0),
            combine: match grading.scoring {
                Scoring::All => Combine::All,
                Scoring::Each => Combine::Sum,
                Scoring::Min => Combine::Min,
            },
            requires: grading.requires.clone(),
            ..ScoreGroup::default()
        });
    }
    for (case, suite) in cases.iter_mut().zip(suites) {
        case.share =
            suite.map(|group| ScorePart { group, points: groups[group].points_per_case() });
    }
    Some(groups)
}
