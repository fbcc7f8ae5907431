//! The folder that a run starts from, and the place where it keeps its own files.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::error::{Result, fail};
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
        Self { root: root.to_owned(), state: Some(root.join(STATE_FOLDER)) }
    }

    /// For a run that must leave nothing behind.
    pub fn without_state(root: &Path) -> Self {
        Self { root: root.to_owned(), state: None }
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
        match self.root.parent() {
            Some(_) => message.replace(&self.root.join("").display().to_string(), ""),
            None => message.to_owned(),
        }
    }

    /// The path of `name` in the state folder, for reading. Nothing is made.
    pub fn state_path(&self, name: &str) -> Option<PathBuf> {
        self.state.as_ref().map(|folder| folder.join(name))
    }

    /// Like [`Self::state_path`], for writing. The folder is made, and ignores itself in git.
    pub fn writable_state_path(&self, name: &str) -> Result<PathBuf> {
        let Some(folder) = &self.state else { fail!("this run has no folder for `{name}`") };
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            files::create(&ignore, &|out| out.write_all(b"*\n"))?;
        }
        Ok(folder.join(name))
    }
}

/// A name for a folder of backups, which sorts by time and which no other run uses.
pub fn name_for_this_run() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{}-{}", now.as_secs(), std::process::id())
}
