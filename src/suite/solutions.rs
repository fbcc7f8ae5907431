//! What has been said of a solution, by a package or by a config's `[[solution]]`.

use std::ops::RangeInclusive;

use globset::GlobBuilder;

use crate::config::{EngineRef, Expect, Settings, SolutionTable};
use crate::model::Verdict::{self, *};
use crate::support::error::{Error, Result, fail};
use crate::support::globs::PathPattern;
use crate::support::paths::{self, natural_key};
use crate::support::search::is_skipped_folder;

#[derive(Clone)]
pub struct DeclaredSolution {
    pub engine: EngineRef,
    /// What it is filed as, in a word or two.
    pub label: String,
    /// All must hold. There are none if nothing is said of it.
    pub expectations: Vec<ExpectedVerdicts>,
}

#[derive(Clone, Default)]
pub struct ExpectedVerdicts {
    /// The pattern of the cases that it is about, as written and as compiled. Absent for all.
    pub cases: Option<(String, PathPattern)>,
    /// When absent, any verdict that is the engine's own doing.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these, unless there are none.
    pub required: Vec<Verdict>,
    pub score: Option<RangeInclusive<f64>>,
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
    /// Those of the config. A source that several tables match goes by the first.
    pub fn configured(settings: &Settings) -> Result<Vec<Self>> {
        let mut solutions: Vec<Self> = Vec::new();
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
            for engine in engines_of(table, settings)? {
                if !solutions.iter().any(|earlier| earlier.engine == engine) {
                    solutions.push(Self {
                        engine,
                        label: label.clone(),
                        expectations: expectations.clone(),
                    });
                }
            }
        }
        Ok(solutions)
    }
}

fn engines_of(table: &SolutionTable, settings: &Settings) -> Result<Vec<EngineRef>> {
    let text = &table.engine;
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
    let is_visible = |entry: &walkdir::DirEntry| !is_skipped_folder(entry.path());
    let entries =
        walkdir::WalkDir::new(&start).min_depth(1).into_iter().filter_entry(is_visible).flatten();
    let mut found = Vec::from_iter(
        entries
            .map(walkdir::DirEntry::into_path)
            .filter(|path| glob.is_match(paths::path_between(&start, path))),
    );
    if found.is_empty() {
        fail!("no file matches the solution `{text}` in the config");
    }
    found.sort_by_cached_key(|path| natural_key(path));
    Ok(found.iter().map(|path| EngineRef::of_path(path, &settings.project)).collect())
}
