//! Files, where their owners, modes, links and devices matter.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::error::{Context, Result};
use crate::support::files::{Fill, draft_for, entries_of, write_buffered};
use crate::support::text::Content;
use crate::support::text::Spool;

pub const STDIN_DEVICE: &str = "/dev/stdin";
pub const STDOUT_DEVICE: &str = "/dev/stdout";
pub const TERMINAL_DEVICE: &str = "/dev/tty";
pub const NULL_DEVICE: &str = "/dev/null";

/// File times move in steps this long at most.
const FILE_CLOCK_STEP: Duration = Duration::from_millis(10);

/// Replaces `path` in one step, through any link, keeping its permissions.
pub fn replace(path: &Path, fill: Fill) -> Result<()> {
    let target = path.canonicalize().ok().filter(|_| path.is_symlink());
    replace_entry(target.as_deref().unwrap_or(path), fill)
}

/// Like [`replace`], but a link becomes a file and what it led to is left alone.
pub fn replace_entry(path: &Path, fill: Fill) -> Result<()> {
    let attempt = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            // Renaming over /dev/null or a pipe would destroy it.
            return write_buffered(&File::create(path)?, fill);
        }
        let draft = draft_for(path)?;
        if let Some(existing) = existing {
            // Only root may give a file away; anyone else keeps the mode alone.
            let _ = std::os::unix::fs::fchown(&draft, Some(existing.uid()), Some(existing.gid()));
            draft.as_file().set_permissions(existing.permissions())?;
        }
        write_buffered(draft.as_file(), fill)?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().context(|| format!("cannot write {}", path.display()))
}

/// Makes a named pipe, and returns all that is written to it while `during` runs. Unlike a file, it
/// loses nothing when one writer after another opens it to start afresh.
pub fn collect_from_pipe<T>(
    path: &Path,
    during: impl FnOnce() -> Result<T>,
) -> Result<(T, Content)> {
    let doing = || format!("cannot use the pipe {}", path.display());
    let name = CString::new(path.as_os_str().as_encoded_bytes())
        .map_err(io::Error::from)
        .context(doing)?;
    // SAFETY: the name is a live C string.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        return Err(io::Error::last_os_error()).context(doing);
    }
    // While this is open, the reader sees no end between two writers.
    let held_open = File::options().read(true).write(true).open(path).context(doing)?;
    let mut reader = File::open(path).context(doing)?;
    std::thread::scope(|scope| {
        let collecting = scope.spawn(move || {
            let mut collected = Spool::default();
            io::copy(&mut reader, &mut collected)?;
            collected.finish()
        });
        let outcome = during();
        drop(held_open);
        let collected = collecting.join().expect("copying does not panic");
        Ok((outcome?, collected.context(doing)?))
    })
}

/// A private folder outside the project, removed when dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let parent = std::path::absolute(std::env::temp_dir()).unwrap_or_default();
    let mut builder = tempfile::Builder::new();
    builder.prefix("caserun-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(&parent).context(|| {
        format!("cannot make a scratch folder in {} (TMPDIR names another place)", parent.display())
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
    let unlock = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
    let _ = unlock(root);
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = entries_of(&folder);
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        for path in Vec::from_iter(inner.map(|entry| entry.path())) {
            let _ = unlock(&path);
            let Ok(place) = tempfile::tempdir_in(root).map(TempDir::keep) else { return };
            folders.push(if fs::rename(&path, &place).is_ok() { place } else { path });
        }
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

    /// Like [`Self::now`], after a pause that makes every earlier change older than it.
    pub fn after_a_pause() -> Result<Self> {
        std::thread::sleep(FILE_CLOCK_STEP);
        Self::now()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn from(found: &fs::Metadata) -> Self {
        let changed = (found.ctime(), found.ctime_nsec());
        Self { inode: found.ino(), size: found.len(), changed }
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        self.changed < other.changed
    }
}

/// Equal for two paths that lead to one file, through whatever links.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

impl FileId {
    /// Absent unless the path leads to an ordinary file.
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self(found.dev(), found.ino()))
    }
}

/// Where this user's programs keep what they can make again.
pub fn user_cache_folder() -> Option<PathBuf> {
    user_folder("XDG_CACHE_HOME", ".cache")
}

pub fn user_config_folder() -> Option<PathBuf> {
    user_folder("XDG_CONFIG_HOME", ".config")
}

/// The folder that a variable names, or else the usual one.
pub fn user_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(under_home)))
}

/// Whether this process's user owns the file, and any link by which it is named.
pub fn is_own(path: &Path) -> bool {
    let user = rustix::process::geteuid().as_raw();
    [fs::symlink_metadata(path), fs::metadata(path)]
        .iter()
        .flatten()
        .all(|found| found.uid() == user)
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
    is_script(path) || is_compiled(path)
}

pub fn is_compiled(path: &Path) -> bool {
    Content::open(path).is_ok_and(|content| content.is_compiled())
}

/// Whether this process's own stdout or stderr has been sent to `path`.
pub fn is_own_output(path: &Path) -> bool {
    let Ok(file) = rustix::fs::stat(path) else { return false };
    let streams = [rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())];
    streams
        .into_iter()
        .flatten()
        .any(|stat| (stat.st_dev, stat.st_ino) == (file.st_dev, file.st_ino))
}

pub fn is_disk_full(path: &Path) -> bool {
    rustix::fs::statvfs(path).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0)
}

/// A tool that has found the disk full often removes its files before it ends, which frees a little.
pub fn is_disk_nearly_full(path: &Path) -> bool {
    const LITTLE_ROOM: u64 = 16 << 20;
    rustix::fs::statvfs(path).is_ok_and(|disk| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LITTLE_ROOM
            || disk.f_files > 0 && disk.f_favail == 0
    })
}

/// The paths of the shared libraries that a binary loads, a line each, where `ldd` can tell.
pub fn loaded_libraries(binary: &Path) -> String {
    let listing = std::process::Command::new("ldd").arg(binary).output();
    let text = String::from_utf8_lossy(&listing.map(|output| output.stdout).unwrap_or_default())
        .into_owned();
    Vec::from_iter(text.lines().filter(|line| line.contains("=>") || line.ends_with(')')))
        .join("\n")
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

pub fn link_to(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Who may do what with it.
pub fn mode_of(found: &fs::Metadata) -> u32 {
    found.mode() & 0o7777
}

/// Whether another process is at its other end.
pub fn is_channel(found: &fs::Metadata) -> bool {
    found.file_type().is_fifo() || found.file_type().is_socket()
}

/// Whether it belongs to the system, for a user whose own files are at `root`.
pub fn is_installed(path: &Path, root: &Path) -> bool {
    let tops = ["/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/opt", "/run", "/var", "/nix"];
    // In a container, the user's files are often somewhere like `/usr/src`.
    let is_beside_root = path.iter().take(3).eq(root.iter().take(3));
    !is_beside_root && !path.starts_with(root) && tops.iter().any(|top| path.starts_with(top))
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
