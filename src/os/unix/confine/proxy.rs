//! Making a confined program's calls for it, where it names a temporary folder or changes a mode.
//!
//! Landlock does not bind the warden. So each call is made in a folder that is held open and is known
//! to be one of the program's own, and never through a link. Any other call is left to the kernel.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, CWD, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::file_calls::FileCall;
use super::listener::{Place, Reply, Request};
use super::modes::{Held, allowed_mode};
use super::temp_folders::StandIns;
use crate::os::Overrun;
use crate::support::paths::folder_of;

const DONE: Reply = Reply::Return(0);

pub struct Proxy<'a> {
    pub request: &'a Request,
    pub writable: &'a [PathBuf],
    pub stand_ins: &'a StandIns,
}

/// A name in a folder that is the program's own.
struct Entry {
    folder: Held,
    name: OsString,
}

impl Entry {
    fn path(&self) -> PathBuf {
        self.folder.path().join(&self.name)
    }
}

impl Proxy<'_> {
    /// For a program whose temporary folders are withheld.
    pub fn answer_without_folders(&self, call: FileCall) -> Result<Option<Reply>, Overrun> {
        let is_set = |(at, bits)| self.request.argument(at) as u32 & bits != 0;
        match call.making() {
            Some((place, flag)) if flag.is_none_or(is_set) && self.redirected(place).is_some() => {
                Err(Overrun::TempFolder)
            }
            _ if call.changes_a_mode() => self.answer(call),
            _ => Ok(None),
        }
    }

    /// There is no answer to a call that is the kernel's to make.
    pub fn answer(&self, call: FileCall) -> Result<Option<Reply>, Overrun> {
        if let FileCall::EnterOrRun(place) = call {
            // In the system's folder itself, what it then does is redirected as usual.
            let is_inside = |path: PathBuf| {
                path.exists() && self.stand_ins.pairs().iter().all(|(_, top)| *top != path)
            };
            return if self.redirected(place).is_some_and(is_inside) {
                Err(Overrun::TempFolder)
            } else {
                Ok(None)
            };
        }
        Ok(self.make(call).map(|outcome| outcome.unwrap_or_else(Reply::from)))
    }

    fn make(&self, call: FileCall) -> Option<io::Result<Reply>> {
        let after = |place: Place, more: usize| self.request.argument(place.next() + more);
        let at = |place, act: &dyn Fn(&Path) -> io::Result<Reply>| {
            Some(self.entry(&self.redirected(place)?).and_then(|entry| act(&entry.path())))
        };
        let done = |outcome: io::Result<()>| outcome.map(|()| DONE);
        match call {
            FileCall::Open(place) => {
                at(place, &|path| open(path, after(place, 0) as i32, self.masked(after(place, 1))))
            }
            #[cfg(target_arch = "x86_64")]
            FileCall::Create(place) => at(place, &|path| {
                open(
                    path,
                    libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC,
                    self.masked(after(place, 0)),
                )
            }),
            FileCall::Stat(place) => at(place, &|path| stat(path, None, after(place, 0))),
            FileCall::Statx(place) => {
                at(place, &|path| stat(path, Some(after(place, 1)), after(place, 2)))
            }
            FileCall::StatDisk(place) => at(place, &|path| stat_disk(path, after(place, 0))),
            FileCall::Test(place) => at(place, &|path| {
                let wanted = Access::from_bits_truncate(after(place, 0) as _);
                done(rustix::fs::access(path, wanted).map_err(Into::into))
            }),
            FileCall::ReadLink(place) => {
                at(place, &|path| path.symlink_metadata().and(Err(Errno::INVAL.into())))
            }
            FileCall::ReadAttributes(place) => {
                at(place, &|path| path.symlink_metadata().and(Err(Errno::NOTSUP.into())))
            }
            FileCall::MakeFolder(place) => at(place, &|path| {
                let mode = Mode::from_raw_mode(allowed_mode(self.masked(after(place, 0)), true));
                done(rustix::fs::mkdir(path, mode).map_err(Into::into))
            }),
            FileCall::Remove(place @ Place::AfterFolder(_))
                if after(place, 0) as i32 & libc::AT_REMOVEDIR != 0 =>
            {
                at(place, &|path| done(fs::remove_dir(path)))
            }
            #[cfg(target_arch = "x86_64")]
            FileCall::RemoveFolder(place) => at(place, &|path| done(fs::remove_dir(path))),
            FileCall::Remove(place) => at(place, &|path| done(fs::remove_file(path))),
            FileCall::Truncate(place) => at(place, &|path| {
                let file =
                    rustix::fs::open(path, OFlags::WRONLY | OFlags::NOFOLLOW, Mode::empty())?;
                done(File::from(file).set_len(after(place, 0)))
            }),
            FileCall::Rename { from, to, has_flags } => self.between(from, to, |old, new| {
                let flags = RenameFlags::from_bits_truncate(if has_flags {
                    after(to, 0) as u32
                } else {
                    0
                });
                Ok(rustix::fs::renameat_with(CWD, old, CWD, new, flags - RenameFlags::WHITEOUT)?)
            }),
            FileCall::Link { from, to } => {
                self.between(from, to, |old, new| fs::hard_link(old, new))
            }
            FileCall::ChangeMode(place) => {
                Some(self.real(place).and_then(|path| self.change_mode(&path, after(place, 0))))
            }
            FileCall::ChangeModeOfOpenFile => {
                let file = self.request.link_to(self.request.argument(0) as i32);
                Some(self.change_mode(&file, self.request.argument(1)))
            }
            FileCall::EnterOrRun(_) => None,
        }
    }

    /// Without the bits that the program's own umask takes away.
    fn masked(&self, mode: u64) -> u64 {
        let status = fs::read_to_string(self.request.process().join("status")).unwrap_or_default();
        let mask = status
            .lines()
            .find_map(|line| u64::from_str_radix(line.strip_prefix("Umask:")?.trim(), 8).ok());
        mode & !mask.unwrap_or(0)
    }

    fn change_mode(&self, path: &Path, mode: u64) -> io::Result<Reply> {
        Held::within(self.writable, path)?.change_mode(mode).map(|()| DONE)
    }

    /// One of the two may be in a scratch folder.
    fn between(
        &self,
        from: Place,
        to: Place,
        act: impl Fn(&Path, &Path) -> io::Result<()>,
    ) -> Option<io::Result<Reply>> {
        let attempt = || {
            let (old, new) = (self.entry(&self.real(from)?)?, self.entry(&self.real(to)?)?);
            act(&old.path(), &new.path()).map(|()| DONE)
        };
        self.redirected(from).or_else(|| self.redirected(to)).map(|_| attempt())
    }

    /// Where the path leads, if that is to a stand-in.
    fn redirected(&self, place: Place) -> Option<PathBuf> {
        self.stand_ins.place_of(&self.request.path_at(place).ok()??)
    }

    fn real(&self, place: Place) -> io::Result<PathBuf> {
        let path = self.request.path_at(place)?.ok_or(Errno::NOENT)?;
        Ok(self.stand_ins.place_of(&path).unwrap_or(path))
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let is_a_top = self.writable.iter().any(|folder| folder == path);
        let (folder, name) = match path.file_name() {
            Some(name) if !is_a_top => (folder_of(path), name),
            _ => (path, ".".as_ref()),
        };
        Ok(Entry { folder: Held::within(self.writable, folder)?, name: name.into() })
    }
}

fn open(path: &Path, flags: i32, mode: u64) -> io::Result<Reply> {
    let asked = OFlags::from_bits_retain(flags as u32);
    // The kernel hands over no file that is open only as a path.
    let flags = (asked - OFlags::PATH) | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::from_raw_mode(allowed_mode(mode, false)))?;
    Ok(Reply::File { file, closes_on_exec: asked.contains(OFlags::CLOEXEC) })
}

/// `fields` are those that `statx` asks for. The program gets the kernel's own structure at `address`.
fn stat(path: &Path, fields: Option<u64>, address: u64) -> io::Result<Reply> {
    const STATX_BYTES: usize = 256;
    let name = CString::new(OsString::from(path).into_vec())?;
    let mut bytes = vec![0; fields.map_or(size_of::<libc::stat>(), |_| STATX_BYTES)];
    let (folder, flags) = (libc::AT_FDCWD, libc::AT_SYMLINK_NOFOLLOW);
    // SAFETY: the name is live, and the bytes are as many as each call writes.
    let outcome = unsafe {
        match fields {
            Some(fields) => libc::syscall(
                libc::SYS_statx,
                folder,
                name.as_ptr(),
                flags,
                fields as u32,
                bytes.as_mut_ptr(),
            ),
            None => libc::syscall(
                libc::SYS_newfstatat,
                folder,
                name.as_ptr(),
                bytes.as_mut_ptr(),
                flags,
            ),
        }
    };
    if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(Reply::Fill { address, bytes }) }
}

fn stat_disk(path: &Path, address: u64) -> io::Result<Reply> {
    let file = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW, Mode::empty())?;
    let mut bytes = vec![0; size_of::<libc::statfs>()];
    // SAFETY: the bytes are as many as the call writes.
    let outcome = unsafe { libc::syscall(libc::SYS_fstatfs, file.as_raw_fd(), bytes.as_mut_ptr()) };
    if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(Reply::Fill { address, bytes }) }
}
