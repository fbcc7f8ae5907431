//! Which engine runs on which case. Nothing is built yet, so `list` and `--watch` can use this too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::History;
use crate::config::{EngineRef, MissingAnswerPolicy, Rules, Settings, Shard};
use crate::engine::{NamedSource, Solvers};
use crate::judge::files_agree;
use crate::model::Case;
use crate::model::summary::{PackageReport, RunKind, ScoreGroup, ShardInfo};
use crate::suite::{CaseGroup, RivalAnswer, SelectedCases};
use crate::support::digest::digest;
use crate::support::error::{Error, Result};
use crate::support::text::Printable;

#[derive(Default)]
pub struct JobList {
    pub kind: RunKind,
    /// Each case with the index of an assignment, in natural order.
    pub jobs: Vec<(Arc<Case>, usize)>,
    pub assignments: Vec<Assignment>,
    pub score_groups: Vec<ScoreGroup>,
    pub packages: Vec<PackageReport>,
    pub warnings: Vec<Printable>,
    pub notes: Vec<String>,
    pub shard: Option<ShardInfo>,
    /// Whether `--filter` or `--failed` left jobs out.
    pub is_partial: bool,
}

/// One engine, with the rules of the cases that it is to run.
pub struct Assignment {
    /// Absent if nothing names one.
    pub engine: Option<Arc<NamedSource>>,
    pub rules: Arc<Rules>,
    pub answers: MissingAnswerPolicy,
    /// The cases' folder.
    pub folder: PathBuf,
}

/// Finds what each engine's name stands for, once however many folders it serves.
struct Resolver<'a> {
    settings: &'a Settings,
    solvers: &'a Solvers,
    kind: RunKind,
    known: HashMap<EngineRef, Arc<NamedSource>>,
}

impl Resolver<'_> {
    fn engines_of(&mut self, group: &CaseGroup) -> Result<Vec<Arc<NamedSource>>> {
        let mut named = group.rules.engines.clone();
        if named.is_empty() {
            let by_folder = default_engine(&group.folder, self.settings, self.solvers);
            named.extend(by_folder.map(|engine| group.rules.invocation.engine(engine)));
        }
        let mut engines: Vec<Arc<NamedSource>> = Vec::new();
        for mut engine in named {
            if let Some(package) = &group.package {
                engine = package.as_on_the_judge(engine);
            }
            let source = self.resolve(engine, &group.folder)?;
            if engines.iter().all(|earlier| earlier.name != source.name) {
                engines.push(source);
            }
        }
        Ok(engines)
    }

    fn resolve(&mut self, engine: EngineRef, near: &Path) -> Result<Arc<NamedSource>> {
        if let Some(known) = self.known.get(&engine).filter(|_| !engine.is_auto()) {
            return Ok(known.clone());
        }
        let source = Arc::new(match self.kind {
            RunKind::Single => NamedSource::resolve(&engine, near, self.settings, self.solvers)?,
            _ => NamedSource::resolve_one_of_many(&engine, near, self.settings, self.solvers),
        });
        self.known.insert(engine, source.clone());
        Ok(source)
    }
}

impl JobList {
    /// Every job of the selected cases, whatever `--failed` and `--shard` say.
    pub fn of(selected: SelectedCases, settings: &Settings, solvers: &Solvers) -> Result<Self> {
        let has_many = selected.groups.iter().any(|group| group.rules.engines.len() > 1);
        Self::of_kind(
            if has_many { RunKind::Many } else { RunKind::Single },
            selected,
            settings,
            solvers,
        )
    }

    pub fn of_kind(
        kind: RunKind,
        selected: SelectedCases,
        settings: &Settings,
        solvers: &Solvers,
    ) -> Result<Self> {
        let disagreements =
            selected.rival_answers.iter().filter_map(|rival| disagreement(rival, settings));
        let mut list = Self {
            kind,
            score_groups: selected.score_groups,
            packages: selected
                .packages
                .iter()
                .map(|package| package.report(&settings.project))
                .collect(),
            warnings: selected
                .warnings
                .into_iter()
                .chain(disagreements)
                .map(Printable::from)
                .collect(),
            notes: selected.notes,
            is_partial: selected.is_partial,
            ..Self::default()
        };
        let mut resolver = Resolver { settings, solvers, kind, known: HashMap::new() };
        let mut side_files = selected.side_files;
        for mut group in selected.groups {
            let engines = resolver.engines_of(&group)?;
            let passes_arguments = engines.iter().any(|engine| engine.source.passes_arguments());
            group.read_directives(passes_arguments, &mut side_files, &settings.project)?;
            let drops_arguments = !passes_arguments && !group.rules.invocation.appends_arguments;
            if let Some(case) =
                group.cases.iter().find(|case| drops_arguments && !case.arguments.is_empty())
            {
                list.warnings.push(
                    format!(
                        "{} has ARGS, but the command has no {{case.args}} to take them",
                        case.id()
                    )
                    .into(),
                );
            }
            list.add(group, engines);
        }
        let cases = list.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).map(|jobs| &*jobs[0].0);
        let notes = side_files.notes(cases);
        list.notes.extend(notes);
        Ok(list)
    }

    /// A job for each of the engines on each of the group's cases.
    fn add(&mut self, group: CaseGroup, engines: Vec<Arc<NamedSource>>) {
        let first = self.assignments.len();
        let rules = Arc::new(group.rules);
        let engines =
            if engines.is_empty() { vec![None] } else { engines.into_iter().map(Some).collect() };
        for engine in engines {
            self.assignments.push(Assignment {
                engine,
                rules: rules.clone(),
                answers: group.answers,
                folder: group.folder.clone(),
            });
        }
        for case in group.cases.into_iter().map(Arc::new) {
            self.jobs.extend((first..self.assignments.len()).map(|index| (case.clone(), index)));
        }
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
        // With many engines each description is long, and would be read once for every case.
        let brief = |text: String| if self.kind == RunKind::Single { text } else { digest([text]) };
        let descriptions: Vec<String> = self.assignments.iter().map(describe).map(brief).collect();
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
