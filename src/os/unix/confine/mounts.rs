//! A confined program's own view of the files, in a user namespace.
//!
//! All is read-only but its own folders, so no mode outside them can be changed and no listener is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, mount, mount_bind_recursive, mount_remount};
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
    /// The folders in the stand-ins that only lead to those places. They can be neither listed nor changed.
    passages: BTreeSet<PathBuf>,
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
        for (paths, right) in [
            (installed, Right::Read),
            (readable, Right::Read),
            (&stand_ins.readable_entries(), Right::Read),
            (writable, Right::Write),
        ] {
            for place in paths.iter().flat_map(|path| [path.into(), real_path(path.as_ref())]) {
                let is_covered = shared.iter().any(|top| place.starts_with(top) && place != *top);
                if place.exists() && (is_covered || right == Right::Write) {
                    binds.insert(place.clone(), (place, right));
                }
            }
        }
        let top_of = |place: &Path| {
            place
                .ancestors()
                .find(|above| shared.iter().any(|top| above.parent() == Some(top)))
                .map(PathBuf::from)
        };
        let tops = binds.keys().map(PathBuf::as_path).chain([start]).filter_map(top_of);
        let passages = tops.filter(|top| !binds.contains_key(top)).collect();
        Self { binds, start: start.into(), passages }
    }

    /// It is called between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        enter_a_read_only_view()?;
        // Most of them are about to be covered.
        let open = |(source, _): &(PathBuf, Right)| {
            rustix::fs::open(source, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
        };
        let sources = self.binds.values().map(open).collect::<Result<Vec<OwnedFd>, _>>()?;
        let make_folder =
            |place: &Path| DirBuilder::new().recursive(true).mode(0o111).create(place);
        let mut unmade = self.passages.clone();
        let mut make_passage_to =
            |place: &Path| match place.ancestors().find_map(|above| unmade.take(above)) {
                Some(top) => fs::create_dir_all(&top)
                    .and_then(|()| Ok(mount("", top, "tmpfs", MountFlags::empty(), c"mode=111")?)),
                None => Ok(()),
            };
        for ((place, (_, right)), source) in self.binds.iter().zip(&sources) {
            let source = PathBuf::from(format!("/proc/self/fd/{}", source.as_raw_fd()));
            make_passage_to(place)?;
            if source.is_dir() && self.passages.iter().all(|top| !place.starts_with(top)) {
                // It stays in the stand-in, where the warden must be able to measure it.
                fs::create_dir_all(place)?;
            } else if source.is_dir() {
                make_folder(place)?;
            } else if !place.exists() {
                make_folder(folder_of(place))?;
                File::create(place)?;
            }
            mount_bind_recursive(source, place)?;
            if *right == Right::Write {
                set_right(place, Right::Write)?;
            }
        }
        make_passage_to(&self.start)?;
        make_folder(&self.start)?;
        self.passages
            .iter()
            .try_for_each(|top| Ok(mount_remount(top, MountFlags::BIND | MountFlags::RDONLY, "")?))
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
