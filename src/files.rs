//! Writing files without ever leaving half of one, and naming them.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use crate::cancel::Cancel;
use crate::error::{Context, Result};
use crate::text::Content;

/// Where caserun keeps its own files, under the current folder.
pub const STATE: &str = ".caserun";

/// Replaces `path` in one step, through any link, keeping its permissions.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let target = path.canonicalize().ok().filter(|_| path.is_symlink());
    replace_entry(target.as_deref().unwrap_or(path), fill)
}

/// Like [`replace`], but a link becomes a file and what it led to is left alone.
pub fn replace_entry(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            // Renaming over /dev/null or a pipe would destroy it.
            return buffered(&File::create(path)?, fill);
        }
        let draft = draft_for(path)?;
        if let Some(existing) = existing {
            // Only root may give a file away; anyone else keeps the mode alone.
            let _ = std::os::unix::fs::fchown(&draft, Some(existing.uid()), Some(existing.gid()));
            draft.as_file().set_permissions(existing.permissions())?;
        }
        buffered(draft.as_file(), fill)?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().context(|| format!("cannot write {}", path.display()))
}

#[derive(Debug, PartialEq)]
pub enum Creation {
    Created,
    AlreadyThere,
}

/// Creates `path` in one step, unless something already has that name.
pub fn create(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Creation> {
    let attempt = || {
        let draft = draft_for(path)?;
        buffered(draft.as_file(), fill)?;
        match draft.persist_noclobber(path).map_err(|failure| failure.error) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Ok(Creation::AlreadyThere)
            }
            outcome => outcome.map(|_| Creation::Created),
        }
    };
    attempt().context(|| format!("cannot write {}", path.display()))
}

/// Finds out now whether [`replace`] will be allowed later.
pub fn check_writable(path: &Path) -> Result<()> {
    let outcome = match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(found) if !found.is_file() => Ok(()),
        _ => draft_for(path).map(drop),
    };
    outcome.context(|| format!("cannot write {}", path.display()))
}

fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    // Hidden, so that a draft left by a kill is never taken for a case.
    tempfile::Builder::new().prefix(".caserun-").make_in(folder, |draft| File::create_new(draft))
}

fn buffered(file: &File, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    fill(&mut writer)?;
    writer.flush()
}

/// The path of `name` in the state folder, which is made on first use and ignores itself in git.
pub fn state_path(name: &str) -> Result<PathBuf> {
    let ignore = Path::new(STATE).join(".gitignore");
    if !ignore.exists() {
        create(&ignore, |out| out.write_all(b"*\n"))?;
    }
    Ok(Path::new(STATE).join(name))
}

/// A private folder outside the project, removed when dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let parent = absolute(&std::env::temp_dir());
    let mut builder = tempfile::Builder::new();
    builder.prefix("caserun-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(&parent).context(|| {
        format!("cannot make a scratch folder in {} (TMPDIR names another place)", parent.display())
    })
}

/// Waits for other runs to let go of `path`. The lock lasts as long as the returned file.
pub fn lock(path: &Path, cancel: Option<&Cancel>) -> Result<File> {
    let doing = || format!("cannot lock {}", path.display());
    fs::create_dir_all(folder_of(path)).context(doing)?;
    let file = File::create(path).context(doing)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).context(doing),
            Err(TryLockError::WouldBlock) => cancel.map_or(Ok(()), Cancel::check)?,
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Every file at or under `root`, in a fixed order.
pub fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry.context(|| format!("cannot read {}", root.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Copies a file, or a folder with all that is in it.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for file in files_under(from)? {
        let copy = tidy(&to.join(file.strip_prefix(from).unwrap_or(&file)));
        fs::create_dir_all(folder_of(&copy))
            .and_then(|()| fs::copy(&file, &copy))
            .context(|| format!("cannot copy {} to {}", file.display(), copy.display()))?;
    }
    Ok(())
}

/// Removes a file, or a folder with all that is in it, even where a program made that read-only.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if !found.is_dir() => fs::remove_file(path),
        _ => fs::remove_dir_all(path).or_else(|_| {
            unlock_folders(path);
            fs::remove_dir_all(path)
        }),
    }
}

fn unlock_folders(root: &Path) {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
}

/// Makes `folder` an empty folder that can be written to, whatever has that name now.
pub fn make_empty(folder: &Path) -> Result<()> {
    // Looking costs less than making it again, and most programs leave nothing behind.
    let is_usable = fs::symlink_metadata(folder)
        .is_ok_and(|found| found.is_dir() && found.mode() & 0o700 == 0o700);
    if is_usable && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Ok(());
    }
    let remade = remove_tree(folder).and_then(|()| fs::create_dir_all(folder));
    remade.context(|| format!("cannot make {}", folder.display()))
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
        fs::metadata(path).ok().map(|found| Self::from(&found))
    }

    /// The stamp of a file that is written at this moment, by the clock that files go by.
    pub fn now() -> Result<Self> {
        let found = tempfile::tempfile().and_then(|file| file.metadata());
        Ok(Self::from(
            &found.context(|| format!("cannot write in {}", std::env::temp_dir().display()))?,
        ))
    }

    fn from(found: &fs::Metadata) -> Self {
        let changed = (found.ctime(), found.ctime_nsec());
        Self { inode: found.ino(), size: found.len(), changed }
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        self.changed < other.changed
    }
}

/// Where a copy of `path` goes under `folder`, keeping as much of the path as stays inside it.
pub fn path_under(folder: &Path, path: &Path) -> PathBuf {
    let mut inside = folder.to_owned();
    for part in path.components() {
        match part {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => inside.push("__"),
            _ => {}
        }
    }
    inside
}

/// A name for a folder of backups, which sorts by time and which no other run uses.
pub fn name_for_this_run() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{}-{}", now.as_secs(), std::process::id())
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
}

/// An executable that starts with `#!`. The mode alone says little: some file systems set it on
/// every file.
pub fn is_script(path: &Path) -> bool {
    let start = || Content::open(path)?.read(0..2).map(Vec::from);
    is_executable(path) && start().is_ok_and(|start| start == b"#!")
}

/// A compiled program or a script.
pub fn is_program(path: &Path) -> bool {
    is_script(path) || Content::open(path).is_ok_and(|content| content.is_program())
}

/// Whether this process's own stdout or stderr has been sent to `path`.
pub fn is_own_output(path: &Path) -> bool {
    let Ok(file) = rustix::fs::stat(path) else { return false };
    let streams = [rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())];
    streams.into_iter().flatten().any(|own| (own.st_dev, own.st_ino) == (file.st_dev, file.st_ino))
}

pub fn is_disk_full(path: &Path) -> bool {
    rustix::fs::statvfs(path).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

pub fn absolute(path: &Path) -> PathBuf {
    tidy(&std::env::current_dir().unwrap_or_default().join(path))
}

/// The way from the current folder to `path`.
pub fn relative(path: &Path) -> PathBuf {
    let way = path_between(&absolute(Path::new("")), &absolute(path));
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// The way to the current folder from the top of its checkout: GitHub's workspace, or git's.
pub fn place_in_checkout() -> PathBuf {
    let here = absolute(Path::new(""));
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| fs::canonicalize(path).ok());
    let repository =
        || here.ancestors().find(|folder| folder.join(".git").exists()).map(PathBuf::from);
    workspace.or_else(repository).map(|top| path_between(&top, &here)).unwrap_or_default()
}

/// The way from one absolute, tidy path to another.
pub fn path_between(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// Drops `.`, and each `..` that undoes a real folder. After a link, `..` leads elsewhere.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            _ => tidied.push(part),
        }
    }
    tidied
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = scratch_folder().unwrap();
        let path = folder.path().join("1.out");
        fs::write(&path, "old").unwrap();
        let outcome = replace(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(outcome.unwrap_err().to_string().contains("1.out"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(files_under(folder.path()).unwrap(), [path]);
    }
}
