//! Files, where their owners, modes, links and devices matter.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::os::FileFacts;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::text::{Content, Spool};

/// File times move in steps this long at most.
pub const FILE_CLOCK_STEP: Duration = Duration::from_millis(10);

pub const TEMP_VARIABLE: &str = "TMPDIR";
pub const STDIN_DEVICE: &str = "/dev/stdin";
pub const TERMINAL_DEVICE: &str = "/dev/tty";
pub const NULL_DEVICE: &str = "/dev/null";

/// Makes a named pipe, and returns all that is written to it while `during` runs. Unlike a file, it
/// loses nothing when one writer after another opens it to start afresh.
pub fn collect_from_pipe<T>(
    path: &Path,
    during: impl FnOnce() -> Result<T>,
) -> Result<(T, Content)> {
    let doing = || format!("cannot use the pipe {}", path.shown());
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

pub fn facts(_path: &Path, found: &Metadata) -> Option<FileFacts> {
    Some(facts_in(found))
}

pub fn facts_of_open(file: &File) -> io::Result<FileFacts> {
    Ok(facts_in(&file.metadata()?))
}

fn facts_in(found: &Metadata) -> FileFacts {
    FileFacts {
        device: found.dev(),
        inode: found.ino(),
        size: found.len(),
        changed: (found.ctime(), found.ctime_nsec()),
    }
}

/// Only root may give a file away, so this may do nothing.
pub fn give_to_owner(file: &File, of: &Metadata) {
    let _ = std::os::unix::fs::fchown(file, Some(of.uid()), Some(of.gid()));
}

pub fn temp_folder() -> PathBuf {
    std::path::absolute(std::env::temp_dir()).unwrap_or_default()
}

pub fn keep_private(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o700));
}

pub fn unlock(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn open_to_set_times(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn open_to_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Here every tool takes any path.
pub fn for_old_tools(path: &Path) -> PathBuf {
    path.into()
}

pub fn usual_cache_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".cache"))
}

pub fn usual_config_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".config"))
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
pub fn mode_of(found: &Metadata) -> u32 {
    found.mode() & 0o7777
}

/// Whether another process is at its other end.
pub fn is_channel(found: &Metadata) -> bool {
    found.file_type().is_fifo() || found.file_type().is_socket()
}

/// Whether it belongs to the system, for a user whose own files are at `root`.
pub fn is_installed(path: &Path, root: &Path) -> bool {
    let tops = ["/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/opt", "/run", "/var", "/nix"];
    // In a container, the user's files are often somewhere like `/usr/src`.
    let is_beside_root = path.iter().take(3).eq(root.iter().take(3));
    !is_beside_root && !path.starts_with(root) && tops.iter().any(|top| path.starts_with(top))
}
