//! The `depends-on` key: more files that an engine is made from.

use std::path::{Path, PathBuf};

use globset::GlobSet;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::options::words::one_or_many;
use crate::support::globs::glob_with_contents;
use crate::support::paths;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Globs of files. One that matches a folder takes in all that is under it.
#[derive(Debug, Clone, Default)]
pub struct DependsOn {
    /// The absolute path that the patterns start from.
    folder: PathBuf,
    patterns: Vec<String>,
    globs: Vec<GlobSet>,
}

impl DependsOn {
    pub fn starting_from(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// For each pattern, the deepest path that all its matches lie under.
    pub fn search_roots(&self) -> impl Iterator<Item = PathBuf> {
        self.patterns.iter().map(|pattern| {
            let parts = Path::new(pattern).iter();
            let fixed: PathBuf =
                parts.take_while(|part| !part.to_string_lossy().contains(WILDCARDS)).collect();
            paths::resolve(&self.folder, fixed)
        })
    }

    /// `path` is absolute.
    pub fn matches(&self, path: &Path) -> bool {
        let relative = paths::path_between(&self.folder, path);
        self.globs.iter().any(|glob| glob.is_match(path) || glob.is_match(&relative))
    }
}

impl<'de> Deserialize<'de> for DependsOn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let patterns: Vec<String> = one_or_many(deserializer)?;
        let globs: Result<_, _> =
            patterns.iter().map(|pattern| glob_with_contents("", pattern)).collect();
        let globs = globs.map_err(D::Error::custom)?;
        Ok(Self { folder: PathBuf::new(), patterns, globs })
    }
}
