//! The command that runs one case again, with the same verdict.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::options::environment::Variable;
use super::options::program_ref::ProgramRef;
use super::options::{CaseOptions, Flags, Options, keys_of};
use crate::support::text::{shell_path, shell_word};

/// What a rerun needs besides the config, which it will read for itself.
#[derive(Clone)]
pub struct RerunFlags {
    pub options: CaseOptions,
    /// For a case that must be judged by the rules of another path.
    pub rules_of: Option<PathBuf>,
    pub(super) config: Option<PathBuf>,
    known_failures: Option<PathBuf>,
    bundle_flag: &'static str,
    /// These undo the config's own keys, which might leave the case out, or not run it.
    undoings: Vec<&'static str>,
    /// The flags that features need, each after a space.
    pub more: String,
    /// Whether the config names a report, which a rerun must not replace.
    pub(super) skips_reports: bool,
}

impl RerunFlags {
    pub(super) fn new(flags: &Flags, configured: &Options) -> Self {
        let Options { select, reuse, .. } = configured;
        let undoings = [
            (!select.filter.is_empty(), " --filter '*'"),
            (select.shard.is_some(), " --shard 1/1"),
            (select.failed == Some(true), " --no-failed"),
            (reuse.reuse == Some(true), " --no-reuse"),
        ];
        let bundle_flag = match (flags.options.select.no_package, select.no_package) {
            (Some(true), _) => " --no-package",
            (Some(false), Some(true)) => " --no-no-package",
            _ => "",
        };
        Self {
            options: flags.options.case.clone(),
            rules_of: flags.rules_of.clone(),
            config: flags.config.clone(),
            known_failures: flags.options.select.known_failures.clone(),
            more: String::new(),
            skips_reports: false,
            bundle_flag,
            undoings: undoings
                .into_iter()
                .filter_map(|(is_needed, flag)| is_needed.then_some(flag))
                .collect(),
        }
    }

    /// The flags that say how a case is run and judged, each after a space.
    pub fn rule_flags(&self) -> String {
        let paths = path_flag("--config", &self.config) + &path_flag("--rules-of", &self.rules_of);
        let without_env = CaseOptions { env: Vec::new(), ..self.options.clone() };
        as_flags(&without_env) + &self.env_flags(false) + self.bundle_flag + &paths
    }

    /// Puts back the values that were typed for `--env`. Only the screen may show those, since a report
    /// is passed on and a value may be a secret.
    pub fn with_values(&self, command: &str) -> String {
        command.replacen(&self.env_flags(false), &self.env_flags(true), 1)
    }

    pub fn has_values(&self) -> bool {
        self.options.env.iter().any(|variable| !variable.is_inherited)
    }

    fn env_flags(&self, shows_values: bool) -> String {
        let text = |Variable { name, value, is_inherited }: &Variable| {
            if shows_values && !is_inherited { format!("{name}={value}") } else { name.clone() }
        };
        self.options.env.iter().map(|variable| flag("env", &text(variable).into())).collect()
    }

    /// For one of several engines.
    pub fn with_engine(&self, engine: ProgramRef) -> Self {
        let options = CaseOptions { engine: vec![engine], ..self.options.clone() };
        Self { options, ..self.clone() }
    }

    /// All that follows the case's path in the command.
    pub fn text(&self) -> String {
        self.rule_flags()
            + &self.more
            + &path_flag("--known-failures", &self.known_failures)
            + &self.undoings.concat()
            + if self.skips_reports { " --no-reports" } else { "" }
    }
}

/// `flags` is [`RerunFlags::text`].
pub fn rerun_command(input: &Path, flags: &str) -> String {
    // A bare word could be taken for a command's name.
    let is_bare_word = input.to_str().is_some_and(|name| name.chars().all(char::is_alphabetic));
    let lead = if is_bare_word { "./" } else { "" };
    format!("caserun {lead}{}{flags}", shell_path(input))
}

pub fn path_flag(name: &str, path: &Option<PathBuf>) -> String {
    path.as_ref().map(|path| format!(" {name} {}", shell_path(path))).unwrap_or_default()
}

/// Each option's value serialises as the text of its flag, so a new option needs no code here.
fn as_flags(options: &CaseOptions) -> String {
    let values = serde_json::to_value(options).unwrap_or_default();
    keys_of::<CaseOptions>().iter().map(|key| flag(key, &values[key])).collect()
}

/// A flag with this value, after a space.
pub fn flag(key: &str, value: &Value) -> String {
    let name = if key == "engine" { "-e".to_owned() } else { format!("--{key}") };
    match value {
        Value::Null => String::new(),
        Value::Bool(true) => format!(" {name}"),
        Value::Bool(false) => format!(" --no-{key}"),
        Value::String(text) if text.starts_with('-') => format!(" {name}={}", shell_word(text)),
        Value::String(text) => format!(" {name} {}", shell_word(text)),
        Value::Array(values) => values.iter().map(|value| flag(key, value)).collect(),
        number => format!(" {name} {number}"),
    }
}
