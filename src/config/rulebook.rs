//! Which options apply to which case.

use std::path::{Path, PathBuf};

use globset::GlobSet;

use super::grading::{Grading, SuiteIndex};
use super::options::CaseOptions;
use super::rules::Rules;
use super::rules::layers::Layers;
use super::rules::layout::DeclaredLayout;
use crate::support::error::Result;
use crate::support::globs::glob_with_contents;
use crate::support::paths;
use crate::support::project::Project;

/// A `[[suite]]` table.
pub struct SuiteTable {
    /// Where it stands and what it matches, for messages.
    pub label: String,
    pub paths: GlobSet,
    pub options: CaseOptions,
    pub grading: Grading,
}

/// The layers of options. Flags beat a suite, and a suite beats the config's top level.
pub struct Rulebook {
    pub flags: CaseOptions,
    pub suites: Vec<SuiteTable>,
    pub(super) top_level: CaseOptions,
    /// The folder that the suites' patterns start from.
    pub(super) folder: PathBuf,
}

impl Rulebook {
    /// The first suite that holds this input.
    pub fn suite_of(&self, input: &Path, project: &Project) -> Option<SuiteIndex> {
        let first_match =
            |path: &Path| self.suites.iter().position(|suite| suite.paths.is_match(path));
        if self.suites.is_empty() || self.folder == project.root() {
            first_match(input)
        } else {
            first_match(&paths::path_between(&self.folder, &project.absolute(input)))
        }
    }

    /// `package` is what a problem package says of the case, which is the weakest layer.
    pub fn rules(&self, suite: Option<SuiteIndex>, package: Option<&CaseOptions>) -> Result<Rules> {
        Rules::resolve(&[Vec::from_iter(package), self.layers(suite)].concat())
    }

    /// Whether a flag or the config's top level gives a time limit.
    pub fn has_time_limit(&self) -> bool {
        self.layers(None).iter().any(|layer| layer.time_limit.is_some())
    }

    pub fn layout(&self, suite: Option<SuiteIndex>) -> Result<DeclaredLayout> {
        DeclaredLayout::resolve(&Layers(&self.layers(suite)))
    }

    fn layers(&self, suite: Option<SuiteIndex>) -> Vec<&CaseOptions> {
        let mut layers = vec![&self.top_level];
        layers.extend(suite.map(|index| &self.suites[index].options));
        layers.push(&self.flags);
        layers
    }
}

/// Matches what `pattern` does and everything below it. Without a `/` it matches at any depth.
pub fn suite_glob(pattern: &str) -> Result<GlobSet, String> {
    let pattern = pattern.trim_end_matches('/');
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    glob_with_contents(anywhere, pattern)
}
