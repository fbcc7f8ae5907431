//! The seams by which a feature adds options and tables to the config.

use std::any::Any;

use clap::ArgMatches;
use serde::de::DeserializeOwned;

use super::options::{Options, keys_of};
use super::text::ConfigText;
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::seams::Seams;

/// A struct of options, each of which is both a flag and a key at the top of the config.
pub struct OptionGroup {
    /// The commands that take its flags.
    pub commands: &'static [&'static str],
    pub add_flags: fn(clap::Command) -> clap::Command,
    pub read_flags: fn(&ArgMatches, &mut Extras) -> clap::error::Result<()>,
    pub(super) keys: fn() -> Vec<String>,
    pub(super) read_keys: ReadConfig,
}

/// A table of the config, or more keys for one that the core has.
pub struct ConfigTable {
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub read: ReadConfig,
}

/// What it keeps is later among the settings' extras.
type ReadConfig = fn(&ConfigText, &mut Extras) -> Result<()>;

impl OptionGroup {
    pub fn of<T>(commands: &'static [&'static str]) -> Self
    where
        T: clap::Args + DeserializeOwned + Any + Send + Sync,
    {
        Self {
            commands,
            add_flags: |command| {
                // The struct's doc comment would take the place of what the command says of itself.
                let about = command.get_about().cloned().unwrap_or_default();
                T::augment_args(command.next_help_heading(None)).about(about).long_about(None)
            },
            read_flags: |matches, extras| {
                T::from_arg_matches(matches).map(|typed| extras.set(typed))
            },
            keys: keys_of::<T>,
            read_keys: |text, extras| text.part::<T>().map(|configured| extras.set(configured)),
        }
    }
}

/// Every key that the top of a config can have as an option.
pub fn option_keys(seams: Seams) -> Vec<String> {
    Options::keys()
        .into_iter()
        .chain(seams.all::<OptionGroup>().flat_map(|group| (group.keys)()))
        .collect()
}
