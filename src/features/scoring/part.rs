//! What each case adds to a score.

use serde::{Deserialize, Deserializer, Serialize};

use crate::model::summary::{JobResult, Summary};
use crate::model::{Case, Verdict};
use crate::support::extras::Extras;

#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    #[serde(rename = "share")]
    part: ScorePart,
}

impl Case {
    pub fn score_part(&self) -> Option<ScorePart> {
        self.extras.get::<Stored>().map(|stored| stored.part)
    }

    pub fn set_score_part(&mut self, part: Option<ScorePart>) {
        self.points = part.map(|part| part.points);
        set(&mut self.extras, part);
    }
}

impl JobResult {
    pub fn score_part(&self) -> Option<ScorePart> {
        self.extras.get::<Stored>().map(|stored| stored.part)
    }

    pub fn set_score_part(&mut self, part: Option<ScorePart>) {
        set(&mut self.extras, part);
    }
}

fn set(extras: &mut Extras, part: Option<ScorePart>) {
    match part {
        Some(part) => extras.store(Stored { part }),
        None => drop(extras.take::<Stored>()),
    }
}

pub fn read_parts(summary: &mut Summary) -> serde_json::Result<()> {
    summary.results.iter_mut().try_for_each(|result| result.extras.read_if::<Stored>("share"))
}

/// A case's part in a score.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ScorePart {
    /// Its place among the run's score groups.
    pub group: usize,
    /// What a plain pass is worth, before its group combines that.
    #[serde(deserialize_with = "unbounded_if_null")]
    pub points: f64,
    /// Its place among the group's cases and members, in the order that the package gives them.
    #[serde(default)]
    pub position: usize,
}

/// JSON has no infinity, so that is written as `null`.
pub fn unbounded_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
}

impl JobResult {
    /// The verdict that a package's own rules go by.
    pub fn verdict_in_package(&self) -> Verdict {
        if self.partly_accepted { Verdict::Accepted } else { self.verdict }
    }
}
