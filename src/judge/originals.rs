//! Copies of the cases' files as they were before any program ran, by which a change is noticed and undone.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::compare::Both;
use crate::model::{Comparison, Ruling, Verdict};
use crate::os::{self, files::Stamp};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::locked;
use crate::support::paths::{self, Shown};
use crate::support::project::{Project, name_for_this_run};
use crate::support::text::Content;

/// Beyond this, copies go to disk.
const MOST_BYTES_IN_MEMORY: u64 = 8 << 20;
const RESCUED: &str = "rescued";

/// Those of all the cases of a run, since a program may write to another case's file too.
pub struct Originals {
    project: Project,
    /// By their paths from the project's root.
    files: HashMap<PathBuf, Mutex<Original>>,
    on_change: OnChange,
    /// No copy is made until a program is about to run, so a run that only reuses results makes none.
    taken: OnceLock<Result<()>>,
    shelf: Mutex<Shelf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnChange {
    PutBack,
    /// For a run in which it is far more likely the user who changes a file.
    Leave,
}

#[derive(Default)]
struct Original {
    stamp: Option<Stamp>,
    /// Whether it has been put back since it had that stamp, which then shows nothing.
    was_put_back: bool,
    /// Absent if there was no file that could be read.
    copy: Option<FileCopy>,
    /// The ruling on its case, once it has changed.
    change: Option<Ruling>,
}

struct FileCopy {
    content: Content,
    permissions: Permissions,
    /// If the file is a link: what that says, and the absolute path where it leads.
    link: Option<(PathBuf, PathBuf)>,
}

/// Where the copies lie: the first few in memory, and the rest one after another in a single file.
#[derive(Default)]
struct Shelf {
    bytes_in_memory: u64,
    file: Option<Content>,
}

impl Originals {
    pub fn of(
        paths: impl Iterator<Item = PathBuf>,
        on_change: OnChange,
        project: &Project,
    ) -> Self {
        let files = paths.map(|path| (path, Mutex::default())).collect();
        Self {
            project: project.clone(),
            files,
            on_change,
            taken: OnceLock::new(),
            shelf: Mutex::default(),
        }
    }

    /// Makes the copies, unless that has been done.
    pub fn take(&self, cancel: &Cancel) -> Result<()> {
        let take_all =
            || self.files.keys().try_for_each(|path| cancel.check().and_then(|()| self.copy(path)));
        self.taken.get_or_init(take_all).clone()
    }

    /// Takes a file as it is now for the original, where caserun or the user has changed it on purpose.
    pub fn accept(&self, path: &Path) -> Result<()> {
        if self.are_taken() { self.copy(path) } else { Ok(()) }
    }

    pub fn accept_all(&self) -> Result<()> {
        self.files.keys().try_for_each(|path| self.accept(path))
    }

    /// The ruling on a case that has this file, if it has changed at any time. It is then put back.
    pub fn check(&self, path: &Path) -> Option<Ruling> {
        let mut original = locked(self.files.get(path).filter(|_| self.are_taken())?);
        let full_path = self.project.absolute(path);
        let stamp = Stamp::of(&full_path);
        if stamp != original.stamp || original.was_put_back {
            let has_changed = !original.is_held_by(&full_path);
            original.was_put_back = has_changed && self.on_change == OnChange::PutBack;
            if has_changed {
                let why = format!(
                    "{} changed during the run, {}",
                    path.shown(),
                    self.undo(path, &original)
                );
                original.change.get_or_insert(Verdict::JudgeError.because(why));
            }
            original.stamp = stamp;
        }
        original.change.clone()
    }

    fn are_taken(&self) -> bool {
        self.taken.get().is_some_and(Result::is_ok)
    }

    fn copy(&self, path: &Path) -> Result<()> {
        let Some(mut original) = self.files.get(path).map(locked) else { return Ok(()) };
        let full_path = self.project.absolute(path);
        let stamp = Stamp::of(&full_path);
        if stamp != original.stamp || original.was_put_back {
            // One that cannot be read fails its own case.
            let copy = Content::open(&full_path).ok().map(|content| -> io::Result<_> {
                Ok(FileCopy {
                    content: locked(&self.shelf).keep(content, &self.project)?,
                    permissions: full_path.metadata()?.permissions(),
                    link: full_path
                        .read_link()
                        .ok()
                        .map(|text| (text, paths::real_path(&full_path))),
                })
            });
            original.copy =
                copy.transpose().context(|| format!("cannot keep a copy of {}", path.shown()))?;
            original.stamp = stamp;
        }
        Ok(())
    }

    /// Returns the end of a sentence that says what was done. Neither version is lost, since nothing
    /// shows for certain whether a program changed the file or the user did.
    fn undo(&self, path: &Path, original: &Original) -> String {
        let full_path = self.project.absolute(path);
        let put_back = || -> Result<String> {
            let changed = full_path
                .is_file()
                .then(|| self.project.keep_copy(RESCUED, &full_path))
                .transpose()?;
            match &original.copy {
                Some(copy) => copy.put_back_at(&full_path)?,
                None => fs::remove_file(&full_path).context(|| "cannot remove it")?,
            }
            let place = changed.map(|copy| format!("; what was written is in {}", copy.shown()));
            Ok(format!(
                "and is put back as it was{}; a program that writes files needs --io-files or --cwd scratch",
                place.unwrap_or_default()
            ))
        };
        let leave = || -> Result<String> {
            let Some(copy) = &original.copy else { return Ok("which created it".into()) };
            let rescued = paths::path_under(
                &self.project.writable_state_path(RESCUED)?.join(name_for_this_run()),
                path,
            );
            os::files::replace(&rescued, &|out| copy.content.write_to(out))?;
            Ok(format!("and what it held is in {}", self.project.relative(rescued).shown()))
        };
        let done = match self.on_change {
            OnChange::PutBack => put_back().or_else(|_| leave()),
            OnChange::Leave => leave(),
        };
        done.unwrap_or_else(|error| format!("and cannot be put back: {error}"))
    }
}

impl Original {
    /// This tells a mere touch from a change.
    fn is_held_by(&self, path: &Path) -> bool {
        match (&self.copy, Content::open(path)) {
            (Some(copy), Ok(actual)) => Comparison::EXACT
                .accepts(&Both { expected: copy.content.clone(), actual })
                .unwrap_or(false),
            (copy, now) => copy.is_none() && now.is_err(),
        }
    }
}

impl FileCopy {
    /// A link that a program has left at the path may lead to any file, so it is never written through.
    fn put_back_at(&self, path: &Path) -> Result<()> {
        let doing = || format!("cannot write {}", path.shown());
        let file = self.link.as_ref().map_or(path, |(_, target)| target);
        if file.is_symlink() {
            fs::remove_file(file).context(doing)?;
        }
        os::files::replace_entry(file, &|out| self.content.write_to(out))?;
        fs::set_permissions(file, self.permissions.clone()).context(doing)?;
        if let Some((text, _)) =
            self.link.as_ref().filter(|(text, _)| path.read_link().ok().as_ref() != Some(text))
        {
            let _ = fs::remove_file(path);
            os::files::link_to(text, path).context(doing)?;
        }
        Ok(())
    }
}

impl Shelf {
    fn keep(&mut self, content: Content, project: &Project) -> io::Result<Content> {
        if content.is_in_memory() && self.bytes_in_memory < MOST_BYTES_IN_MEMORY {
            self.bytes_in_memory += content.len();
            return Ok(content);
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Content::on_disk(nameless_file(project)?, 0)),
        };
        file.append(&content)
    }
}

/// The temporary folder is often in memory, and a suite may be larger than that.
fn nameless_file(project: &Project) -> io::Result<File> {
    let in_the_project =
        project.writable_state_path("").ok().and_then(|folder| tempfile::tempfile_in(folder).ok());
    in_the_project.map_or_else(tempfile::tempfile, Ok)
}
