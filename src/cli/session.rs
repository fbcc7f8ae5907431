//! What every command shares: the screen, the config, and the flags as they were typed.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ArgMatches;

use crate::cancel;
use crate::config::Config;
use crate::config::options::{CaseOptions, JobOptions, ScreenOptions, SelectOptions, keys_of};
use crate::error::{Error, Result};
use crate::render::console::Console;
use crate::runner::Choice;
use crate::summary::Status;
use crate::text::shell_word;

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
}

impl Cases {
    pub fn choose(&self, config: &Config, console: &Console) -> Result<Choice> {
        let choice =
            Choice::make(&self.paths, config, &self.options, &self.select_options(config))?;
        choice.notes.iter().for_each(|note| console.note(note));
        Ok(choice)
    }

    pub fn select_options(&self, config: &Config) -> SelectOptions {
        let (flags, file) = (&self.select, &config.options.select);
        let filter = if flags.filter.is_empty() { &file.filter } else { &flags.filter }.clone();
        SelectOptions {
            filter,
            failed: flags.failed || file.failed,
            shard: flags.shard.or(file.shard),
        }
    }
}

pub fn jobs(flags: &JobOptions, config: &Config) -> Option<NonZeroUsize> {
    flags.jobs.or(config.options.jobs.jobs)
}

pub struct Session {
    pub console: Console,
    screen: ScreenOptions,
    matches: ArgMatches,
}

impl Session {
    pub fn new(screen: ScreenOptions, matches: ArgMatches) -> Self {
        Self { console: Console::new(&screen, &ScreenOptions::default()), screen, matches }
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

    /// The typed flags that say how a case is run and judged, and those in `more`, each after a space.
    pub fn flags_as_typed(&self, more: &[&str]) -> String {
        let Some((_, typed)) = self.matches.subcommand() else { return String::new() };
        let flag = |key: &str| {
            let id = if key == "gen" { "generator".into() } else { key.replace('-', "_") };
            let value = shell_word(typed.try_get_raw(&id).ok()??.next()?.to_string_lossy());
            Some(match key {
                "engine" => format!(" -e {value}"),
                "raw-input" | "ignore-case" => format!(" --{key}"),
                _ => format!(" --{key} {value}"),
            })
        };
        keys_of::<CaseOptions>()
            .iter()
            .map(String::as_str)
            .chain(more.iter().copied())
            .chain(["config"])
            .filter_map(flag)
            .collect()
    }
}
