//! Changing a file's mode on a confined program's behalf.
//!
//! Landlock lets a program change the mode of any file that its user owns, and so make the answers
//! unreadable. Yet every linker needs the call. So the filter hands it to the warden, which makes it
//! only in a scratch folder.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::PathBuf;

use libc::{seccomp_notif, seccomp_notif_resp};
use rustix::fs::{Mode, OFlags};

/// Without the bits that would make a program run as its owner.
const PLAIN_BITS: u32 = 0o777;

/// Answers the request that waits at the listener. `writable` are real paths.
pub fn answer(listener: BorrowedFd, writable: &[PathBuf]) {
    // SAFETY: the request is plain integers, and the kernel writes only within it.
    let (outcome, request) = unsafe {
        let mut request: seccomp_notif = std::mem::zeroed();
        (
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request),
            request,
        )
    };
    // The process that asked may have been killed since.
    if outcome != 0 {
        return;
    }
    let failure = change_mode(&request, writable).err();
    let number = failure.map_or(0, |error| error.raw_os_error().unwrap_or(libc::EPERM));
    let reply = seccomp_notif_resp { id: request.id, val: 0, error: -number, flags: 0 };
    // SAFETY: the kernel only reads the reply, which is live.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply) };
}

fn change_mode(request: &seccomp_notif, writable: &[PathBuf]) -> io::Result<()> {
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
fn file_and_mode(request: &seccomp_notif) -> io::Result<(PathBuf, u64)> {
    let process = PathBuf::from(format!("/proc/{}", request.pid));
    let open_file = |descriptor: u64| match descriptor as i32 {
        libc::AT_FDCWD => process.join("cwd"),
        number => process.join(format!("fd/{number}")),
    };
    let text_at = |address: u64| -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let len = File::open(process.join("mem"))?.read_at(&mut bytes, address)?;
        let text = CStr::from_bytes_until_nul(&bytes[..len]).map_err(io::Error::other)?;
        let path = PathBuf::from(OsStr::from_bytes(text.to_bytes()));
        // The C library names an open file in this way, and `self` would mean the warden.
        Ok(path.strip_prefix("/proc/self").map(|rest| process.join(rest)).unwrap_or(path))
    };
    let [first, second, third, ..] = request.data.args;
    Ok(match request.data.nr.into() {
        libc::SYS_fchmod => (open_file(first), second),
        libc::SYS_fchmodat => (open_file(first).join(text_at(second)?), third),
        _ => (process.join("cwd").join(text_at(first)?), second),
    })
}
