//! Noticing that one of a case's files has changed during the run, and keeping what it held.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::model::{Ruling, Verdict};
use crate::os::files::Stamp;
use crate::support::error::Result;
use crate::support::project::{Project, name_for_this_run};
use crate::support::text::Content;
use crate::support::{files, paths};

#[derive(Clone)]
pub struct Guard {
    /// From the project's root.
    pub path: PathBuf,
    first_stamp: OnceLock<Option<Stamp>>,
    /// It tells a mere touch from a change. That of a large file is known only once a job has copied it.
    first_digest: OnceLock<Option<(u64, u64)>>,
}

impl Guard {
    pub fn from_now(path: &Path, project: &Project) -> Self {
        let full_path = project.root().join(path);
        let stamp = Stamp::of(&full_path);
        let small = Content::open(&full_path).ok().filter(Content::is_in_memory);
        let first_digest = small.map(|small| small.quick_digest().ok().into()).unwrap_or_default();
        Self { path: path.into(), first_stamp: stamp.into(), first_digest }
    }

    pub fn from_first_use(path: &Path) -> Self {
        Self { path: path.into(), first_stamp: OnceLock::new(), first_digest: OnceLock::new() }
    }

    /// The ruling on a case that has just opened the file, if that has changed. `copy` is what was
    /// read, unless the file is too large for a copy to be worth making.
    pub fn check_on_opening(&self, copy: Option<&Content>, project: &Project) -> Option<Ruling> {
        let is_intact = if self.has_first_stamp(project) {
            if let Some(copy) = copy {
                self.first_digest.get_or_init(|| copy.quick_digest().ok());
            }
            true
        } else {
            copy.is_some_and(|copy| self.has_first_bytes(copy))
        };
        (!is_intact).then(|| self.changed("during the run"))
    }

    /// The ruling on a case that has run, if the file has changed. The file is not put back, since
    /// it may be the user who changed it.
    pub fn check_after_use(&self, copy: &Content, project: &Project) -> Result<Option<Ruling>> {
        if self.is_intact(project) {
            return Ok(None);
        }
        let folder = project.writable_state_path("rescued")?.join(name_for_this_run());
        let rescued = paths::path_under(&folder, &self.path);
        files::create(&rescued, &|out| copy.write_to(out))?;
        let rescued = project.relative(rescued);
        Ok(Some(self.changed(&format!(
            "while the case ran, and what it held is in {}; if the program writes it, use --io-files",
            rescued.display()
        ))))
    }

    /// The ruling on every job of the case, if the file has changed at any time.
    pub fn check(&self, project: &Project) -> Option<Ruling> {
        (!self.is_intact(project)).then(|| self.changed("during the run"))
    }

    fn is_intact(&self, project: &Project) -> bool {
        let open = || Content::open(&project.root().join(&self.path));
        self.has_first_stamp(project) || open().is_ok_and(|now| self.has_first_bytes(&now))
    }

    fn has_first_stamp(&self, project: &Project) -> bool {
        let now = Stamp::of(&project.root().join(&self.path));
        *self.first_stamp.get_or_init(|| now.clone()) == now
    }

    fn has_first_bytes(&self, content: &Content) -> bool {
        let first = self.first_digest.get().copied().flatten();
        first.is_some_and(|first| content.quick_digest().is_ok_and(|now| now == first))
    }

    fn changed(&self, when: &str) -> Ruling {
        Verdict::JudgeError.because(format!("{} changed {when}", self.path.display()))
    }
}
