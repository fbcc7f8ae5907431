//! The `depends-on` key: more files that an engine is made from.

use std::path::{Path, PathBuf};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::options::words::one_or_many;
use crate::support::globs::PathPattern;
use crate::support::paths;

/// Globs of files. One that matches a folder takes in all that is under it.
#[derive(Debug, Clone, Default)]
pub struct DependsOn {
    /// The absolute path that the patterns start from.
    folder: PathBuf,
    patterns: Vec<PathPattern>,
}

impl DependsOn {
    pub fn starting_from(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Each pattern, with the deepest path that all its matches lie under.
    pub fn searches(&self) -> impl Iterator<Item = (&PathPattern, PathBuf)> {
        let search_root =
            |pattern: &PathPattern| paths::resolve(&self.folder, pattern.fixed_start());
        self.patterns.iter().map(move |pattern| (pattern, search_root(pattern)))
    }

    /// `pattern` is one of these, and `path` is absolute.
    pub fn is_match(&self, pattern: &PathPattern, path: &Path) -> bool {
        pattern.is_match(path) || pattern.is_match(paths::path_between(&self.folder, path))
    }
}

impl<'de> Deserialize<'de> for DependsOn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts: Vec<String> = one_or_many(deserializer)?;
        let patterns: Result<_, _> = texts.iter().map(|text| PathPattern::new(text)).collect();
        Ok(Self { folder: PathBuf::new(), patterns: patterns.map_err(D::Error::custom)? })
    }
}
