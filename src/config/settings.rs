//! The one place where flags are laid over the config, and defaults under both.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::catalog::Catalog;
use super::exclusions::{ExclusionOrigin, Exclusions};
use super::file::ConfigFile;
use super::options::values::Shard;
use super::options::{Colour, Flags, ScreenOptions};
use super::personal::is_ci;
use super::rerun::RerunFlags;
use super::rulebook::Rulebook;
use super::search::ConfigSearch;
use super::suite::SuiteIndex;
use crate::model::{DiffSize, Notice};
use crate::support::error::{Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::{Shown, real_path};
use crate::support::project::Project;
use crate::support::seams::Seams;

/// Everything that a command needs to know of what the user wants.
pub struct Settings {
    pub project: Project,
    pub catalog: Catalog,
    pub rulebook: Rulebook,
    pub selection: SelectionSettings,
    pub jobs: Option<NonZeroUsize>,
    pub fail_fast: bool,
    pub watches: bool,
    pub reuse: bool,
    pub strict: bool,
    pub reports: Vec<Report>,
    pub baseline: Option<PathBuf>,
    pub screen: Screen,
    pub rerun: RerunFlags,
    /// Things to tell the user about the config.
    pub notices: Vec<Notice>,
    pub seams: Seams,
    /// The features' option groups, as they were typed.
    pub(super) typed_options: Extras,
    /// What the features have read from the config, and what they have made of that.
    pub extras: Extras,
}

/// Which cases to run.
pub struct SelectionSettings {
    /// Those on the command line, which beat the config's.
    pub named_paths: Vec<PathBuf>,
    pub configured_paths: Vec<PathBuf>,
    pub filter: Vec<String>,
    pub exclusions: Vec<Exclusions>,
    pub only_failed: bool,
    pub shard: Option<Shard>,
    /// The summary by whose timings the shards are dealt.
    pub balance: Option<PathBuf>,
    pub known_failures: Option<KnownFailuresPath>,
    pub reads_bundles: bool,
    /// Whether a config among the cases matters, which it does not once the user has chosen one.
    pub looks_for_configs: bool,
    /// Every case gets the suite and the engine that an input at this path would.
    pub rules_of: Option<PathBuf>,
    pub reserved: Vec<Reserved>,
}

/// A folder or a file of other people's programs. Nothing in it is a case, a config or a report, whatever the command.
pub struct Reserved {
    /// It has no link in it.
    pub path: PathBuf,
    /// What messages call its contents.
    pub contents: &'static str,
}

/// The flags have been laid over the config.
pub struct AfterLoading(pub fn(&mut Settings, &Flags) -> Result<()>);

/// Both paths start from the project's root.
#[derive(Clone)]
pub struct KnownFailuresPath {
    pub file: PathBuf,
    /// The folder that the ids in the file start from, which is that of the config that names it.
    pub ids_from: PathBuf,
}

pub struct Report {
    /// The key of its format.
    pub format: &'static str,
    pub path: PathBuf,
    /// Whether the config names it, and not the command line.
    pub is_configured: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Screen {
    pub colour: Colour,
    pub verbosity: Verbosity,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

impl Settings {
    /// Reads the config that the flags name, or else the nearest to the project's root, or else the
    /// nearest to the named cases.
    pub fn load(project: Project, flags: &Flags) -> Result<Self> {
        let mut of_cases = None;
        let file = match &flags.config {
            Some(path) => ConfigFile::read(path, &project, flags.seams)?,
            None => {
                let mut search = ConfigSearch::new(&project, flags.seams);
                let of_project = search.from(project.root()).file;
                if of_project.is_none() {
                    let named = flags.config_near.as_ref().unwrap_or(&flags.paths);
                    of_cases = search.of_cases(&[named, flags.rules_of.as_slice()].concat())?;
                }
                ConfigFile::found_at(
                    of_project.as_ref().or(of_cases.as_ref()).map(PathBuf::as_path),
                    &project,
                    flags.seams,
                )?
            }
        };
        let mut settings = Self::resolve(project, flags, file)?;
        settings.selection.looks_for_configs = flags.config.is_none();
        if let Some(path) = of_cases {
            // A rerun names another path, from which a search might find another config.
            settings.rerun.config = Some(settings.project.relative(path));
            settings.follow_links_to_the_config();
        }
        if let Some(file) = &settings.catalog.file
            && let Some(what) = settings.reserved_at(file)
        {
            fail!("{} lies among {what}, so it cannot be the config", file.shown());
        }
        Ok(settings)
    }

    pub fn resolve(project: Project, flags: &Flags, config: ConfigFile) -> Result<Self> {
        let mut typed = flags.options.clone();
        typed.start_paths_from(project.root(), &project);
        let file = config.options;
        let rerun = RerunFlags::new(flags, &file);
        let rules_of = flags.rules_of.as_ref().map(|path| project.relative(path));
        let exclusions = [
            Exclusions::new(ExclusionOrigin::Flags, project.root(), typed.select.exclude),
            Exclusions::new(ExclusionOrigin::TopLevel, &config.catalog.folder, file.select.exclude),
        ];
        let known_failures = [
            (typed.select.known_failures, project.root()),
            (file.select.known_failures, &config.catalog.folder),
        ];
        let known_failures = known_failures.into_iter().find_map(|(file, folder)| {
            let file = project.relative(folder.join(file?));
            Some(KnownFailuresPath { file, ids_from: project.relative(folder) })
        });
        let shard = typed.select.shard.or(file.select.shard);
        if typed.select.balance.is_some() && shard.is_none() {
            fail!("--balance says how shards are dealt, so it needs --shard");
        }
        let mut settings = Self {
            rerun,
            selection: SelectionSettings {
                named_paths: flags.paths.clone(),
                configured_paths: config.cases,
                filter: if typed.select.filter.is_empty() {
                    file.select.filter
                } else {
                    typed.select.filter
                },
                exclusions: exclusions
                    .into_iter()
                    .flatten()
                    .chain(config.suite_exclusions)
                    .collect(),
                only_failed: typed.select.failed.or(file.select.failed).unwrap_or(false),
                shard,
                balance: typed
                    .select
                    .balance
                    .or(file.select.balance)
                    .filter(|_| shard.is_some_and(|shard| shard.count > 1)),
                known_failures,
                reads_bundles: typed.select.no_package.or(file.select.no_package) != Some(true),
                looks_for_configs: false,
                reserved: Vec::new(),
                rules_of,
            },
            watches: flags.watches,
            jobs: typed.jobs.jobs.or(file.jobs.jobs),
            fail_fast: typed.fail_fast.fail_fast.or(file.fail_fast.fail_fast).unwrap_or(false),
            reuse: typed.reuse.reuse.or(file.reuse.reuse).unwrap_or(false),
            strict: typed.strict.strict.or(file.strict.strict).unwrap_or(false),
            reports: Vec::new(),
            baseline: typed.report.baseline.clone().or(file.report.baseline.clone()),
            screen: Screen::resolve(&typed.screen, &file.screen),
            seams: flags.seams,
            typed_options: flags.extras.clone(),
            extras: config.extras,
            rulebook: Rulebook {
                flags: typed.case,
                suites: config.suites,
                patterns: config.suite_patterns,
                top_level: file.case,
                folder: config.catalog.folder.clone(),
            },
            catalog: config.catalog,
            notices: config.notices,
            project,
        };
        for ((format, typed), (_, configured)) in
            typed.report.paths().into_iter().zip(file.report.paths())
        {
            settings.add_report(format, [typed, configured], flags);
        }
        settings.add_report("patch", [typed.patch.patch, file.patch.patch], flags);
        flags.seams.all::<AfterLoading>().try_for_each(|stage| stage.0(&mut settings, flags))?;
        Ok(settings)
    }

    /// Its path as it was typed, and as the config has it.
    pub fn add_report(
        &mut self,
        format: &'static str,
        [typed, configured]: [Option<PathBuf>; 2],
        flags: &Flags,
    ) {
        self.rerun.skips_reports |= configured.is_some();
        let is_configured = typed.is_none();
        let path = typed.or(configured.filter(|_| !flags.no_reports));
        self.reports.extend(path.map(|path| Report { format, path, is_configured }));
    }

    /// The config's patterns match cases only by their paths in its own folder.
    fn follow_links_to_the_config(&mut self) {
        let Self { project, catalog, selection, .. } = self;
        for path in &mut selection.named_paths {
            let (named, real) = (project.absolute(&path), real_path(&project.absolute(&path)));
            if !named.starts_with(&catalog.folder) && real.starts_with(&catalog.folder) {
                *path = project.relative(real);
            }
        }
    }

    /// What this absolute path lies among, if it leads into a reserved folder.
    pub fn reserved_at(&self, path: &Path) -> Option<&'static str> {
        let found = self
            .selection
            .reserved
            .iter()
            .find(|reserved| real_path(path).starts_with(&reserved.path));
        found.map(|reserved| reserved.contents)
    }

    /// The path whose place decides this input's rules.
    pub fn ruling_path<'a>(&'a self, input: &'a Path) -> &'a Path {
        self.selection.rules_of.as_deref().unwrap_or(input)
    }

    pub fn suite_of(&self, input: &Path) -> Option<SuiteIndex> {
        self.rulebook.suite_of(self.ruling_path(input), &self.project)
    }

    /// The patterns of `exclude` that match this path, each with the place where it was given.
    pub fn patterns_excluding(&self, path: &Path) -> Vec<(ExclusionOrigin, &str)> {
        let applies = |exclusions: &&Exclusions| match exclusions.origin {
            ExclusionOrigin::Suite(suite) => self.suite_of(path) == Some(suite),
            ExclusionOrigin::Flags | ExclusionOrigin::TopLevel => true,
        };
        let mut patterns = Vec::new();
        for exclusions in self.selection.exclusions.iter().filter(applies) {
            let matching = exclusions.matching(path, &self.project);
            patterns.extend(matching.into_iter().map(|text| (exclusions.origin, text)));
        }
        patterns
    }

    pub fn excludes(&self, path: &Path) -> bool {
        !self.patterns_excluding(path).is_empty()
    }

    pub fn diff_size(&self) -> DiffSize {
        let is_whole = self.screen.verbosity == Verbosity::Verbose || is_ci();
        if is_whole { DiffSize::Whole } else { DiffSize::Brief }
    }

    /// A run of single files shows too little of a suite to say that something is missing from it.
    pub fn searches_a_folder(&self) -> bool {
        let named = &self.selection.named_paths;
        named.is_empty() || named.iter().any(|path| self.project.absolute(path).is_dir())
    }

    /// The config file, from the project's root. It is empty if there is none.
    pub fn config_path(&self) -> PathBuf {
        self.catalog.file.as_ref().map(|file| self.project.relative(file)).unwrap_or_default()
    }
}

impl Screen {
    pub fn resolve(flags: &ScreenOptions, file: &ScreenOptions) -> Self {
        let is_verbose = flags.verbose.or(file.verbose) == Some(true) && flags.quiet != Some(true);
        let is_quiet = flags.quiet.or(file.quiet) == Some(true);
        let verbosity = match (is_verbose, is_quiet) {
            (true, _) => Verbosity::Verbose,
            (false, true) => Verbosity::Quiet,
            (false, false) => Verbosity::Normal,
        };
        Self { colour: flags.color.or(file.color).unwrap_or(Colour::Auto), verbosity }
    }
}
