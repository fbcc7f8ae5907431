//! The engines and the languages that a config knows by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::depends_on::DependsOn;
use super::language::Language;
use super::options::words::{CommandLine, Words};
use crate::support::paths;

#[derive(Default)]
pub struct Catalog {
    /// The config file, if there is one. This and the folder are absolute.
    pub file: Option<PathBuf>,
    /// Where the file's paths start from, and where builds run.
    pub folder: PathBuf,
    /// Whether a search found the file in another folder than the current one.
    pub is_from_elsewhere: bool,
    pub engines: BTreeMap<String, EngineDefinition>,
    /// The file's own come first, so they win an extension.
    pub languages: Vec<Language>,
}

/// An `[engines.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct EngineDefinition {
    pub build: Option<Words>,
    pub command: Option<CommandLine>,
    pub source: Option<PathBuf>,
    #[serde(default)]
    pub depends_on: DependsOn,
}

impl Catalog {
    /// A config may know the language by another name, and have this one for an extension.
    pub fn language_named(&self, name: &str) -> Option<&Language> {
        let named = self.languages.iter().find(|language| language.name == name);
        named.or_else(|| self.language_of(Path::new(&format!("source.{name}"))))
    }

    /// An extension in another letter case will do, unless a language has it exactly: `.C` is C++.
    pub fn language_of(&self, source: &Path) -> Option<&Language> {
        let extension = paths::extension(source);
        let find = |is_same: fn(&str, &str) -> bool| {
            let has_it = |language: &&Language| {
                language.extensions.iter().any(|known| is_same(known, extension))
            };
            self.languages.iter().find(has_it)
        };
        find(str::eq).or_else(|| find(str::eq_ignore_ascii_case))
    }
}
