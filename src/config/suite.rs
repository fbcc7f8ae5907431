//! The keys of a `[[suite]]` that say which cases it has, and what it is called.

use serde::Deserialize;
use toml::Spanned;

use super::options::exclude_pattern::{ExcludePattern, exclude_patterns};

pub const SUITE_KEYS: [&str; 3] = ["match", "exclude", "name"];

#[derive(Deserialize)]
pub struct SuiteHeader {
    #[serde(rename = "match")]
    pub pattern: Spanned<String>,
    #[serde(default, deserialize_with = "exclude_patterns")]
    pub exclude: Vec<ExcludePattern>,
    pub name: Option<String>,
}

/// The place of a `[[suite]]` among the config's.
pub type SuiteIndex = usize;

impl SuiteHeader {
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(self.pattern.get_ref())
    }
}
