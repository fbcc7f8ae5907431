//! The files that `exclude` leaves out.

use std::path::{Path, PathBuf};

use super::options::exclude_pattern::ExcludePattern;
use super::suite::SuiteIndex;
use crate::support::globs::{PathPattern, PatternList};
use crate::support::paths;
use crate::support::project::Project;

/// The patterns that stand in one place: on the command line, at a config's top level, or in a suite.
pub struct Exclusions {
    pub origin: ExclusionOrigin,
    /// The absolute folder that the patterns start from.
    folder: PathBuf,
    patterns: PatternList,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ExclusionOrigin {
    Flags,
    TopLevel,
    Suite(SuiteIndex),
}

impl Exclusions {
    /// Absent if there are no patterns.
    pub fn new(
        origin: ExclusionOrigin,
        folder: &Path,
        patterns: Vec<ExcludePattern>,
    ) -> Option<Self> {
        let patterns = Vec::from_iter(patterns.into_iter().map(|pattern| pattern.0));
        let has_any = !patterns.is_empty();
        has_any.then(|| Self {
            origin,
            folder: folder.into(),
            patterns: PatternList::new(patterns),
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(PathPattern::text)
    }

    /// The texts of the patterns that match this path.
    pub fn matching(&self, path: &Path, project: &Project) -> Vec<&str> {
        let path = paths::path_between(&self.folder, &project.absolute(path));
        self.patterns.matching(&path).map(|place| self.patterns.get(place).text()).collect()
    }
}
