//! Which engine runs on which case. Nothing is built yet, so `list` and `--watch` can use this too.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::History;
use crate::config::{Answers, EngineRef, Rules, Settings, Shard};
use crate::engine::{NamedSource, Solvers};
use crate::judge::files_agree;
use crate::model::Case;
use crate::model::summary::ShardInfo;
use crate::suite::{RivalAnswer, SelectedCases};
use crate::support::digest::digest;
use crate::support::error::{Error, Result};
use crate::support::text::Printable;

pub struct JobList {
    /// Each case with the index of its assignment, in natural order.
    pub jobs: Vec<(Arc<Case>, usize)>,
    pub assignments: Vec<Assignment>,
    pub warnings: Vec<Printable>,
    pub notes: Vec<String>,
    pub shard: Option<ShardInfo>,
    /// Whether `--filter` or `--failed` left jobs out.
    pub is_partial: bool,
}

/// One engine, with the rules of the cases that it is to run.
pub struct Assignment {
    /// Absent if nothing names one.
    pub engine: Option<NamedSource>,
    pub rules: Rules,
    pub answers: Answers,
    /// The cases' folder.
    pub folder: PathBuf,
}

impl JobList {
    /// Every job of the selected cases, whatever `--failed` and `--shard` say.
    pub fn of(selected: SelectedCases, settings: &Settings, solvers: &Solvers) -> Result<Self> {
        let mut jobs = Vec::new();
        let mut assignments = Vec::new();
        let mut notes = selected.notes;
        let mut side_files = selected.side_files;
        let mut warnings = selected.warnings;
        for mut group in selected.groups {
            let by_folder = || {
                default_engine(&group.folder, settings, solvers)
                    .map(|named| group.rules.invocation.engine(named))
            };
            let named = group.rules.engine.clone().or_else(by_folder);
            let resolve =
                |named: EngineRef| NamedSource::resolve(&named, &group.folder, settings, solvers);
            let engine = named.map(resolve).transpose()?;
            let passes_arguments =
                engine.as_ref().is_some_and(|engine| engine.source.passes_arguments());
            group.read_directives(passes_arguments, &mut side_files, &settings.project)?;
            if let Some(case) =
                group.cases.iter().find(|case| !passes_arguments && !case.arguments.is_empty())
            {
                warnings.push(format!(
                    "{} has ARGS, but the command has no {{case.args}} to take them",
                    case.id()
                ));
            }
            jobs.extend(group.cases.into_iter().map(|case| (Arc::new(case), assignments.len())));
            assignments.push(Assignment {
                engine,
                rules: group.rules,
                answers: group.answers,
                folder: group.folder,
            });
        }
        let disagreements =
            selected.rival_answers.iter().filter_map(|rival| disagreement(rival, settings));
        notes.extend(side_files.notes(jobs.iter().map(|(case, _)| &**case)));
        let warnings = warnings.into_iter().chain(disagreements).map(Printable::from).collect();
        Ok(Self {
            jobs,
            assignments,
            warnings,
            notes,
            shard: None,
            is_partial: selected.is_partial,
        })
    }

    /// The jobs that the settings ask for.
    pub fn select(settings: &Settings, solvers: &Solvers) -> Result<Self> {
        let mut list = Self::of(SelectedCases::find(settings)?, settings, solvers)?;
        if settings.selection.only_failed {
            list.keep_failed(&History::load(&settings.project)?)?;
        }
        if let Some(shard) = settings.selection.shard {
            list.keep_share(shard, settings);
        }
        Ok(list)
    }

    /// Leaves at least one job.
    fn keep_failed(&mut self, history: &History) -> Result<()> {
        let count = self.jobs.len();
        self.jobs.retain(|(case, index)| {
            history.has_failed(self.assignments[*index].engine_name(), &case.id())
        });
        self.is_partial |= self.jobs.len() < count;
        if self.jobs.is_empty() {
            return Err(Error::NoCases(
                "no case failed when it last ran, so --failed selects none".into(),
            ));
        }
        Ok(())
    }

    fn keep_share(&mut self, Shard { index, count }: Shard, settings: &Settings) {
        // Shards may be checked out anywhere, and a command may name its program by a full path.
        let checkout = settings.project.root().display().to_string().escape_debug().to_string();
        let describe = |assignment: &Assignment| {
            format!("{} {:?}", assignment.engine_name(), assignment.rules).replace(&checkout, "")
        };
        let descriptions: Vec<String> = self.assignments.iter().map(describe).collect();
        let described =
            self.jobs.iter().map(|(case, index)| format!("{} {}", case.id(), descriptions[*index]));
        self.shard = Some(ShardInfo {
            index,
            count,
            suite: digest(described),
            suite_cases: self.jobs.len(),
        });
        self.jobs = self.jobs.drain(..).skip(index - 1).step_by(count).collect();
    }
}

impl Assignment {
    /// Empty if there is no engine.
    pub fn engine_name(&self) -> &str {
        self.engine.as_ref().map_or("", |engine| &engine.name)
    }
}

/// The engine of the cases in `folder` where none is named: the nearest folder with an engine's name.
fn default_engine(folder: &Path, settings: &Settings, solvers: &Solvers) -> Option<EngineRef> {
    let is_engine =
        |name: &&str| settings.catalog.engines.contains_key(*name) || solvers.contains_key(*name);
    let folder = settings.project.absolute(folder);
    let name = folder.iter().rev().filter_map(|name| name.to_str()).find(is_engine)?;
    Some(name.to_owned().into())
}

fn disagreement(
    RivalAnswer { used, other, .. }: &RivalAnswer,
    settings: &Settings,
) -> Option<String> {
    let agree = files_agree(&settings.project.absolute(used), &settings.project.absolute(other));
    (!agree)
        .then(|| format!("{} and {} disagree; using the first", used.display(), other.display()))
}
