//! What a config says of points.

use std::collections::HashMap;

use serde::Deserialize;
use toml::Spanned;

use super::options::exclude_pattern::{ExcludePattern, exclude_patterns};
use super::options::values::{NonNegative, like_flag};
use super::options::words::one_or_many;
use crate::support::order::dependency_order;

/// The place of a `[[suite]]` among the config's.
pub type SuiteIndex = usize;

pub const SUITE_KEYS: [&str; 7] =
    ["match", "exclude", "name", "points", "scoring", "requires", "hidden"];

/// The keys of a `[[suite]]` that do not say how a case is run.
#[derive(Deserialize)]
pub struct SuiteHeader {
    #[serde(rename = "match")]
    pub pattern: Spanned<String>,
    #[serde(default, deserialize_with = "exclude_patterns")]
    pub exclude: Vec<ExcludePattern>,
    name: Option<String>,
    #[serde(default, deserialize_with = "like_flag")]
    points: Option<NonNegative>,
    scoring: Option<Scoring>,
    #[serde(default, deserialize_with = "one_or_many")]
    requires: Vec<String>,
    #[serde(default)]
    hidden: bool,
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
    /// Whether the config gives that name, which is otherwise the suite's pattern.
    pub is_named: bool,
    pub points: Option<f64>,
    pub scoring: Scoring,
    pub requires: Vec<SuiteIndex>,
    /// Whether feedback gives only the verdicts of its cases.
    pub is_hidden: bool,
}

impl SuiteHeader {
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(self.pattern.get_ref())
    }
}

/// The grading of each suite, or else the first suite that is wrong, and why.
pub fn gradings(suites: &[SuiteHeader]) -> Result<Vec<Grading>, (SuiteIndex, String)> {
    let mut by_name = HashMap::new();
    for (index, suite) in suites.iter().enumerate() {
        let name = suite.name();
        if *by_name.entry(name).or_insert(index) != index && suite.name.is_some() {
            return Err((index, format!("two suites are named `{name}`")));
        }
    }
    let grading = |(index, suite): (SuiteIndex, &SuiteHeader)| {
        Grading::of(suite, &by_name).map_err(|why| (index, why))
    };
    let gradings: Vec<_> = suites.iter().enumerate().map(grading).collect::<Result<_, _>>()?;
    match dependency_order(gradings.len(), |index| gradings[index].requires.clone()).cycle {
        Some(index) => {
            let name = &gradings[index].name;
            Err((index, format!("the suite `{name}` requires itself, by way of `requires`")))
        }
        None => Ok(gradings),
    }
}

impl Grading {
    fn of(suite: &SuiteHeader, by_name: &HashMap<&str, SuiteIndex>) -> Result<Self, String> {
        let name = suite.name();
        if suite.points.is_none() && (suite.scoring.is_some() || !suite.requires.is_empty()) {
            return Err(format!(
                "the suite `{name}` needs `points`, since it has `scoring` or `requires`"
            ));
        }
        let index_of = |required: &String| {
            let index = by_name.get(&**required).copied();
            index
                .ok_or_else(|| format!("`requires` names `{required}`, but no suite has that name"))
        };
        Ok(Self {
            name: name.into(),
            is_named: suite.name.is_some(),
            is_hidden: suite.hidden,
            points: suite.points.map(|NonNegative(points)| points),
            scoring: suite.scoring.unwrap_or_default(),
            requires: suite.requires.iter().map(index_of).collect::<Result<_, _>>()?,
        })
    }
}
