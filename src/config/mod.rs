//! Flags and a TOML file, resolved once into [`Settings`].

mod build_hints;
mod catalog;
mod class;
mod constants;
mod depends_on;
mod exclusions;
mod file;
mod given;
mod grading;
pub mod language;
pub mod options;
mod personal;
mod plugs;
mod rerun;
mod rulebook;
mod rules;
mod search;
mod settings;
mod submission;
#[cfg(test)]
mod tests;
mod text;

pub use build_hints::{Audience, BuildHints, Include};
pub use catalog::{Catalog, EngineDefinition};
pub use class::{ClassSettings, SubmissionTable};
pub use constants::{Constants, with_constants};
pub use depends_on::DependsOn;
pub use exclusions::ExclusionOrigin;
pub use file::{CONFIG_NAMES, ConfigFile, paths_in_config};
pub use grading::{Grading, Scoring, SuiteIndex};
pub use language::{Language, is_header};
pub use options::Flags;
pub use options::engine_ref::{BuildOptions, EngineRef, SandboxOptions};
pub use options::environment::{Cwd, PrepareCode};
pub use options::inline_rule::InlineRule;
pub use options::redaction::Redaction;
pub use options::values::{
    CompareChoice, IoFiles, MissingAnswerPolicy, NamePattern, Protocol, Shard,
};
pub use options::words::{CommandLine, Words};
pub use personal::personal_config_path;
pub use plugs::{ConfigTable, OptionGroup, option_keys};
pub use rerun::rerun_command;
pub use rulebook::Rulebook;
pub use rules::comparison::icpc_comparison;
pub use rules::invocation::Invocation;
pub use rules::judging::{Judging, ResultJudging};
pub use rules::layout::DeclaredLayout;
pub use rules::limits::{HelperLimits, Limits};
pub use rules::objective::Objective;
pub use rules::package::{PackageBuilds, PackageRules};
pub use rules::{InputForm, Rules, StderrRule};
pub use search::ConfigSearch;
pub use settings::{KnownFailuresPath, Report, ReportFormat, Screen, Settings, Verbosity};
pub use submission::{Obstacle, Submission, Upload};
pub use text::ConfigText;
