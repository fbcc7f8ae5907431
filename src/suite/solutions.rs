//! What has been said of a solution, by a package or by a config's `[[solution]]`.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use globset::GlobBuilder;

use super::case_set::CaseSet;
use crate::config::{EngineRef, Expect, Settings, SolutionTable};
use crate::model::Verdict::{self, *};
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::paths::{self, natural_key};
use crate::support::search::{is_skipped_folder, search};

#[derive(Clone)]
pub struct DeclaredSolution {
    pub engine: EngineRef,
    /// What it is filed as, in a word or two.
    pub label: String,
    /// All must hold. There are none if nothing is said of it.
    pub expectations: Vec<ExpectedVerdicts>,
    /// Whether its package singles it out as the one to go by.
    pub is_main: bool,
    /// Why what is said of it cannot be true, whatever it does.
    pub impossibility: Option<String>,
}

#[derive(Clone, Default)]
pub struct ExpectedVerdicts {
    /// The cases that it is about. Absent for all.
    pub cases: Option<CaseSet>,
    /// When absent, any verdict that is the engine's own doing.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these, unless there are none.
    pub required: Vec<Verdict>,
    pub score: Option<RangeInclusive<f64>>,
    /// The group that `cases` names must, as a whole, get one of these, unless there are none.
    pub grade: Vec<Verdict>,
    /// It must earn some of the points, and not all.
    pub is_partial: bool,
    /// The checker must say this of some case.
    pub message: Option<String>,
    pub timing: TimingRole,
}

/// What a solution's times say about the time limit.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TimingRole {
    /// Fast if it may not get TLE, and slow if it must.
    #[default]
    ByVerdicts,
    Fast,
    Slow,
    Unused,
}

impl ExpectedVerdicts {
    pub fn accepted() -> Self {
        Self { permitted: Some(vec![Accepted]), ..Self::default() }
    }

    pub fn rejected() -> Self {
        Self {
            required: vec![WrongAnswer, TimeLimit, MemoryLimit, OutputLimit, RuntimeError],
            ..Self::default()
        }
    }

    /// Some case gets one of these, and the rest do too or pass.
    pub fn failing_with(verdicts: &[Verdict]) -> Self {
        let timing =
            if verdicts == [TimeLimit] { TimingRole::ByVerdicts } else { TimingRole::Unused };
        Self {
            permitted: Some([verdicts, &[Accepted]].concat()),
            required: verdicts.into(),
            timing,
            ..Self::default()
        }
    }

    pub fn permits(&self, verdict: Verdict) -> bool {
        match &self.permitted {
            Some(permitted) => permitted.contains(&verdict),
            None => verdict.is_pass() || verdict.blames_engine(),
        }
    }

    /// Whether it is about every case, and permits nothing but a pass.
    pub fn demands_a_pass(&self) -> bool {
        let has_only_passes = |verdicts: &Vec<Verdict>| verdicts.iter().all(|own| own.is_pass());
        self.cases.is_none() && self.permitted.as_ref().is_some_and(has_only_passes)
    }

    /// What some case must be, in one word. Absent if nothing is required.
    pub fn required_name(&self) -> Option<String> {
        let takes_any_failure = [WrongAnswer, TimeLimit, RuntimeError]
            .iter()
            .all(|verdict| self.required.contains(verdict));
        self.required
            .first()
            .map(|first| if takes_any_failure { "rejected".into() } else { first.to_string() })
    }

    /// Never [`TimingRole::ByVerdicts`].
    pub fn timing_role(&self) -> TimingRole {
        match self.timing {
            TimingRole::ByVerdicts if self.required == [TimeLimit] => TimingRole::Slow,
            TimingRole::ByVerdicts if !self.permits(TimeLimit) => TimingRole::Fast,
            TimingRole::ByVerdicts => TimingRole::Unused,
            declared => declared,
        }
    }
}

impl DeclaredSolution {
    /// Whether this absolute path is the solution, a folder that holds it, or one of its files.
    pub fn is_at(&self, path: &Path) -> bool {
        let own = self.engine.path();
        own.starts_with(path) || path.starts_with(own)
    }

    /// Those of the config. A source that several tables match goes by the first.
    pub fn configured(
        settings: &Settings,
        notices: &mut Vec<Notice>,
        cancel: &Cancel,
    ) -> Result<Vec<Self>> {
        let mut solutions = Vec::new();
        let mut seen = HashSet::new();
        for table in &settings.solutions {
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
) -> Result<Vec<EngineRef>> {
    let text = table.engine.get_ref();
    let folder = &settings.catalog.folder;
    if folder.join(text).exists() {
        return Ok(vec![EngineRef::of_path(&folder.join(text), &settings.project)]);
    }
    let Some(wildcard) = text.find(['*', '?']).filter(|_| !text.contains(' ')) else {
        return Ok(vec![EngineRef { folder: folder.clone(), ..text.clone().into() }]);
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
    Ok(found.iter().map(|path| EngineRef::of_path(path, &settings.project)).collect())
}
