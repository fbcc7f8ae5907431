//! The solutions that a config's `[[solution]]` tables declare.

use std::collections::HashSet;

use globset::GlobBuilder;
use serde::Deserialize;
use toml::Spanned;

use crate::config::options::values::{NonNegative, like_flag};
use crate::config::{ConfigTable, ConfigText, ProgramRef, Settings};
use crate::features::packages::{DeclaredSolution, ExpectedVerdicts};
use crate::model::Verdict;
use crate::model::Verdict::*;
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::{self, natural_key};
use crate::support::search::{is_skipped_folder, search};

pub const TABLES: ConfigTable =
    ConfigTable { name: "solution", keys: &["engine", "expect", "score"], read };

pub fn solution_tables(settings: &Settings) -> &[SolutionTable] {
    settings.extras.get::<Vec<SolutionTable>>().map_or(&[], Vec::as_slice)
}

fn read(text: &ConfigText, extras: &mut Extras) -> Result<()> {
    #[derive(Deserialize)]
    struct Tables {
        #[serde(default)]
        solution: Vec<SolutionTable>,
    }
    let mut tables = text.part::<Tables>()?.solution;
    for table in &mut tables {
        table.line = text.lines.line(table.engine.span().start);
    }
    extras.set(tables);
    Ok(())
}

/// A `[[solution]]` table.
#[derive(Clone, Deserialize)]
pub struct SolutionTable {
    pub engine: Spanned<String>,
    pub expect: Option<Expect>,
    #[serde(default, deserialize_with = "like_flag")]
    pub score: Option<NonNegative>,
    /// The line of its `engine`.
    #[serde(skip)]
    pub line: usize,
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

impl DeclaredSolution {
    /// Those of the config. A source that several tables match goes by the first.
    pub fn configured(
        settings: &Settings,
        notices: &mut Vec<Notice>,
        cancel: &Cancel,
    ) -> Result<Vec<Self>> {
        let mut solutions = Vec::new();
        let mut seen = HashSet::new();
        for table in solution_tables(settings) {
            let score = table.score.map(|score| score.0);
            let (label, expectation) = match (table.expect, score) {
                (None, Some(score)) => (format!("score {score}"), ExpectedVerdicts::default()),
                (None | Some(Expect::Verdict(Accepted)), _) => {
                    ("AC".into(), ExpectedVerdicts::accepted())
                }
                (Some(Expect::Verdict(verdict)), _) => {
                    (verdict.to_string(), ExpectedVerdicts::failing_with(&[verdict]))
                }
                (Some(Expect::Rejected), _) => ("rejected".into(), ExpectedVerdicts::rejected()),
            };
            let expectations =
                vec![ExpectedVerdicts { score: score.map(|score| score..=score), ..expectation }];
            let mut engines = engines_of(table, settings, cancel)?;
            engines.retain(|engine| seen.insert(engine.clone()));
            if engines.is_empty() {
                let place = Location::Setting(settings.config_path(), Some(table.line));
                notices
                    .push(place.unverified("an earlier [[solution]] has all that this one names"));
            }
            let solution = |engine| Self {
                engine,
                label: label.clone(),
                expectations: expectations.clone(),
                is_main: false,
                impossibility: None,
            };
            solutions.extend(engines.into_iter().map(solution));
        }
        Ok(solutions)
    }
}

fn engines_of(
    table: &SolutionTable,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<Vec<ProgramRef>> {
    let text = table.engine.get_ref();
    let folder = &settings.catalog.folder;
    if folder.join(text).exists() {
        return Ok(vec![ProgramRef::of_path(&folder.join(text), &settings.project)]);
    }
    let Some(wildcard) = text.find(['*', '?']).filter(|_| !text.contains(' ')) else {
        return Ok(vec![ProgramRef { folder: folder.clone(), ..text.clone().into() }]);
    };
    let (start, pattern) = text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    let glob = glob
        .map_err(|error| {
            Error::Failed(format!("the solution `{text}` is not a glob: {}", error.kind()))
        })?
        .compile_matcher();
    let start = paths::resolve(folder, start);
    let mut found = Vec::new();
    for entry in search(&start, cancel, |folder| !is_skipped_folder(folder)) {
        let path = entry?.path;
        if path != start
            && !is_skipped_folder(&path)
            && glob.is_match(paths::path_between(&start, &path))
        {
            found.push(path);
        }
    }
    if found.is_empty() {
        fail!("no file matches the solution `{text}` in the config");
    }
    found.sort_by_cached_key(|path| natural_key(path));
    Ok(found.iter().map(|path| ProgramRef::of_path(path, &settings.project)).collect())
}
