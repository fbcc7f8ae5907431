//! Which engine runs on which case. Nothing is built yet, so `list` and `--watch` can use this too.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::history::History;
use super::shard::{self, Timings};
use super::stages::{AfterSelecting, Lineup, Renaming};
use crate::cases::{
    CaseGroup, DescribedBundle, KnownFailures, RivalAnswer, SelectedCases, StaleEntry,
};
use crate::config::options::case::CaseOptions;
use crate::config::{Cwd, Invocation, ProgramRef, Rules, Settings, personal_config_path};
use crate::judge::files_agree;
use crate::model::summary::{LeftOutCase, RunKind, ShardInfo};
use crate::model::{
    Case, ExpectedExit, JobId, Location, Notice, NoticeKind, StatedCommand, Verdict,
};
use crate::program::placeholders::{CASE_ARGUMENTS, is_used_in};
use crate::program::{
    NamedSource, ProgramCache, ProgramSource, Resolver, Script, Unusable, UnusableCause, shell,
};
use crate::support::error::{Error, Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::Shown;

const SHARED_FOLDER_NOTE: &str =
    "with prepare, cases that share a folder run one at a time; --cwd scratch gives each its own";

#[derive(Default)]
pub struct JobList {
    pub kind: RunKind,
    /// Each case with the index of an assignment, in natural order.
    pub jobs: Vec<(Arc<Case>, usize)>,
    pub assignments: Vec<Assignment>,
    pub notices: Vec<Notice>,
    /// The files that describe the cases, such as `.args` files and a bundle's metadata.
    pub describing_files: Vec<PathBuf>,
    pub shard: Option<ShardInfo>,
    /// Whether `--filter` or `--failed` left jobs out.
    pub is_partial: bool,
    /// How many cases were left out by `--exclude`, or by a line of their own.
    pub excluded: usize,
    pub left_out: Vec<LeftOutCase>,
    pub known_failures: Option<KnownFailures>,
    pub stale_entries: Vec<StaleEntry>,
    pub bundles: Vec<DescribedBundle>,
    /// They go on to the summary.
    pub extras: Extras,
}

/// One engine, with the rules of the cases that it is to run.
pub struct Assignment {
    /// Absent if nothing names one.
    pub engine: Option<Arc<NamedSource>>,
    pub rules: Arc<Rules>,
    /// The cases' folder.
    pub folder: PathBuf,
}

impl JobList {
    /// Every job of the selected cases, whatever `--failed` and `--shard` say.
    pub fn of(selected: SelectedCases, cache: &mut ProgramCache) -> Result<Self> {
        Self::with_engines(selected, |group| group.rules.engines.clone(), cache)
    }

    /// Like [`Self::of`], with the engines that `choose` gives in place of those that the rules name.
    pub fn with_engines(
        selected: SelectedCases,
        choose: impl Fn(&CaseGroup) -> Vec<ProgramRef>,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        let has_many = selected.groups.iter().any(|group| choose(group).len() > 1);
        Self::of_kind(
            if has_many { RunKind::Many } else { RunKind::Single },
            selected,
            choose,
            cache,
        )
    }

    /// Each of the engines that `choose` gives for a group, on each of its cases.
    pub fn of_kind(
        kind: RunKind,
        mut selected: SelectedCases,
        choose: impl Fn(&CaseGroup) -> Vec<ProgramRef>,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        let settings = cache.settings();
        for stage in settings.seams.all::<AfterSelecting>() {
            stage.0(&mut selected, cache.resolver())?;
        }
        let disagreements =
            selected.rival_answers.iter().filter_map(|rival| disagreement(rival, settings));

        let mut list = Self {
            kind,
            extras: selected.extras,
            notices: selected.notices.into_iter().chain(disagreements).collect(),
            describing_files: selected
                .bundles
                .all()
                .flat_map(|bundle| bundle.files.clone())
                .collect(),
            bundles: selected.described,
            is_partial: !selected.left_out.is_empty(),
            excluded: selected.excluded,
            left_out: selected.skipped,
            known_failures: selected.known_failures,
            stale_entries: selected.stale_entries,
            ..Self::default()
        };
        list.describing_files
            .extend(list.known_failures.iter().map(|known| known.path.file.clone()));
        let mut side_files = selected.side_files;
        for mut group in selected.groups {
            let needs_an_engine = group.cases.iter().any(|case| case.commands.is_empty());
            let engines = if needs_an_engine {
                list.engines_of(&group, choose(&group), cache)?
            } else {
                Vec::new()
            };
            let passes_arguments = takes_case_arguments(&engines, &group.rules.invocation);
            let read = group.read_directives(
                &passes_arguments, &mut side_files, &mut list.notices, &settings.project,
            )?;
            list.describing_files.extend(read);
            if !group.rules.invocation.appends_arguments {
                let with_arguments = group
                    .cases
                    .iter()
                    .filter(|case| !case.arguments.is_empty() && !passes_arguments(case));
                let cause = "has ARGS, but the command has no {case.args} to take them";
                list.notices
                    .extend(with_arguments.map(|case| Location::file(&case.input).unobeyed(cause)));
            }
            list.add(group, engines, settings)?;
        }
        let CaseOptions { engine, args, .. } = &settings.rulebook.flags;
        if (!engine.is_empty() || args.is_some())
            && list.jobs.iter().all(|(case, _)| !case.commands.is_empty())
            && settings.searches_a_folder()
        {
            list.notices.push(
                Location::Run
                    .unused("every case states its own commands, so -e and --args do nothing"),
            );
        }
        let cases = list.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).map(|jobs| &*jobs[0].0);
        let mut notes = side_files.notes(cases);
        if list.jobs.len() > 1
            && list.assignments.iter().any(Assignment::prepares_in_a_shared_folder)
        {
            notes.push(SHARED_FOLDER_NOTE.into());
        }
        notes.extend(list.personal_config_note(settings));
        list.notices.extend(notes.into_iter().map(Notice::note));

        Ok(list)
    }

    /// Nothing in the project shows that the user's own config has changed a build.
    fn personal_config_note(&self, settings: &Settings) -> Option<String> {
        let sources = self
            .assignments
            .iter()
            .flat_map(|assignment| &assignment.engine)
            .map(|named| &named.source);
        let languages = sources.flat_map(|source| match source {
            ProgramSource::File(file) => std::slice::from_ref(&file.language),
            ProgramSource::Tree => &settings.catalog.languages,
            _ => &[],
        });
        let names = BTreeSet::from_iter(
            languages.filter(|language| language.is_personal).map(|language| &*language.name),
        );
        let path = personal_config_path().filter(|_| !names.is_empty())?;
        Some(format!("{} applies to {}", path.shown(), Vec::from_iter(names).join(" and ")))
    }

    fn engines_of(
        &self,
        group: &CaseGroup,
        mut named: Vec<ProgramRef>,
        cache: &mut ProgramCache,
    ) -> Result<Vec<Arc<NamedSource>>> {
        let resolver = cache.resolver();
        if named.is_empty() {
            named.extend(default_engine(&group.folder, resolver));
        }
        let mut names = HashSet::new();
        let mut engines = Vec::new();
        for engine in named {
            let engine = if self.kind.is_table() { resolver.by_path(engine) } else { engine };
            let engine = resolver
                .settings
                .seams
                .all::<Renaming>()
                .fold(engine, |engine, rename| rename.0(engine, resolver));
            let source = cache.resolve(&group.rules.invocation.engine(engine), &group.folder)?;
            self.check_usable(source.source.unusable())?;
            if names.insert(source.name.clone()) {
                engines.push(source);
            }
        }
        if engines.is_empty() && group.rules.has_stated_commands() {
            engines.push(NamedSource::without_a_command().into());
        }
        Ok(engines)
    }

    /// In a table, an engine that cannot be used is a row like any other. A lone one ends the run,
    /// unless it is `auto` that could not choose in one folder.
    pub(super) fn check_usable(&self, unusable: Option<&Unusable>) -> Result<()> {
        match unusable {
            Some(why)
                if !self.kind.is_table()
                    && !matches!(why.cause, UnusableCause::Tie | UnusableCause::NoCommand) =>
            {
                Err(why.clone().into())
            }
            _ => Ok(()),
        }
    }

    /// A job for each of the engines on each of the group's cases, or else one for the case's own commands.
    fn add(
        &mut self,
        group: CaseGroup,
        engines: Vec<Arc<NamedSource>>,
        settings: &Settings,
    ) -> Result<()> {
        let CaseGroup { cases, folder, rules, .. } = group;
        let rules_of_scripts =
            rules.has_stated_commands().then(|| Arc::new(rules.for_stated_commands()));
        let rules = Arc::new(rules);
        let first = self.assignments.len();
        let engines =
            if engines.is_empty() { vec![None] } else { engines.into_iter().map(Some).collect() };
        self.assignments.extend(engines.into_iter().map(|engine| Assignment {
            engine,
            rules: rules.clone(),
            folder: folder.clone(),
        }));
        let of_engines = first..self.assignments.len();
        let mut of_scripts = HashMap::new();
        for case in cases.into_iter().map(Arc::new) {
            let Some(rules) = rules_of_scripts.as_ref().filter(|_| !case.commands.is_empty())
            else {
                self.jobs.extend(of_engines.clone().map(|index| (case.clone(), index)));
                continue;
            };
            self.check_commands(&case)?;
            let index = *of_scripts
                .entry(Script::of(&case.commands, may_be_right_to_fail(&case, rules)))
                .or_insert_with_key(|script| {
                    let engine =
                        NamedSource::of_script(script, &settings.catalog.folder, &rules.invocation);
                    self.assignments.push(Assignment {
                        engine: Some(engine.into()),
                        rules: rules.clone(),
                        folder: folder.clone(),
                    });
                    self.assignments.len() - 1
                });
            self.jobs.push((case, index));
        }
        Ok(())
    }

    fn check_commands(&self, case: &Case) -> Result<()> {
        if self.kind.is_table() {
            fail!(
                "{} states its own commands, so it would say nothing about several engines; give one",
                case.id()
            );
        }
        let check = |StatedCommand { line, code }: &StatedCommand| {
            shell::check(code).map_err(|why| Error::Failed(format!("{}:{line}: {why}", case.id())))
        };
        case.commands.iter().try_for_each(check)
    }

    /// The jobs that the settings ask for.
    pub fn select(cache: &mut ProgramCache) -> Result<Self> {
        let resolver = cache.resolver();
        let mut selected = SelectedCases::find(resolver.settings, resolver.cancel)?;
        let mut lineups = resolver.settings.seams.all::<Lineup>();
        let list = match lineups
            .find_map(|lineup| lineup.0(&mut selected, resolver).transpose())
            .transpose()?
        {
            Some(lineup) => Self::of_kind(RunKind::Many, selected, |_| lineup.clone(), cache),
            None => Self::of(selected, cache),
        };
        list?.narrowed(resolver.settings)
    }

    /// With only the jobs that `--failed` and `--shard` leave.
    pub(super) fn narrowed(mut self, settings: &Settings) -> Result<Self> {
        if settings.selection.only_failed {
            self.keep_failed(&History::load(&settings.project)?)?;
        }
        if let Some(shard) = settings.selection.shard {
            let described = self.jobs.iter().map(|(case, index)| {
                let listed = self.known_verdict(case).map(|verdict| format!(" {verdict}"));
                (case.id() + &listed.unwrap_or_default(), *index)
            });
            let assignments = self
                .assignments
                .iter()
                .map(|assignment| (assignment.engine_name(), &*assignment.rules));
            let info = shard::describe(shard, described, assignments, &settings.project);
            let timings = Timings::to_balance(settings)?;
            if timings
                .as_ref()
                .is_some_and(|timings| !self.jobs.iter().any(|(case, _)| timings.has(&case.id())))
            {
                self.notices.push(Location::Run.unused("--balance does nothing, since its summary has none of these cases; it may be from another folder"));
            }
            let piece = |(case, index): &(Arc<Case>, usize)| {
                let assignment = &self.assignments[*index];
                let time = timings.as_ref().map_or(1, |timings| {
                    timings.of(JobId { engine: assignment.engine_name(), case: &case.id() })
                });
                (time, assignment.rules.invocation.serial_suite())
            };
            let dealt = shard::deal_jobs(self.jobs.iter().map(piece), shard.count);
            let places =
                Vec::from_iter((1..=dealt.len()).filter(|place| dealt[place - 1] == shard.index));
            let is_in_turn =
                places.iter().copied().eq((shard.index..=dealt.len()).step_by(shard.count));
            self.describing_files.extend(settings.selection.balance.clone());
            self.jobs = places.iter().map(|place| self.jobs[place - 1].clone()).collect();
            // One shard lists them, so that the shards' reports together have each once.
            self.left_out.retain(|_| shard.index == 1);
            self.shard = Some(ShardInfo {
                places: if is_in_turn { Vec::new() } else { places },
                ..info.dealt_as(&dealt)
            });
        }
        Ok(self)
    }

    /// The verdict that the known failures have for this case.
    pub fn known_verdict(&self, case: &Case) -> Option<Verdict> {
        Some(self.known_failures.as_ref()?.of_case(&case.id())?.verdict)
    }

    /// One for each known failure that is no case.
    pub fn stale_faults(&self) -> Vec<Notice> {
        let fault =
            |stale: &StaleEntry| self.known_failures.as_ref()?.fault(&stale.id, stale.reason);
        self.stale_entries.iter().filter_map(fault).collect()
    }

    /// Only `bless` may go without the file of known failures that an option names.
    pub fn require_known_failures(&self) -> Result<()> {
        let Some(known) = self.known_failures.as_ref().filter(|known| !known.exists) else {
            return Ok(());
        };
        let file = known.path.file.shown();
        fail!(
            "the list of known failures {file} does not exist; `caserun bless --known` writes it, given the same paths and flags"
        )
    }

    /// Leaves at least one job.
    fn keep_failed(&mut self, history: &History) -> Result<()> {
        let count = self.jobs.len();
        // A failure in a serial suite may build on the cases before it.
        let mut failed_suites = HashSet::new();
        self.jobs.reverse();
        self.jobs.retain(|(case, index)| {
            let assignment = &self.assignments[*index];
            let has_failed = history.has_failed(assignment.engine_name(), &case.id());
            let suite = assignment.rules.invocation.serial_suite();
            failed_suites.extend(suite.filter(|_| has_failed));
            has_failed || suite.is_some_and(|suite| failed_suites.contains(&suite))
        });
        self.jobs.reverse();
        self.is_partial |= self.jobs.len() < count;
        if self.jobs.is_empty() {
            return Err(Error::NoCases(
                "no case failed when it last ran, so --failed selects none".into(),
            ));
        }
        Ok(())
    }

    /// The source files of the engines that are compared with each other.
    pub(super) fn rival_sources(&self) -> BTreeSet<PathBuf> {
        let engines = self.assignments.iter().filter_map(|assignment| assignment.engine.as_ref());
        let files = engines.filter(|engine| {
            self.kind.is_table() && matches!(engine.source, ProgramSource::File(_))
        });
        files.filter_map(|engine| engine.source.main_file()).collect()
    }
}

impl Assignment {
    fn prepares_in_a_shared_folder(&self) -> bool {
        let Invocation { prepare, cwd, io_files, .. } = &self.rules.invocation;
        let is_a_command =
            |named: &Arc<NamedSource>| matches!(named.source, ProgramSource::Command { .. });
        let is_shared = match cwd {
            Some(chosen) => *chosen != Cwd::Scratch,
            None => io_files.is_none() && self.engine.as_ref().is_some_and(is_a_command),
        };
        prepare.is_some() && is_shared && !self.rules.invocation.works_on_a_folder()
    }

    /// Empty if there is no engine.
    pub fn engine_name(&self) -> &str {
        self.engine.as_ref().map_or("", |engine| &engine.name)
    }
}

fn may_be_right_to_fail(Case { expectation, .. }: &Case, rules: &Rules) -> bool {
    expectation.exit != ExpectedExit::default()
        || expectation.exit_file.is_some()
        || rules.inline.iter().any(|rule| rule.exit_code.is_some())
}

/// Tells whether anything that runs for a case has a place for that case's own arguments.
fn takes_case_arguments(
    engines: &[Arc<NamedSource>],
    invocation: &Invocation,
) -> impl Fn(&Case) -> bool + use<> {
    let has_a_place = |text: &String| is_used_in(text, CASE_ARGUMENTS);
    let by_preparation = invocation.prepare.iter().any(|code| has_a_place(&code.text));
    let by_engine = engines.iter().any(|engine| engine.source.passes_arguments())
        || invocation.arguments.iter().any(has_a_place);
    move |case| {
        by_preparation
            || by_engine && case.commands.is_empty()
            || case.commands.iter().any(|command| has_a_place(&command.code))
    }
}

/// The engine of the cases in `folder` where none is named: the nearest folder with an engine's name.
fn default_engine(folder: &Path, resolver: Resolver) -> Option<ProgramRef> {
    let folder = resolver.settings.project.absolute(folder);
    let mut names = folder.iter().rev().filter_map(|name| name.to_str());
    let name = names.find(|name| resolver.is_name(name))?;
    Some(name.to_owned().into())
}

fn disagreement(
    RivalAnswer { used, other, .. }: &RivalAnswer,
    settings: &Settings,
) -> Option<Notice> {
    let agree = files_agree(&settings.project.absolute(used), &settings.project.absolute(other));
    (!agree).then(|| {
        Location::file(used).notice(
            NoticeKind::RIVAL_ANSWER,
            format!("and {} disagree; using the first", other.shown()),
        )
    })
}
