//! Each option, declared once as both a flag and a config key.

pub mod case;
pub mod environment;
pub mod exclude_pattern;
pub mod inline_rule;
pub mod program_ref;
pub mod redaction;
pub mod substitution;
pub mod values;
pub mod words;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Deserialize;

use self::exclude_pattern::{ExcludePattern, exclude_patterns};
use self::values::{Shard, like_flag};
use self::words::one_or_many;
use crate::support::extras::Extras;
use crate::support::project::Project;
use crate::support::seams::Seams;

pub use case::{CaseOptions, keys_of};

/// What was typed on the command line.
#[derive(Clone, Default)]
pub struct Flags {
    pub config: Option<PathBuf>,
    pub paths: Vec<PathBuf>,
    /// Where the cases lie, for the search for a config, if `paths` does not say so.
    pub config_near: Option<Vec<PathBuf>>,
    pub rules_of: Option<PathBuf>,
    /// Whether the reports that the config names are left unwritten.
    pub no_reports: bool,
    /// Whether the command runs again after each edit.
    pub watches: bool,
    pub options: Options,
    /// Those of the features' option groups that the command takes.
    pub extras: Extras,
    pub seams: Seams,
}

/// The flags of any command, or the top level of a config file. What was not given is `None`.
#[derive(Clone, Default)]
pub struct Options {
    pub case: CaseOptions,
    pub select: SelectOptions,
    pub jobs: JobOptions,
    pub fail_fast: FailFastOptions,
    pub reuse: ReuseOptions,
    pub strict: StrictOptions,
    pub report: ReportOptions,
    pub patch: PatchOptions,
    pub screen: ScreenOptions,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Select")]
pub struct SelectOptions {
    /// Only cases whose path, or a whole part of it, matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub filter: Vec<String>,
    /// Leave out the files and folders that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "exclude_patterns")]
    pub exclude: Vec<ExcludePattern>,
    /// Only cases whose last verdict was not a pass
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub failed: Option<bool>,
    /// Only every Nth case, starting with the Kth
    #[arg(long, value_name = "K/N")]
    #[serde(deserialize_with = "like_flag")]
    pub shard: Option<Shard>,
    /// Make the shards take equal time, by the timings in this summary
    #[arg(long, value_name = "SUMMARY.json")]
    pub balance: Option<PathBuf>,
    /// Lines of `VERDICT ID` for the cases that are known to fail
    #[arg(long, value_name = "FILE", help_heading = "Golden files")]
    pub known_failures: Option<PathBuf>,
    /// Ignore any problem.yaml, problem.xml or info.toml
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub no_package: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct JobOptions {
    /// Cases to run at once [default: one a core]
    #[arg(short, long, value_name = "N", help_heading = "Run")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Run")]
pub struct FailFastOptions {
    /// Stop at the first failure
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub fail_fast: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct ReuseOptions {
    /// Take a job's result from an earlier run, if nothing that it comes from has changed
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub reuse: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct StrictOptions {
    /// Exit 1 on a warning
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub strict: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Report")]
pub struct ReportOptions {
    /// Write the summary as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a spreadsheet with a row for each engine
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// List what has changed since this summary
    #[arg(long, value_name = "SUMMARY.json")]
    pub baseline: Option<PathBuf>,
}

impl ReportOptions {
    /// The path of each report, by its format's key.
    pub fn paths(self) -> [(&'static str, Option<PathBuf>); 5] {
        let Self { json, junit, markdown, html, csv, baseline: _ } = self;
        [("json", json), ("junit", junit), ("markdown", markdown), ("html", html), ("csv", csv)]
    }
}

#[derive(Clone, Default, Deserialize, clap::Args)]
#[serde(default)]
pub struct PatchOptions {
    /// Write a patch for `git apply` that does what `bless --all` would
    #[arg(long, value_name = "FILE", help_heading = "Golden files")]
    pub patch: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Screen")]
pub struct ScreenOptions {
    /// When to use colour [default: auto, which honours NO_COLOR]
    #[arg(long, value_name = "WHEN", global = true)]
    pub color: Option<Colour>,
    /// Show every case, every failure with its whole diff, and all of stderr
    #[arg(
        short,
        long,
        global = true,
        num_args = 0,
        default_missing_value = "true",
        conflicts_with = "quiet"
    )]
    pub verbose: Option<bool>,
    /// Show only failures, warnings and the last line
    #[arg(short, long, global = true, num_args = 0, default_missing_value = "true")]
    pub quiet: Option<bool>,
}

#[derive(Debug, Clone, Copy, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Auto,
    Always,
    Never,
}

impl Options {
    /// Every key that the top level of a config can have as an option.
    pub fn keys() -> Vec<String> {
        let groups = [
            CaseOptions::keys(),
            keys_of::<SelectOptions>(),
            keys_of::<JobOptions>(),
            keys_of::<FailFastOptions>(),
            keys_of::<ReuseOptions>(),
            keys_of::<StrictOptions>(),
            keys_of::<ReportOptions>(),
            keys_of::<PatchOptions>(),
            keys_of::<ScreenOptions>(),
        ];
        groups.concat()
    }

    /// Notes that these options' paths start from `folder`. Those of files then start from the project's root.
    pub fn start_paths_from(&mut self, folder: &Path, project: &Project) {
        let Self { case, select, report, patch, .. } = self;
        case.start_paths_from(folder);

        let ReportOptions { json, junit, markdown, html, csv, baseline } = report;
        for path in
            [json, junit, markdown, html, csv, baseline, &mut patch.patch, &mut select.balance]
                .into_iter()
                .flatten()
        {
            *path = from_root(path.clone(), folder, project);
        }
    }
}

/// A path that starts from `folder`, as one that starts from the project's root. `-` is no path.
pub fn from_root(path: PathBuf, folder: &Path, project: &Project) -> PathBuf {
    let is_moved = path.is_relative() && path.as_os_str() != "-";
    if is_moved { project.relative(folder.join(path)) } else { path }
}
