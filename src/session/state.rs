//! What every command shares. This is the only place where the process's own folder and signals
//! become values.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cases::{DescribedBundle, load_settings, programs_among};
use crate::config::options::{CaseOptions, ScreenOptions, SelectOptions};
use crate::config::{Flags, ProgramRef, Screen, Settings};
use crate::model::{Level, Notice};
use crate::os;
use crate::program::{NamedSolver, ProgramCache, Resolver, Solvers};
use crate::report::console::Console;
use crate::run::JobList;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::{self, Shown};
use crate::support::project::Project;
use crate::support::seams::Seams;
use crate::support::text::Printable;

#[derive(Default, clap::Args)]
pub struct GlobalFlags {
    /// The config to read [default: the nearest caserun.toml or config.toml]
    #[arg(long, value_name = "FILE", global = true, help_heading = "Run")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub screen: ScreenOptions,
}

/// The flags that say which cases to run, and how.
#[derive(clap::Args)]
pub struct CaseFlags {
    /// Folders of cases, inputs, or sources [default: cases]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    select: SelectOptions,
    /// Use the suite, the package and the engine that an input at this path would get
    #[arg(long, value_name = "INPUT", help_heading = "Run")]
    rules_of: Option<PathBuf>,
}

/// Gives the folder that stands for a PATH argument, such as the copy of an archive.
pub struct PathOpener(pub fn(&Path, &Project, &Cancel) -> Result<Option<PathBuf>>);

pub struct Session {
    pub console: Console,
    pub project: Project,
    pub solvers: Solvers,
    /// Set by Ctrl-C, once [`Self::start`] has been called.
    pub interrupt: Cancel,
    global: GlobalFlags,
    /// The command line, with the command's name in second place.
    pub words: Vec<OsString>,
    pub seams: Seams,
    /// The features' option groups that the command takes.
    pub typed_options: Extras,
}

impl Session {
    pub fn new(global: GlobalFlags, words: Vec<OsString>, seams: Seams) -> Self {
        let solvers =
            seams.all().map(|NamedSolver { name, solver }| (name.clone(), solver.clone()));
        Self {
            console: Console::new(Screen::resolve(&global.screen, &ScreenOptions::default())),
            project: Project::at(&paths::real_path(&std::env::current_dir().unwrap_or_default())),
            solvers: solvers.collect(),
            seams,
            typed_options: Extras::default(),
            interrupt: Cancel::default(),
            global,
            words,
        }
    }

    /// The global flags, for a command to add its own to.
    pub fn flags(&self) -> Flags {
        let mut flags = Flags {
            config: self.global.config.clone(),
            extras: self.typed_options.clone(),
            seams: self.seams,
            ..Flags::default()
        };
        flags.options.screen = self.global.screen.clone();
        flags
    }

    /// The same, with the PATH arguments.
    pub fn flags_at(&self, paths: Vec<PathBuf>) -> Flags {
        Flags { paths: os::with_wildcards_expanded(paths), ..self.flags() }
    }

    pub fn flags_with(&self, cases: CaseFlags) -> Flags {
        let mut flags = Flags { rules_of: cases.rules_of, ..self.flags_at(cases.paths) };
        let engine = cases.case.engine.iter().flat_map(engines_matching).collect();
        flags.options.case = CaseOptions { engine, ..cases.case };
        flags.options.select = cases.select;
        flags
    }

    /// Takes the sources among the PATH arguments for engines, and returns them.
    pub fn take_engines_from_paths(&self, flags: &mut Flags) -> Vec<PathBuf> {
        // The later paths may be other people's programs, whose own configs must have no say.
        let first = Flags {
            config_near: Some(flags.paths.iter().take(1).cloned().collect()),
            ..flags.clone()
        };
        let has_a_file = flags.paths.iter().any(|path| path.is_file());
        // A config that cannot be read is reported when the command starts.
        let Some(Ok(settings)) = has_a_file.then(|| Settings::load(self.project.clone(), &first))
        else {
            return Vec::new();
        };
        let programs = programs_among(&flags.paths, &settings, &self.interrupt);
        let taken = Vec::from_iter(flags.paths.extract_if(.., |path| programs.contains(path)));
        flags
            .options
            .case
            .engine
            .extend(taken.iter().map(|path| ProgramRef::of_path(path, &self.project)));
        taken
    }

    /// For a command that writes none of the cases' files, since those of a copy do not last.
    pub fn open_paths(&self, flags: &mut Flags) -> Result<()> {
        for path in &mut flags.paths {
            for open in self.seams.all::<PathOpener>() {
                if let Some(folder) = open.0(path, &self.project, &self.interrupt)? {
                    if flags.options.patch.patch.is_some() {
                        fail!("--patch cannot mend {}; unpack it first", path.shown());
                    }
                    *path = folder;
                }
            }
        }
        Ok(())
    }

    /// Resolves the settings. From here on, Ctrl-C lets the command wind up.
    pub fn start(&mut self, flags: &Flags) -> Result<Settings> {
        os::cancel_on_interrupt(&self.interrupt)?;
        self.configure(flags)
    }

    pub fn configure(&mut self, flags: &Flags) -> Result<Settings> {
        let settings = load_settings(&self.project, flags)?;
        self.console = Console::new(settings.screen);
        self.console.tell(&settings.notices);
        Ok(settings)
    }

    pub fn select_jobs(&self, cache: &mut ProgramCache) -> Result<JobList> {
        let list = JobList::select(cache)?;
        list.require_known_failures()?;
        self.introduce(&list, cache.settings());
        Ok(list)
    }

    /// Says what is worth knowing before the jobs run.
    pub fn introduce(&self, list: &JobList, settings: &Settings) {
        for DescribedBundle { bundle, description } in &list.bundles {
            self.console.note(&Printable::of(description));
            if bundle.options.time_limit.is_none() && !settings.rulebook.has_time_limit() {
                let advice = bundle.advice.without_time_limit;
                self.console.note(&format!(
                    "the package has no time limit, so the usual one holds{advice}"
                ));
            }
        }
        self.console.tell(list.notices.iter().filter(|notice| notice.level == Level::Note));
    }

    /// Like [`Self::introduce`], for a command that has no use for several engines on one case.
    pub fn introduce_one_engine(&self, list: &JobList, settings: &Settings) -> Result<()> {
        self.introduce(list, settings);
        if list.kind.is_table() {
            fail!("only `run`, `list` and `bench` take several engines; give this command one");
        }
        Ok(())
    }

    /// Builds are announced on the console.
    pub fn programs<'a>(&'a self, settings: &'a Settings) -> ProgramCache<'a> {
        let resolver = Resolver { settings, solvers: &self.solvers, cancel: &self.interrupt };
        ProgramCache::new(resolver, Box::new(|text| self.console.note(text)))
    }

    /// For a command that makes no summary to show them with. [`Self::introduce`] has shown the notes.
    pub fn show_doubts(&self, notices: &[Notice]) {
        self.console.tell(notices.iter().filter(|notice| notice.level > Level::Note));
    }

    pub fn show_error(&self, error: &Error) {
        self.console.error(&self.project.shorten(&error.to_string()));
    }
}

/// A command may hold a wildcard too, but no file matches that.
fn engines_matching(engine: &ProgramRef) -> Vec<ProgramRef> {
    let found = os::with_wildcards_expanded(vec![engine.text.clone().into()]);
    if !engine.text.contains(['*', '?']) || !found.iter().all(|path| path.exists()) {
        return vec![engine.clone()];
    }
    found.iter().map(|path| ProgramRef { text: path.shown(), ..engine.clone() }).collect()
}
