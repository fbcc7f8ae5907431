//! Changing a file's mode on a confined program's behalf.
//!
//! Landlock lets a program change the mode of any file that its user owns, and so make the answers
//! unreadable. Yet every linker needs the call. So the filter hands it to the warden, which makes it
//! only in a scratch folder.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::fs::{Mode, OFlags};

use super::listener::Request;

/// Without the bits that would make a program run as its owner.
const PLAIN_BITS: u32 = 0o777;

/// `writable` are real paths.
pub fn change_mode(request: &Request, writable: &[PathBuf]) -> io::Result<()> {
    let (path, mode) = file_and_mode(request)?;
    // The file is held open, so that the one which is checked is the one which is changed.
    let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    let place = fs::read_link(&handle)?;
    if !writable.iter().any(|folder| place.starts_with(folder)) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // The owner keeps the right to read, since caserun measures and copies what is there.
    let kept = if place.is_dir() { 0o700 } else { 0o400 };
    fs::set_permissions(handle, Permissions::from_mode(mode as u32 & PLAIN_BITS | kept))
}

/// The path is one by which the warden reaches what the program named.
fn file_and_mode(request: &Request) -> io::Result<(PathBuf, u64)> {
    let first_file = request.link_to(request.argument(0) as i32);
    Ok(match request.call() {
        Some(libc::SYS_fchmod) => (first_file, request.argument(1)),
        Some(libc::SYS_fchmodat) => (first_file.join(request.path_in(1)?), request.argument(2)),
        _ => (request.link_to(libc::AT_FDCWD).join(request.path_in(0)?), request.argument(1)),
    })
}
