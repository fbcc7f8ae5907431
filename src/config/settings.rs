//! The one place where flags are laid over the config, and defaults under both.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::catalog::Catalog;
use super::class::ClassSettings;
use super::exclusions::{ExclusionOrigin, Exclusions};
use super::file::ConfigFile;
use super::grading::SuiteIndex;
use super::options::values::Shard;
use super::options::{Colour, Flags, ReportOptions, ScreenOptions};
use super::rerun::RerunFlags;
use super::rulebook::Rulebook;
use super::search::ConfigSearch;
use crate::model::Notice;
use crate::support::error::{Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::real_path;
use crate::support::project::Project;
use crate::support::seams::Seams;

/// Everything that a command needs to know of what the user wants.
pub struct Settings {
    pub project: Project,
    pub catalog: Catalog,
    pub rulebook: Rulebook,
    pub selection: SelectionSettings,
    pub class: Option<ClassSettings>,
    pub jobs: Option<NonZeroUsize>,
    pub fail_fast: bool,
    pub watches: bool,
    pub reuse: bool,
    pub strict: bool,
    pub reports: Vec<Report>,
    /// Whether the programs are students', or a report is to go to students.
    pub is_for_students: bool,
    pub baseline: Option<PathBuf>,
    pub screen: Screen,
    pub rerun: RerunFlags,
    /// The absolute paths of Python files that no engine may import.
    pub hidden_modules: Vec<PathBuf>,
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
    pub known_failures: Option<KnownFailuresPath>,
    pub reads_packages: bool,
    /// Whether a config among the cases matters, which it does not once the user has chosen one.
    pub looks_for_configs: bool,
    /// The real path of the submissions, in which nothing is a case, whatever the command.
    pub submissions: Option<PathBuf>,
    /// Every case gets the suite and the engine that an input at this path would.
    pub rules_of: Option<PathBuf>,
}

/// Both paths start from the project's root.
#[derive(Clone)]
pub struct KnownFailuresPath {
    pub file: PathBuf,
    /// The folder that the ids in the file start from, which is that of the config that names it.
    pub ids_from: PathBuf,
}

pub struct Report {
    pub format: ReportFormat,
    pub path: PathBuf,
    /// Whether the config names it, and not the command line.
    pub is_configured: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ReportFormat {
    Json,
    Junit,
    Markdown,
    Html,
    Csv,
    /// Its path is a folder.
    Feedback,
    Gradescope,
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
        let mut settings = Self::resolve(project, flags, file);
        settings.selection.looks_for_configs = flags.config.is_none();
        if let Some(path) = of_cases {
            // A rerun names another path, from which a search might find another config.
            settings.rerun.config = Some(settings.project.relative(path));
            settings.follow_links_to_the_config();
        }
        if settings.class.is_some() && !flags.options.case.engine.is_empty() {
            fail!("--submissions names the programs to run, so it cannot go with an engine");
        }
        if settings.class.is_none() && !flags.options.class.student.is_empty() {
            fail!("--student chooses among the submissions, so it needs --submissions");
        }
        let is_a_students = |path: &Path| settings.is_submitted(&settings.project.absolute(path));
        if let Some(file) = settings.catalog.file.as_ref().filter(|file| is_a_students(file)) {
            fail!("{} lies among the submissions, so it cannot be the config", file.display());
        }
        Ok(settings)
    }

    pub fn resolve(project: Project, flags: &Flags, config: ConfigFile) -> Self {
        let mut typed = flags.options.clone();
        typed.start_paths_from(project.root(), &project);
        let mut file = config.options;
        // An engine that is typed beats the config's submissions, as it does the config's engine.
        let is_graded = flags.takes_a_class
            && (typed.class.submissions.is_some() || typed.case.engine.is_empty());
        let download = typed.class.submissions.or(file.class.submissions.clone());
        let download = download.map(|path| project.absolute(path));
        let lists = [typed.class.student, file.class.student.clone()];
        let students = lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default();
        let class = download
            .clone()
            .filter(|_| is_graded)
            .map(|download| ClassSettings { download, students });
        let is_always_for_students = class.is_some()
            || config.catalog.submission.is_some()
            || flags.takes_a_class && file.report.names_one_for_students();
        let is_for_students = is_always_for_students || typed.report.names_one_for_students();
        let mut rerun = RerunFlags::new(flags, &file);
        if is_for_students && file.case.sandbox.is_none() {
            file.case.sandbox = Some(true);
            // A rerun writes no report, so it must be told.
            rerun.options.sandbox =
                rerun.options.sandbox.or((!is_always_for_students).then_some(true));
        }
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
        Self {
            rerun,
            class,
            is_for_students,
            hidden_modules: flags.hide.iter().map(|path| project.absolute(path)).collect(),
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
                shard: typed.select.shard.or(file.select.shard),
                known_failures,
                reads_packages: typed.select.no_package.or(file.select.no_package) != Some(true),
                looks_for_configs: false,
                submissions: download.map(|path| real_path(&path)),
                rules_of,
            },
            watches: flags.watches,
            jobs: typed.jobs.jobs.or(file.jobs.jobs),
            fail_fast: typed.fail_fast.fail_fast.or(file.fail_fast.fail_fast).unwrap_or(false),
            reuse: typed.reuse.reuse.or(file.reuse.reuse).unwrap_or(false),
            strict: typed.strict.strict.or(file.strict.strict).unwrap_or(false),
            reports: ReportFormat::ALL
                .into_iter()
                .filter_map(|format| {
                    // The marks of one student must not replace those of the class.
                    let is_for_all =
                        format == ReportFormat::Feedback || flags.options.class.student.is_empty();
                    let configured =
                        format.path_in(&file.report).filter(|_| !flags.no_reports && is_for_all);
                    let typed = format.path_in(&typed.report);
                    Some(Report {
                        format,
                        is_configured: typed.is_none(),
                        path: typed.or(configured)?,
                    })
                })
                .collect(),
            baseline: typed.report.baseline.or(file.report.baseline),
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
        }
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

    /// Whether this absolute path leads into the submissions.
    pub fn is_submitted(&self, path: &Path) -> bool {
        self.selection.submissions.as_ref().is_some_and(|all| real_path(path).starts_with(all))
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
            ExclusionOrigin::Suite(own) => self.suite_of(path) == Some(own),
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

impl ReportFormat {
    pub const ALL: [Self; 7] = [
        Self::Json,
        Self::Junit,
        Self::Markdown,
        Self::Html,
        Self::Csv,
        Self::Feedback,
        Self::Gradescope,
    ];

    pub fn is_for_students(self) -> bool {
        matches!(self, Self::Feedback | Self::Gradescope)
    }

    pub fn holds_marks(self) -> bool {
        self == Self::Csv || self.is_for_students()
    }

    pub fn flag(self) -> &'static str {
        match self {
            Self::Json => "--json",
            Self::Junit => "--junit",
            Self::Markdown => "--markdown",
            Self::Html => "--html",
            Self::Csv => "--csv",
            Self::Feedback => "--feedback",
            Self::Gradescope => "--gradescope",
        }
    }

    fn path_in(self, options: &ReportOptions) -> Option<PathBuf> {
        match self {
            Self::Json => options.json.clone(),
            Self::Junit => options.junit.clone(),
            Self::Markdown => options.markdown.clone(),
            Self::Html => options.html.clone(),
            Self::Csv => options.csv.clone(),
            Self::Feedback => options.feedback.clone(),
            Self::Gradescope => options.gradescope.clone(),
        }
    }
}
