//! Flags and a TOML file, resolved once into [`Settings`].

mod catalog;
mod comparison;
mod depends_on;
mod file;
mod grading;
mod invocation;
mod language;
mod layout;
mod limits;
pub mod options;
mod redaction;
mod rerun;
mod rulebook;
mod rules;
mod settings;
#[cfg(test)]
mod tests;
mod values;

pub use catalog::{Catalog, EngineDefinition};
pub use comparison::{CompareChoice, icpc_comparison};
pub use depends_on::DependsOn;
pub use file::{CONFIG_NAMES, ConfigFile};
pub use grading::{Expect, Scoring, SolutionTable};
pub use invocation::{BuildOptions, Cwd, Invocation};
pub use language::Language;
pub use layout::{DeclaredLayout, NamePattern};
pub use limits::Limits;
pub use redaction::Redaction;
pub use rerun::{RerunFlags, rerun_command};
pub use rulebook::{SuiteIndex, glob_with_contents};
pub use rules::{InputForm, Judging, ResultJudging, Rules, StderrRule};
pub use settings::{BenchSettings, Flags, ReportFormat, Screen, Settings, Verbosity};
pub use values::{
    CommandLine, EarlierVersion, EngineRef, IoFiles, LanguageVariant, MissingAnswerPolicy,
    Protocol, Shard, Words,
};
