//! Noticing that a program has changed one of its case's files, and keeping what the file held.

use std::io;
use std::path::{Path, PathBuf};

use crate::compare::{Both, Comparison, Mode};
use crate::error::Result;
use crate::files::{self, Stamp};
use crate::text::Content;
use crate::verdict::{Ruling, Verdict};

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
    pub fn new(path: &Path, content: &Content, is_exposed: bool) -> io::Result<Self> {
        let stamp = Stamp::of(path);
        let bytes =
            (is_exposed || content.is_in_memory()).then(|| content.detached()).transpose()?;
        Ok(Self { path: path.into(), stamp, bytes })
    }

    /// The ruling on a case during which the file changed. The file is not put back, since it may
    /// be the user who changed it.
    pub fn check(&self) -> Result<Option<Ruling>> {
        if Stamp::of(&self.path) == self.stamp || self.has_same_bytes() {
            return Ok(None);
        }
        let mut message = format!("{} changed while the case ran", self.path.display());
        if let Some(bytes) = &self.bytes {
            let folder = files::state_path("rescued")?.join(files::name_for_this_run());
            let copy = files::path_under(&folder, &self.path);
            // The first copy is the true one, if the case runs more than once.
            files::create(&copy, |out| bytes.write_to(out))?;
            message += &format!(", and what it held is in {}", copy.display());
        }
        Ok(Some(
            Verdict::JudgeError.because(message + "; if the program writes it, use --io-files"),
        ))
    }

    fn has_same_bytes(&self) -> bool {
        let (Some(before), Ok(now)) = (self.bytes.clone(), Content::open(&self.path)) else {
            return false;
        };
        let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
        exact.accepts(&Both { expected: before, actual: now }).unwrap_or(false)
    }
}
