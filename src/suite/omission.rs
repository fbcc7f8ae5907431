//! What was named, declared or found, and yet takes no part in the run. Every reader gives an
//! account of such things in this form, and each command learns here what to make of them.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::summary::RunKind;
use crate::support::error::Error;
use crate::support::project::Project;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub location: Location,
    /// After a file it goes on as a sentence about that file, such as `has no input`.
    pub cause: String,
    pub kind: OmissionKind,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// The command line, or the run as a whole.
    Run,
    /// A file or a folder, which need not exist.
    File(PathBuf),
    /// A file or a folder that may bear on how any case is judged, such as a package's checker.
    Judging(PathBuf),
    /// Something that a file says, with its line if that is known.
    Setting(PathBuf, Option<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OmissionKind {
    /// It may have been meant as a case, or to bear on verdicts.
    Unused,
    /// It matters only to somebody who checks a problem as a whole.
    Unverified,
    /// It should be there, and is not.
    Absent,
    /// It belongs to a case whose input is absent.
    Orphan,
}

#[derive(PartialEq)]
pub enum Consequence {
    Nothing,
    /// It fails the run under `--strict`.
    Warning,
    /// It fails the run.
    Fault,
}

impl Location {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File(path.into())
    }

    pub fn unused(self, cause: impl Into<String>) -> Omission {
        Omission { location: self, cause: cause.into(), kind: OmissionKind::Unused }
    }

    pub fn unverified(self, cause: impl Into<String>) -> Omission {
        Omission { location: self, cause: cause.into(), kind: OmissionKind::Unverified }
    }

    pub fn absent(self, cause: impl Into<String>) -> Omission {
        Omission { location: self, cause: cause.into(), kind: OmissionKind::Absent }
    }

    pub fn orphan(self, cause: impl Into<String>) -> Omission {
        Omission { location: self, cause: cause.into(), kind: OmissionKind::Orphan }
    }

    pub fn dangling(self) -> Omission {
        self.absent("is a link to nothing, so what it stands for is absent")
    }
}

impl Omission {
    pub fn consequence(&self, run: RunKind) -> Consequence {
        match (self.kind, run) {
            (OmissionKind::Absent | OmissionKind::Orphan, RunKind::Verify) => Consequence::Fault,
            (OmissionKind::Unverified, RunKind::Single | RunKind::Many) => Consequence::Nothing,
            _ => Consequence::Warning,
        }
    }

    /// Whether a file that should be there is not.
    pub fn is_of_an_absent_file(&self) -> bool {
        matches!(self.kind, OmissionKind::Absent | OmissionKind::Orphan)
    }

    /// Whether it may change a verdict, and not only which cases there are.
    pub fn bears_on_verdicts(&self) -> bool {
        match self.location {
            Location::Judging(_) => true,
            Location::File(_) => false,
            Location::Run | Location::Setting(..) => self.kind == OmissionKind::Unused,
        }
    }

    /// The file or folder that it is about. Without one, it holds whichever cases are selected.
    pub fn file(&self) -> Option<&Path> {
        match &self.location {
            Location::File(path) => Some(path),
            Location::Run | Location::Judging(_) | Location::Setting(..) => None,
        }
    }

    /// With its path starting from the project's root, as messages show it.
    pub fn relative_to(mut self, project: &Project) -> Self {
        if let Location::File(path) | Location::Judging(path) | Location::Setting(path, _) =
            &mut self.location
        {
            *path = project.relative(&path);
        }
        self
    }
}

/// For what is so badly wrong that nothing can be judged without it.
impl From<Omission> for Error {
    fn from(omission: Omission) -> Self {
        Self::Failed(omission.to_string())
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cause = &self.cause;
        match &self.location {
            Location::Run => f.write_str(cause),
            Location::File(path) | Location::Judging(path) => {
                write!(f, "{} {cause}", path.display())
            }
            Location::Setting(path, None) => write!(f, "{}: {cause}", path.display()),
            Location::Setting(path, Some(line)) => write!(f, "{}:{line}: {cause}", path.display()),
        }
    }
}
