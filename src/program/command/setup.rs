//! Where an engine is built, and what comes before that.

use std::path::{Path, PathBuf};

use crate::config::DependsOn;

#[derive(Clone)]
pub struct Setup {
    /// Where relative paths start, and where builds run.
    pub folder: PathBuf,
    /// The user's own build step. May be empty.
    pub build: Vec<String>,
    pub depends_on: DependsOn,
    /// Whether its command was written as shell code.
    pub through_shell: bool,
    /// Whether `--prepare` may be what makes its program.
    pub has_prepare_step: bool,
}

impl Setup {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            build: Vec::new(),
            depends_on: DependsOn::default(),
            through_shell: false,
            has_prepare_step: false,
        }
    }
}
