//! Noticing that a program has changed one of its case's files, and keeping what the file held.

use std::io;
use std::path::{Path, PathBuf};

use super::compare::Both;
use crate::model::{CompareMode, Comparison, Ruling, Verdict};
use crate::os::files::Stamp;
use crate::support::error::Result;
use crate::support::project::{Project, name_for_this_run};
use crate::support::text::Content;
use crate::support::{files, paths};

/// A case's file as it was before the program ran.
pub struct Guard {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// Absent for a large file that no program is told the path of.
    bytes: Option<Content>,
}

impl Guard {
    /// `content` is what the file holds. `is_exposed` says that a program is given its path, which
    /// makes even a large file worth copying.
    pub fn new(
        path: &Path,
        content: &Content,
        is_exposed: bool,
        project: &Project,
    ) -> io::Result<Self> {
        let stamp = Stamp::of(&project.root().join(path));
        let bytes =
            (is_exposed || content.is_in_memory()).then(|| content.detached()).transpose()?;
        Ok(Self { path: path.into(), stamp, bytes })
    }

    /// The ruling on a case during which the file changed. The file is not put back, since it may
    /// be the user who changed it.
    pub fn check(&self, project: &Project) -> Result<Option<Ruling>> {
        let full_path = project.root().join(&self.path);
        if Stamp::of(&full_path) == self.stamp || self.has_same_bytes(&full_path) {
            return Ok(None);
        }
        let mut message = format!("{} changed while the case ran", self.path.display());
        if let Some(bytes) = &self.bytes {
            let folder = project.writable_state_path("rescued")?.join(name_for_this_run());
            let copy = paths::path_under(&folder, &self.path);
            // The first copy is the true one, if the case runs more than once.
            files::create(&copy, &|out| bytes.write_to(out))?;
            message += &format!(", and what it held is in {}", project.relative(copy).display());
        }
        Ok(Some(
            Verdict::JudgeError.because(message + "; if the program writes it, use --io-files"),
        ))
    }

    fn has_same_bytes(&self, full_path: &Path) -> bool {
        let (Some(before), Ok(now)) = (self.bytes.clone(), Content::open(full_path)) else {
            return false;
        };
        let exact = Comparison { mode: CompareMode::Exact, ..Comparison::default() };
        exact.accepts(&Both { expected: before, actual: now }).unwrap_or(false)
    }
}
