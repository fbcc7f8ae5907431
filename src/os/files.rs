//! Files, where their owners, modes, links and devices matter.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::{TempDir, TempPath};

use super::FileFacts;
use super::platform::files as system;
pub use super::platform::files::{
    FILE_CLOCK_STEP, NULL_DEVICE, STDIN_DEVICE, TEMP_VARIABLE, TERMINAL_DEVICE, collect_from_pipe,
    for_old_tools, is_channel, is_disk_full, is_disk_nearly_full, is_executable, is_installed,
    is_own, is_own_output, link_to, loaded_libraries, make_executable, mode_of, open_to_set_times,
};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::files::{Fill, draft_for, entries_of, rename, wait_for_lock, write_buffered};
use crate::support::paths::{Shown, canonical};
use crate::support::text::Content;

/// A report that is sent here goes to stdout, on any system.
pub const STDOUT_DEVICE: &str = "/dev/stdout";

/// Replaces `path` in one step, through any link, keeping its permissions.
pub fn replace(path: &Path, fill: Fill) -> Result<()> {
    let target = canonical(path).ok().filter(|_| path.is_symlink());
    replace_entry(target.as_deref().unwrap_or(path), fill)
}

/// Like [`replace`], but a link becomes a file and what it led to is left alone.
pub fn replace_entry(path: &Path, fill: Fill) -> Result<()> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) || path.ends_with(NULL_DEVICE) {
            // Renaming over /dev/null or a pipe would destroy it.
            return write_buffered(&File::create(path)?, fill);
        }
        let draft = draft_for(path)?;
        if let Some(existing) = existing {
            system::give_to_owner(draft.as_file(), &existing);
            draft.as_file().set_permissions(existing.permissions())?;
        }
        write_buffered(draft.as_file(), fill)?;
        put_in_place(draft.into_temp_path(), path)
    };
    attempt().context(|| format!("cannot write {}", path.shown()))
}

/// On Windows, `persist` would refuse to replace a file that somebody is reading.
pub fn put_in_place(draft: TempPath, path: &Path) -> io::Result<()> {
    let draft = draft.keep()?;
    rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A private folder outside the project, removed when dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let parent = system::temp_folder();
    let mut builder = tempfile::Builder::new();
    system::keep_private(builder.prefix("caserun-"));
    builder.tempdir_in(&parent).context(|| {
        format!(
            "cannot make a scratch folder in {} ({TEMP_VARIABLE} names another place)",
            parent.shown()
        )
    })
}

/// Removes a file, or a folder with all that is in it, even where a program made that read-only, or
/// nested it more deeply than this process has descriptors for.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if !found.is_dir() => fs::remove_file(path),
        _ => fs::remove_dir_all(path).or_else(|_| {
            flatten(path);
            fs::remove_dir_all(path)
        }),
    }
}

/// Unlocks every folder under `root`, and moves it up to lie directly there.
fn flatten(root: &Path) {
    let _ = system::unlock(root);
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = entries_of(&folder);
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        for path in Vec::from_iter(inner.map(|entry| entry.path())) {
            let _ = system::unlock(&path);
            let Ok(place) = tempfile::tempdir_in(root).map(TempDir::keep) else { return };
            folders.push(if fs::rename(&path, &place).is_ok() { place } else { path });
        }
    }
}

/// Makes `folder` an empty folder that can be written to, whatever has that name now.
pub fn make_empty(folder: &Path) -> Result<()> {
    // Looking costs less than making it again, and most programs leave nothing behind.
    let is_usable = fs::symlink_metadata(folder)
        .is_ok_and(|found| found.is_dir() && mode_of(&found) & 0o700 == 0o700);
    if is_usable && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Ok(());
    }
    let remade = remove_tree(folder).and_then(|()| fs::create_dir_all(folder));
    remade.context(|| format!("cannot make {}", folder.shown()))
}

/// What changes when a file is written or replaced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    /// Seconds and nanoseconds. Unlike the time of modification, no program can set this back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        Self::of_found(path, &fs::metadata(path).ok()?)
    }

    /// The stamp of a file that is written at this moment, by the clock that files go by.
    pub fn now() -> Result<Self> {
        let found = tempfile::tempfile().and_then(|file| system::facts_of_open(&file));
        found
            .map(Self::from)
            .context(|| format!("cannot write in {}", std::env::temp_dir().shown()))
    }

    /// Like [`Self::now`], after a pause that makes every earlier change older than it.
    pub fn after_a_pause() -> Result<Self> {
        std::thread::sleep(FILE_CLOCK_STEP);
        Self::now()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// `found` is the metadata of `path`.
    pub fn of_found(path: &Path, found: &fs::Metadata) -> Option<Self> {
        system::facts(path, found).map(Self::from)
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        self.changed < other.changed
    }
}

impl From<FileFacts> for Stamp {
    fn from(FileFacts { inode, size, changed, .. }: FileFacts) -> Self {
        Self { inode, size, changed }
    }
}

/// Equal for two paths that lead to one file, through whatever links.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

impl FileId {
    /// Absent unless the path leads to an ordinary file.
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        system::facts(path, &found).map(|facts| Self(facts.device, facts.inode))
    }
}

/// Where this user's programs keep what they can make again.
pub fn user_cache_folder() -> Option<PathBuf> {
    named_folder("XDG_CACHE_HOME").or_else(system::usual_cache_folder)
}

pub fn user_config_folder() -> Option<PathBuf> {
    named_folder("XDG_CONFIG_HOME").or_else(system::usual_config_folder)
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The folder that a variable names, or else the usual one.
pub fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    named_folder(variable).or_else(|| Some(std::env::home_dir()?.join(under_home)))
}

/// An executable that starts with `#!`. The mode alone says little: some file systems set it on
/// every file.
pub fn is_script(path: &Path) -> bool {
    let start = || Content::open(path)?.read(0..2).map(Vec::from);
    is_executable(path) && start().is_ok_and(|start| start == b"#!")
}

/// A compiled program or a script.
pub fn is_program(path: &Path) -> bool {
    is_script(path) || is_compiled(path)
}

pub fn is_compiled(path: &Path) -> bool {
    Content::open(path).is_ok_and(|content| content.is_compiled())
}

/// Waits for other runs to let go of a folder that exists. Nothing is written in it.
pub fn lock_folder(folder: &Path, cancel: &Cancel) -> Result<File> {
    let file =
        system::open_to_lock(folder).context(|| format!("cannot lock {}", folder.shown()))?;
    wait_for_lock(file, folder, cancel)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = scratch_folder().unwrap();
        let path = folder.path().join("1.out");
        fs::write(&path, "old").unwrap();
        let outcome = replace(&path, &|out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(outcome.unwrap_err().to_string().contains("1.out"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(entries_of(folder.path()).count(), 1);
    }
}
