//! Flags and a TOML file, combined into validated settings.

mod depends_on;
mod file;
mod language;
mod limits;
pub mod options;
mod rules;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use depends_on::DependsOn;
use globset::{GlobBuilder, GlobSet};
pub use language::Language;
pub use limits::Limits;
use options::CaseOptions;
pub use rules::{Input, Rules};
use serde::Deserialize;
pub use values::{Answers, IoFiles, Protocol, Shard, Spec, Words};

use crate::error::Result;
use crate::files;

/// What a config file says. Paths in it already lead from the current folder.
#[derive(Default)]
pub struct Config {
    pub path: Option<PathBuf>,
    /// Whether `--config` named the file.
    pub was_named: bool,
    pub cases: Vec<PathBuf>,
    pub engines: BTreeMap<String, Definition>,
    /// The file's own come first, so they win an extension.
    pub languages: Vec<Language>,
    pub options: options::Options,
    pub notes: Vec<String>,
    suites: Vec<Suite>,
}

/// An `[engines.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
pub struct Definition {
    pub build: Option<Words>,
    pub command: Option<Words>,
    pub source: Option<PathBuf>,
    #[serde(default, rename = "depends-on")]
    pub depends_on: DependsOn,
}

struct Suite {
    /// Where it stands and what it matches, for messages.
    label: String,
    paths: GlobSet,
    options: CaseOptions,
}

impl Config {
    /// The folder that the file's paths start from.
    pub fn folder(&self) -> &Path {
        self.path.as_deref().map_or(Path::new("."), files::folder_of)
    }

    /// Gives the index of the first suite that holds an input.
    pub fn suite_finder(&self) -> impl Fn(&Path) -> Option<usize> {
        let (here, folder) = (files::absolute(Path::new("")), files::absolute(self.folder()));
        move |input| {
            let moved =
                (here != folder).then(|| files::path_between(&folder, &files::absolute(input)));
            self.suites
                .iter()
                .position(|suite| suite.paths.is_match(moved.as_deref().unwrap_or(input)))
        }
    }

    /// In the order of their indices.
    pub fn suite_labels(&self) -> impl Iterator<Item = &str> {
        self.suites.iter().map(|suite| &*suite.label)
    }

    /// Flags beat a suite, and a suite beats the top level.
    pub fn rules(&self, flags: &CaseOptions, suite: Option<usize>) -> Result<Rules> {
        let suite = suite.map(|index| &self.suites[index].options);
        let layers = [Some(&self.options.case), suite, Some(flags)];
        layers.into_iter().flatten().try_fold(Rules::default(), Rules::overridden)
    }

    /// An extension in another letter case will do, unless a language has it exactly: `.C` is C++.
    pub fn language_of(&self, source: &Path) -> Option<&Language> {
        let extension = files::extension(source);
        let find = |is_same: fn(&str, &str) -> bool| {
            let has_it = |language: &&Language| {
                language.extensions.iter().any(|known| is_same(known, extension))
            };
            self.languages.iter().find(has_it)
        };
        find(str::eq).or_else(|| find(str::eq_ignore_ascii_case))
    }
}

/// Matches what `pattern` does and everything below it. Without a `/` it matches at any depth.
fn suite_glob(pattern: &str) -> Result<GlobSet, String> {
    let pattern = pattern.trim_end_matches('/');
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    let pattern = pattern.trim_start_matches("./");
    let glob = |text: String| GlobBuilder::new(&text).literal_separator(true).build();
    let globs = [format!("{anywhere}{pattern}"), format!("{anywhere}{pattern}/**")].map(glob);
    let globs = globs.into_iter().collect::<Result<Vec<_>, _>>();
    globs
        .and_then(GlobSet::new)
        .map_err(|error| format!("`{pattern}` is not a glob: {}", error.kind()))
}
