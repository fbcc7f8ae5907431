//! What every command shares. This is the only place where the process's own folder and signals
//! become values.

use std::path::PathBuf;

use super::grammar::GlobalFlags;
use crate::config::options::{CaseOptions, ScreenOptions, SelectOptions};
use crate::config::{Flags, Screen, Settings};
use crate::engine::{EngineCache, Solvers};
use crate::os;
use crate::report::console::Console;
use crate::run::JobList;
use crate::sims;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::project::Project;

/// The flags that say which cases to run, and how.
#[derive(clap::Args)]
pub struct CaseFlags {
    /// Folders to search, or input files [default: cases]
    #[arg(value_name = "PATH", help_heading = "Arguments")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    select: SelectOptions,
    /// Use the suite and the engine that an input at this path would get
    #[arg(long, value_name = "INPUT", help_heading = "Run")]
    rules_of: Option<PathBuf>,
}

pub struct Session {
    pub console: Console,
    pub project: Project,
    pub solvers: Solvers,
    /// Set by Ctrl-C, once [`Self::start`] has been called.
    pub interrupt: Cancel,
    global: GlobalFlags,
}

impl Session {
    pub fn new(global: GlobalFlags) -> Self {
        Self {
            console: Console::new(Screen::resolve(&global.screen, &ScreenOptions::default())),
            project: Project::at(&std::env::current_dir().unwrap_or_default()),
            solvers: sims::solvers(),
            interrupt: Cancel::default(),
            global,
        }
    }

    /// The global flags, for a command to add its own to.
    pub fn flags(&self) -> Flags {
        let mut flags = Flags { config: self.global.config.clone(), ..Flags::default() };
        flags.options.screen = self.global.screen.clone();
        flags
    }

    pub fn flags_with(&self, cases: CaseFlags) -> Flags {
        let mut flags = Flags { paths: cases.paths, rules_of: cases.rules_of, ..self.flags() };
        flags.options.case = cases.case;
        flags.options.select = cases.select;
        flags
    }

    /// Resolves the settings. From here on, Ctrl-C lets the command wind up.
    pub fn start(&mut self, flags: &Flags) -> Result<Settings> {
        os::cancel_on_interrupt(&self.interrupt)?;
        self.configure(flags)
    }

    pub fn configure(&mut self, flags: &Flags) -> Result<Settings> {
        let settings = Settings::load(self.project.clone(), flags)?;
        self.console = Console::new(settings.screen);
        settings.notes.iter().for_each(|note| self.console.note(note));
        Ok(settings)
    }

    pub fn select_jobs(&self, settings: &Settings) -> Result<JobList> {
        let list = JobList::select(settings, &self.solvers)?;
        list.notes.iter().for_each(|note| self.console.note(note));
        Ok(list)
    }

    /// Builds are announced on the console.
    pub fn engines<'a>(&'a self, settings: &'a Settings) -> EngineCache<'a> {
        EngineCache::new(
            settings,
            &self.solvers,
            &self.interrupt,
            Box::new(|text| self.console.note(text)),
        )
    }

    pub fn show_error(&self, error: &Error) {
        self.console.error(&self.project.shorten(&error.to_string()));
    }
}
