//! Changing a file's mode on a confined program's behalf.
//!
//! Landlock lets a program change the mode of any file that its user owns, and so make the answers
//! unreadable. Yet every linker needs the call. So the filter hands it to the warden, which makes it
//! only in a scratch folder.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use crate::support::paths::real_path;

/// Without the bits that would make a program run as its owner.
const PLAIN_BITS: u32 = 0o777;

/// A file or a folder that a program may change. It is held open, so that the one which was checked
/// is the one which is changed.
pub struct Held(OwnedFd);

impl Held {
    pub fn within(writable: &[PathBuf], path: &Path) -> io::Result<Self> {
        let held = Self(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?);
        let place = fs::read_link(held.path())?;
        if writable.iter().any(|folder| place.starts_with(real_path(folder))) {
            Ok(held)
        } else {
            Err(rustix::io::Errno::PERM.into())
        }
    }

    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    pub fn change_mode(&self, mode: u64) -> io::Result<()> {
        fs::set_permissions(
            self.path(),
            Permissions::from_mode(allowed_mode(mode, self.path().is_dir())),
        )
    }
}

/// The owner keeps the right to read, since caserun measures and copies what is there.
pub fn allowed_mode(asked: u64, is_folder: bool) -> u32 {
    asked as u32 & PLAIN_BITS | if is_folder { 0o700 } else { 0o400 }
}
