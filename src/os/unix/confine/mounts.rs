//! A confined program's own view of the files, in a user namespace.
//!
//! All is read-only but its own folders, so no mode outside them can be changed and no listener is needed.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::mount::mount_bind_recursive;
use rustix::process::{getegid, geteuid};

use super::temp_folders::StandIns;
use crate::os::Confinement;
use crate::support::paths::{folder_of, real_path};

#[derive(Clone, Copy, PartialEq)]
enum Right {
    Read,
    Write,
}

pub struct Mounts {
    /// What is mounted at each place. A folder comes before what lies in it.
    binds: BTreeMap<PathBuf, (PathBuf, Right)>,
    /// Where the program starts. That it does so gives it no right to read there.
    start: PathBuf,
}

impl Mounts {
    /// Landlock lets a program do anything under a stand-in. So nothing is mounted there but what
    /// it may read anyway.
    pub fn new(stand_ins: &StandIns, confinement: &Confinement, start: &Path) -> Self {
        let Confinement { installed, readable, writable, .. } = confinement;
        let pairs = stand_ins.pairs().into_iter().filter(|(shared, _)| shared.is_dir());
        let mut binds = BTreeMap::from_iter(
            pairs.map(|(shared, own)| (real_path(shared), (own, Right::Write))),
        );
        let shared = Vec::from_iter(binds.keys().cloned());
        for (paths, right) in
            [(installed, Right::Read), (readable, Right::Read), (writable, Right::Write)]
        {
            for place in paths.iter().flat_map(|path| [path.into(), real_path(path.as_ref())]) {
                let is_covered = shared.iter().any(|top| place.starts_with(top) && place != *top);
                if place.exists() && (is_covered || right == Right::Write) {
                    binds.insert(place.clone(), (place, right));
                }
            }
        }
        Self { binds, start: start.into() }
    }

    /// It is called between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        enter_a_read_only_view()?;
        // Most of them are about to be covered.
        let open = |(source, _): &(PathBuf, Right)| {
            rustix::fs::open(source, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
        };
        let sources = self.binds.values().map(open).collect::<Result<Vec<OwnedFd>, _>>()?;
        for ((place, (_, right)), source) in self.binds.iter().zip(&sources) {
            let source = PathBuf::from(format!("/proc/self/fd/{}", source.as_raw_fd()));
            if source.is_dir() {
                fs::create_dir_all(place)?;
            } else if !place.exists() {
                fs::create_dir_all(folder_of(place))?;
                File::create(place)?;
            }
            mount_bind_recursive(source, place)?;
            if *right == Right::Write {
                set_right(place, Right::Write)?;
            }
        }
        fs::create_dir_all(&self.start)
    }
}

/// Some systems give a namespace and no right to mount in it, so this is the test of both.
pub fn enter_a_read_only_view() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: it is given only a number, and changes no descriptor.
    if unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) } != 0 {
        return Err(io::Error::last_os_error());
    }
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    set_right(Path::new("/"), Right::Read)
}

/// For the mount at this place, and all those under it.
fn set_right(place: &Path, right: Right) -> io::Result<()> {
    let name = CString::new(place.as_os_str().as_bytes())?;
    let read_only_if = |wanted| if right == wanted { libc::MOUNT_ATTR_RDONLY } else { 0 };
    let change = libc::mount_attr {
        attr_set: read_only_if(Right::Read),
        attr_clr: read_only_if(Right::Write),
        propagation: libc::MS_PRIVATE,
        userns_fd: 0,
    };
    // SAFETY: the kernel only reads the name and the structure, which are live.
    let outcome = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            name.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    };
    if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
