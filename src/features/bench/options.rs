//! The options of `bench`.

use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use serde::Deserialize;

use super::timing::{Measure, USUAL_MEASURE};
use crate::config::Settings;
use crate::config::options::program_ref::ProgramRef;
use crate::config::options::values::{NonNegative, like_flag};
use crate::config::options::words::list_of_choices;
use crate::support::error::Result;
use crate::support::units::Nanos;

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Bench")]
pub struct BaseOption {
    /// What to compare with: any engine, `saved:NAME` or `git:REV`
    #[arg(long, value_name = "ENGINE")]
    pub base: Option<ProgramRef>,
}

#[derive(Debug, Clone, Default, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Bench")]
pub struct MeasureOptions {
    /// The smallest change that counts [default: 5, and 0 for a score]
    #[arg(long, value_name = "PERCENT")]
    #[serde(deserialize_with = "like_flag")]
    pub threshold: Option<Percent>,
    /// Time to spend on cases still in doubt [default: a few more runs of each]
    #[arg(long, value_name = "TIME")]
    #[serde(deserialize_with = "like_flag")]
    pub budget: Option<Nanos>,
    /// What gates, with commas between; `instructions` needs valgrind, and `score` --maximize or --minimize [for bench: cpu, or wall on Windows]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[serde(deserialize_with = "list_of_choices")]
    pub measure: Vec<Measure>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Percent(pub f64);

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim_end_matches('%').parse().map(|NonNegative(percent)| Self(percent))
    }
}

const THRESHOLD_PERCENT: f64 = 5.0;

#[derive(Clone)]
pub struct BenchSettings {
    pub threshold_percent: f64,
    /// A score has no noise of its own, so by default any loss counts.
    pub score_threshold_percent: f64,
    pub budget: Option<Duration>,
    /// The measures that can fail the run: at least one, and none twice.
    pub gates: Vec<Measure>,
}

impl BenchSettings {
    pub fn of(settings: &Settings) -> Self {
        let given = settings.options::<MeasureOptions>();
        let named =
            given.value(|options| Some(options.measure.clone()).filter(|list| !list.is_empty()));
        let mut gates = named.unwrap_or(vec![USUAL_MEASURE]);
        gates.sort();
        gates.dedup();
        let threshold = given.value(|options| options.threshold);
        Self {
            threshold_percent: threshold.map_or(THRESHOLD_PERCENT, |percent| percent.0),
            score_threshold_percent: threshold.map_or(0.0, |percent| percent.0),
            budget: given.value(|options| options.budget).map(Nanos::duration),
            gates,
        }
    }
}
