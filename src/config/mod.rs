//! Flags and a TOML file, resolved once into [`Settings`].

mod build_hints;
mod catalog;
mod constants;
mod depends_on;
mod exclusions;
mod file;
mod given;
pub mod language;
pub mod options;
mod personal;
mod plugs;
mod rerun;
mod rulebook;
mod rules;
mod search;
mod settings;
mod suite;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub use build_hints::{Audience, BuildHints, Include};
pub use catalog::{Catalog, EngineDefinition};
pub use constants::{Constants, with_constants};
pub use depends_on::DependsOn;
pub use exclusions::ExclusionOrigin;
pub use file::{CONFIG_NAMES, ConfigFile, paths_in_config};
pub use language::{Language, installed_pypy, is_header};
pub use options::Flags;
pub use options::environment::{Cwd, PrepareCode};
pub use options::inline_rule::InlineRule;
pub use options::program_ref::{BuildOptions, ProgramRef, SandboxOptions};
pub use options::redaction::Redaction;
pub use options::values::{
    CompareChoice, IoFiles, MissingAnswerPolicy, NamePattern, Protocol, Shard,
};
pub use options::words::{CommandLine, Words};
pub use personal::{is_ci, personal_config_path};
pub use plugs::{ConfigTable, OptionGroup, option_keys};
pub use rerun::{flag, path_flag, rerun_command};
pub use rulebook::Rulebook;
pub use rules::bundle::{BundleBuilds, BundleRules, CaseSetup};
pub use rules::comparison::icpc_comparison;
pub use rules::invocation::Invocation;
pub use rules::judging::{Judging, ResultJudging};
pub use rules::layout::DeclaredLayout;
pub use rules::limits::{HelperLimits, Limits};
pub use rules::objective::Objective;
pub use rules::{InputForm, Rules, StderrRule};
pub use search::ConfigSearch;
pub use settings::{
    AfterLoading, KnownFailuresPath, Report, Reserved, Screen, Settings, Verbosity,
};
pub use suite::{SuiteHeader, SuiteIndex, SuiteSteps};
pub use text::ConfigText;
pub use tree::{Obstacle, SourceTree, TreeSteps, Upload};
