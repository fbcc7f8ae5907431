//! What a config says of points, and of how its solutions should fare.

use serde::Deserialize;
use toml::Spanned;

use super::options::values::{NonNegative, like_flag};
use super::options::words::one_or_many;
use crate::model::Verdict;

/// The place of a `[[suite]]` among the config's.
pub type SuiteIndex = usize;

pub const SUITE_KEYS: [&str; 5] = ["match", "name", "points", "scoring", "requires"];
pub const SOLUTION_KEYS: [&str; 3] = ["engine", "expect", "score"];

/// The keys of a `[[suite]]` that are not flags.
#[derive(Deserialize)]
pub struct SuiteHeader {
    #[serde(rename = "match")]
    pub pattern: Spanned<String>,
    name: Option<String>,
    #[serde(default, deserialize_with = "like_flag")]
    points: Option<NonNegative>,
    scoring: Option<Scoring>,
    #[serde(default, deserialize_with = "one_or_many")]
    requires: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    All,
    Each,
    Min,
}

pub struct Grading {
    pub name: String,
    pub points: Option<f64>,
    pub scoring: Scoring,
    pub requires: Vec<SuiteIndex>,
}

/// A `[[solution]]` table.
#[derive(Clone, Deserialize)]
pub struct SolutionTable {
    pub engine: String,
    pub expect: Option<Expect>,
    #[serde(default, deserialize_with = "like_flag")]
    pub score: Option<NonNegative>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub enum Expect {
    Verdict(Verdict),
    Rejected,
}

impl TryFrom<String> for Expect {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        use Verdict::*;
        let named = [Accepted, WrongAnswer, TimeLimit, MemoryLimit, RuntimeError];
        let verdict =
            named.into_iter().find(|verdict| verdict.to_string().eq_ignore_ascii_case(&text));
        match verdict {
            Some(verdict) => Ok(Self::Verdict(verdict)),
            None if text == "rejected" => Ok(Self::Rejected),
            None => Err(format!("`{text}` is none of AC, WA, TLE, MLE, RE and rejected")),
        }
    }
}

impl SuiteHeader {
    fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(self.pattern.get_ref())
    }

    /// The grading of the suite at `index` among `all`.
    pub fn grading(index: SuiteIndex, all: &[Self]) -> Result<Grading, String> {
        let suite = &all[index];
        let name = suite.name();
        if suite.name.is_some() && all[..index].iter().any(|earlier| earlier.name() == name) {
            return Err(format!("two suites are named `{name}`"));
        }
        if suite.points.is_none() && (suite.scoring.is_some() || !suite.requires.is_empty()) {
            return Err(format!(
                "the suite `{name}` needs `points`, since it has `scoring` or `requires`"
            ));
        }
        let requires = suite.required(all)?;
        let mut reached = requires.clone();
        let mut next = 0;
        while let Some(&other) = reached.get(next) {
            if other == index {
                return Err(format!("the suite `{name}` requires itself, by way of `requires`"));
            }
            let further = all[other].required(all).unwrap_or_default();
            reached.extend(Vec::from_iter(
                further.into_iter().filter(|index| !reached.contains(index)),
            ));
            next += 1;
        }
        let points = suite.points.map(|NonNegative(points)| points);
        Ok(Grading {
            name: name.into(),
            points,
            scoring: suite.scoring.unwrap_or_default(),
            requires,
        })
    }

    fn required(&self, all: &[Self]) -> Result<Vec<SuiteIndex>, String> {
        let place = |name: &String| {
            let found = all.iter().position(|suite| suite.name() == name);
            found.ok_or_else(|| format!("`requires` names `{name}`, but no suite has that name"))
        };
        self.requires.iter().map(place).collect()
    }
}
