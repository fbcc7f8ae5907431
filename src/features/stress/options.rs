//! The options of `stress` and `shrink`.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Deserialize;

use crate::config::Settings;
use crate::config::options::program_ref::ProgramRef;
use crate::config::options::values::like_flag;
use crate::features::generate::reference;
use crate::support::units::Nanos;

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Search")]
pub struct SearchOptions {
    /// Stop searching after this long [default for shrinking: 60s]
    #[arg(long, value_name = "TIME")]
    #[serde(deserialize_with = "like_flag")]
    pub duration: Option<Nanos>,
    /// Where failing cases are saved [default: .caserun/found]
    #[arg(long, value_name = "DIR")]
    pub save_to: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Search")]
pub struct StressOptions {
    /// Takes a seed as its last argument and prints an input
    #[arg(long = "gen", value_name = "ENGINE")]
    #[serde(rename = "gen")]
    pub generator: Option<ProgramRef>,
    /// Inputs to try [default: 1000, or no limit with --duration]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroU64>,
    /// The first seed [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop at the first input that fails, and leave it as it is
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub no_shrink: Option<bool>,
}

/// For `stress` and `shrink`.
pub struct SearchSettings {
    pub reference: Option<ProgramRef>,
    pub generator: Option<ProgramRef>,
    pub runs: Option<u64>,
    pub first_seed: u64,
    pub duration: Option<Duration>,
    pub save_to: Option<PathBuf>,
    pub shrinks: bool,
}

impl SearchSettings {
    pub fn of(settings: &Settings) -> Self {
        let (search, stress) =
            (settings.options::<SearchOptions>(), settings.options::<StressOptions>());
        Self {
            reference: reference(settings),
            generator: stress.program(|options| options.generator.clone()),
            runs: stress.value(|options| options.runs).map(u64::from),
            first_seed: stress.value(|options| options.seed).unwrap_or(1),
            duration: search.value(|options| options.duration).map(Nanos::duration),
            save_to: search.path(|options| options.save_to.clone()),
            shrinks: stress.value(|options| options.no_shrink) != Some(true),
        }
    }
}
