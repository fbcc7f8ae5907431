//! The keys that only a `[[suite]]` has.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::options::environment::PrepareCode;
use super::options::exclude_pattern::{ExcludePattern, exclude_patterns};

pub const SUITE_KEYS: [&str; 6] = ["match", "exclude", "name", "serial", "setup", "teardown"];

#[derive(Deserialize)]
pub struct SuiteHeader {
    #[serde(rename = "match")]
    pub pattern: Spanned<String>,
    #[serde(default, deserialize_with = "exclude_patterns")]
    pub exclude: Vec<ExcludePattern>,
    pub name: Option<String>,
    #[serde(default)]
    serial: bool,
    setup: Option<PrepareCode>,
    teardown: Option<PrepareCode>,
}

/// The place of a `[[suite]]` among the config's.
pub type SuiteIndex = usize;

/// How the cases of a suite run together.
#[derive(Debug, Clone, Serialize)]
pub struct SuiteSteps {
    pub name: String,
    pub is_serial: bool,
    pub setup: Option<PrepareCode>,
    pub teardown: Option<PrepareCode>,
    /// That of the suite's `match`, which tells it from the others.
    #[serde(skip)]
    pub line: usize,
}

impl SuiteHeader {
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(self.pattern.get_ref())
    }

    /// Absent if its cases have nothing to do with each other. `folder` is the config's.
    pub fn steps(&self, line: usize, folder: &Path) -> Option<SuiteSteps> {
        let [setup, teardown] = [&self.setup, &self.teardown]
            .map(|code| Some(PrepareCode { folder: folder.into(), ..code.clone()? }));
        let has_any = self.serial || setup.is_some() || teardown.is_some();
        has_any.then(|| SuiteSteps {
            name: self.name().into(),
            is_serial: self.serial,
            setup,
            teardown,
            line,
        })
    }
}
