//! The `depends-on` key: more files that an engine is made from.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::values::one_or_many;
use crate::files;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Globs of files. One that matches a folder takes in all that is under it.
#[derive(Debug, Clone, Default)]
pub struct DependsOn {
    /// The absolute path that the patterns start from.
    folder: PathBuf,
    patterns: Vec<String>,
    globs: GlobSet,
}

impl DependsOn {
    pub fn starting_from(self, folder: &Path) -> Self {
        Self { folder: files::absolute(folder), ..self }
    }

    /// For each pattern, the deepest path that all its matches lie under.
    pub fn search_roots(&self) -> impl Iterator<Item = PathBuf> {
        self.patterns.iter().map(|pattern| {
            let parts = Path::new(pattern).iter();
            let fixed: PathBuf =
                parts.take_while(|part| !part.to_string_lossy().contains(WILDCARDS)).collect();
            files::absolute(&self.folder.join(fixed))
        })
    }

    /// `path` is absolute.
    pub fn matches(&self, path: &Path) -> bool {
        self.globs.is_match(path) || self.globs.is_match(files::path_between(&self.folder, path))
    }
}

impl<'de> Deserialize<'de> for DependsOn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let patterns = one_or_many(deserializer)?;
        let mut globs = Vec::new();
        for pattern in &patterns {
            let core = pattern.trim_start_matches("./").trim_end_matches('/');
            for text in [core.to_owned(), format!("{core}/**")] {
                let glob = GlobBuilder::new(&text).literal_separator(true).build();
                globs.push(glob.map_err(|error| {
                    D::Error::custom(format!("`{pattern}` is not a glob: {}", error.kind()))
                })?);
            }
        }
        let globs = GlobSet::new(globs).map_err(D::Error::custom)?;
        Ok(Self { folder: PathBuf::new(), patterns, globs })
    }
}
