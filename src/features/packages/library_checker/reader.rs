//! What the parts of this reader share.

use std::path::{Path, PathBuf};

use super::info::{Info, InfoFile};
use crate::config::{BuildHints, ProgramRef};
use crate::support::project::Project;

pub struct Reader<'a> {
    pub root: &'a Path,
    pub file: InfoFile,
    pub info: Info,
    /// The folder of the headers that the problems share.
    pub common: Option<PathBuf>,
    pub project: &'a Project,
}

impl Reader<'_> {
    pub fn program(&self, path: &Path) -> ProgramRef {
        let header_folders = Vec::from_iter(self.common.clone());
        let hints =
            BuildHints { cpp_standard: Some("17"), header_folders, ..BuildHints::default() };
        ProgramRef { hints, ..ProgramRef::of_path(path, self.project) }
    }
}
