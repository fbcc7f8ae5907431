//! A test case: an input, and where its answer is or would be.

use std::path::PathBuf;

use crate::text::path_text;

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    /// From the current folder.
    pub input: PathBuf,
    pub expected: Expected,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expected {
    Found(PathBuf),
    Absent {
        /// The name that the case's layout would give it.
        path: PathBuf,
        /// A file nearby that may be the answer, under a name that no layout knows.
        lookalike: Option<PathBuf>,
    },
}

impl Case {
    pub fn id(&self) -> String {
        path_text(&self.input)
    }
}

impl Expected {
    pub fn path(&self) -> &std::path::Path {
        match self {
            Self::Found(path) | Self::Absent { path, .. } => path,
        }
    }

    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }
}
