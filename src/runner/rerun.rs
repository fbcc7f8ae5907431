//! The command that runs one case again, with the same verdict.

use std::path::Path;

use crate::config::Config;
use crate::config::options::CaseOptions;
use crate::text::{shell_path, shell_word};

/// What follows the case's path in that command. Each flag comes after a space.
#[derive(Clone, Default)]
pub struct RerunFlags(String);

impl RerunFlags {
    /// `flags` are the layer over the config, which the rerun will read for itself.
    pub fn new(flags: &CaseOptions, config: &Config) -> Self {
        let mut text = flags.as_flags();
        if let Some(path) = config.path.as_deref().filter(|_| config.was_named) {
            text += &format!(" --config {}", shell_path(path));
        }
        Self(text)
    }

    /// Adds what undoes the config's own selection, which might leave the case out.
    pub fn selecting_any_case(mut self, config: &Config) -> Self {
        let select = &config.options.select;
        if !select.filter.is_empty() {
            self.0 += &format!(" --filter {}", shell_word("*"));
        }
        if select.shard.is_some() {
            self.0 += " --shard 1/1";
        }
        if select.failed {
            self.0 += " --no-failed";
        }
        self
    }

    /// For a file that must be judged by the rules of the one that it was made from.
    pub fn like(mut self, original: &Path) -> Self {
        self.0 += &format!(" --rules-of {}", shell_path(original));
        self
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn command(&self, input: &Path) -> String {
        // A bare word could be taken for a command's name.
        let is_bare_word = input.to_str().is_some_and(|name| name.chars().all(char::is_alphabetic));
        let lead = if is_bare_word { "./" } else { "" };
        format!("caserun {lead}{}{}", shell_path(input), self.0)
    }
}
