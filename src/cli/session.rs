//! What every command shares: the screen and the config.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::cancel;
use crate::config::Config;
use crate::config::options::{CaseOptions, JobOptions, ScreenOptions, SelectOptions};
use crate::error::{Error, Result};
use crate::render::console::Console;
use crate::runner::{Choice, Request};
use crate::summary::Status;

#[derive(clap::Args)]
pub struct ConfigFile {
    /// The config to read [default: caserun.toml, else config.toml]
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    pub config: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Cases {
    /// Folders to search, or input files [default: cases]
    #[arg(value_name = "PATH", help_heading = "Arguments")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: CaseOptions,
    #[command(flatten)]
    pub file: ConfigFile,
    #[command(flatten)]
    select: SelectOptions,
    /// Use the suite and the engine that an input at this path would get
    #[arg(long, value_name = "INPUT", help_heading = "Run")]
    rules_of: Option<PathBuf>,
}

impl Cases {
    pub fn choose(&self, config: &Config, console: &Console) -> Result<Choice> {
        let choice = Choice::make(&self.request(config), config)?;
        choice.notes.iter().for_each(|note| console.note(note));
        Ok(choice)
    }

    pub fn request(&self, config: &Config) -> Request<'_> {
        let (flags, file) = (&self.select, &config.options.select);
        let select = SelectOptions {
            filter: if flags.filter.is_empty() { &file.filter } else { &flags.filter }.clone(),
            failed: flags.failed || file.failed && !flags.no_failed,
            no_failed: false,
            shard: flags.shard.or(file.shard),
        };
        Request {
            paths: &self.paths,
            flags: &self.options,
            select,
            rules_of: self.rules_of.as_deref(),
        }
    }
}

pub fn jobs(flags: &JobOptions, config: &Config) -> Option<NonZeroUsize> {
    flags.jobs.or(config.options.jobs.jobs)
}

pub struct Session {
    pub console: Console,
    screen: ScreenOptions,
}

impl Session {
    pub fn new(screen: ScreenOptions) -> Self {
        Self { console: Console::new(&screen, &ScreenOptions::default()), screen }
    }

    /// Reads the config. From here on, Ctrl-C lets the command wind up.
    pub fn start(&mut self, file: &ConfigFile) -> Result<Config> {
        cancel::catch_signals()?;
        self.configure(file)
    }

    pub fn configure(&mut self, file: &ConfigFile) -> Result<Config> {
        let config = Config::load(file.config.as_deref())?;
        self.console = Console::new(&self.screen, &config.options.screen);
        config.notes.iter().for_each(|note| self.console.note(note));
        Ok(config)
    }

    pub fn complain(&self, error: &Error) -> Status {
        self.console.error(error);
        error.into()
    }
}
