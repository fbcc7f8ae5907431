//! The folder that a run starts from, and the place where it keeps its own files.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::error::Context;
use super::error::{Result, fail};
use super::files::Creation;
use super::paths::Shown;
use super::text::Content;
use super::{files, paths};

pub const STATE_FOLDER: &str = ".caserun";

#[derive(Debug, Clone)]
pub struct Project {
    /// An absolute path. Cases' ids and the paths on the command line start from it.
    root: PathBuf,
    state: Option<PathBuf>,
}

impl Project {
    pub fn at(root: &Path) -> Self {
        Self { state: Some(root.join(STATE_FOLDER)), ..Self::without_state(root) }
    }

    /// For a run that must leave nothing behind.
    pub fn without_state(root: &Path) -> Self {
        Self { root: paths::with_slashes(root.into()), state: None }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        paths::resolve(&self.root, path)
    }

    /// The way from the root to `path`, which for the root itself is `.`.
    pub fn relative(&self, path: impl AsRef<Path>) -> PathBuf {
        let way = paths::path_between(&self.root, &self.absolute(path));
        if way.as_os_str().is_empty() { ".".into() } else { way }
    }

    /// A message with the project's own paths made relative, as the user would write them.
    pub fn shorten(&self, message: &str) -> String {
        paths::without_folder(message, &self.root)
    }

    /// The path of `name` in the state folder, for reading. Nothing is made.
    pub fn state_path(&self, name: &str) -> Option<PathBuf> {
        self.state.as_ref().map(|folder| paths::with_slashes(folder.join(name)))
    }

    /// Like [`Self::state_path`], for writing. The folder is made, and ignores itself in git.
    pub fn writable_state_path(&self, name: &str) -> Result<PathBuf> {
        let Some(folder) = &self.state else { fail!("this run has no folder for `{name}`") };
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            files::create(&ignore, &|out| out.write_all(b"*\n"))?;
        }
        Ok(paths::with_slashes(folder.join(name)))
    }

    /// Copies the file at this absolute path to this run's own place in a folder of the state, and
    /// returns the copy's path from the root. A project that keeps no other state keeps this too.
    pub fn keep_copy(&self, folder: &str, path: &Path) -> Result<PathBuf> {
        let content = Content::open(path).context(|| format!("cannot read {}", path.shown()))?;
        let folder = Self::at(&self.root).writable_state_path(folder)?.join(name_for_this_run());
        let mut copy = paths::path_under(&folder, &self.relative(path));
        while files::create(&copy, &|out| content.write_to(out))? == Creation::AlreadyThere {
            copy.add_extension("later");
        }
        Ok(self.relative(copy))
    }
}

/// A name for a folder of backups, which sorts by time and which no other run uses.
pub fn name_for_this_run() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{}-{}", now.as_secs(), std::process::id())
}
