//! Taking a system call that a filter has handed to the warden, and answering it.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{c_long, seccomp_notif, seccomp_notif_resp};

use super::bpf::ARCHITECTURE;

/// `SECCOMP_IOCTL_NOTIF_SET_FLAGS`, with the flag by which the two sides take turns on one core.
const SET_FLAGS: u32 = 0x4008_2104;
const SYNC_WAKE_UP: u64 = 1;
/// No system has smaller pages.
const PAGE: u64 = 4096;

pub struct Listener(pub OwnedFd);

/// A call whose process waits for the answer.
pub struct Request(seccomp_notif);

/// Which of a call's arguments make a path.
#[derive(Clone, Copy)]
pub enum Place {
    /// It starts from the current folder.
    Alone(usize),
    /// The argument before it is the folder that it starts from.
    AfterFolder(usize),
}

impl Place {
    /// The position of the argument that follows the path.
    pub fn next(self) -> usize {
        let (Self::Alone(at) | Self::AfterFolder(at)) = self;
        at + 1
    }
}

pub enum Reply {
    /// The kernel makes the call as if nothing had happened.
    GoOn,
    /// With this error number, of which 0 is success.
    Return(i32),
    /// The call gives the program this file.
    File { file: OwnedFd, closes_on_exec: bool },
    /// The call succeeds, with these bytes at this address.
    Fill { address: u64, bytes: Vec<u8> },
}

impl From<io::Error> for Reply {
    fn from(error: io::Error) -> Self {
        Self::Return(error.raw_os_error().unwrap_or(libc::EPERM))
    }
}

impl Listener {
    pub fn new(file: OwnedFd) -> Self {
        // SAFETY: it is given only numbers. A kernel that lacks it is merely slower.
        unsafe { libc::ioctl(file.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Self(file)
    }

    /// There is none if the process that asked has been killed or interrupted since.
    pub fn receive(&self) -> Option<Request> {
        // SAFETY: the request is plain integers, and the kernel writes only within it.
        unsafe {
            let mut request: seccomp_notif = std::mem::zeroed();
            let outcome =
                libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request);
            (outcome == 0).then_some(Request(request))
        }
    }

    pub fn answer(&self, request: &Request, reply: Reply) {
        let (error, flags) = match reply {
            Reply::GoOn => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Reply::Return(number) => (-number, 0),
            Reply::File { file, closes_on_exec } => {
                let Err(error) = self.hand_over(request, &file, closes_on_exec) else { return };
                return self.answer(request, error.into());
            }
            Reply::Fill { address, bytes } => {
                (self.fill(request, address, &bytes).map_or(-libc::EFAULT, |()| 0), 0)
            }
        };
        let reply = seccomp_notif_resp { id: request.0.id, val: 0, error, flags };
        // SAFETY: the kernel only reads the reply, which is live.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply)
        };
    }

    /// This answers the request too.
    fn hand_over(&self, request: &Request, file: &OwnedFd, closes_on_exec: bool) -> io::Result<()> {
        let gift = libc::seccomp_notif_addfd {
            id: request.0.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        // SAFETY: the kernel only reads the structure, which is live.
        let outcome = unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const gift)
        };
        if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    fn fill(&self, request: &Request, address: u64, bytes: &[u8]) -> io::Result<()> {
        let memory = File::options().write(true).open(request.process().join("mem"))?;
        // The process may have died, and its number may be another's by now.
        // SAFETY: the kernel only reads the id, which is live.
        let outcome = unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_ID_VALID,
                &raw const request.0.id,
            )
        };
        if outcome < 0 {
            Err(io::Error::last_os_error())
        } else {
            memory.write_all_at(bytes, address)
        }
    }
}

impl Request {
    /// Absent for a program that numbers its calls in another way, such as a 32-bit one.
    pub fn call(&self) -> Option<c_long> {
        (self.0.data.arch == ARCHITECTURE).then_some(self.0.data.nr.into())
    }

    pub fn argument(&self, place: usize) -> u64 {
        self.0.data.args[place]
    }

    /// The process's folder under `/proc`.
    pub fn process(&self) -> PathBuf {
        format!("/proc/{}", self.0.pid).into()
    }

    /// The link to one of the process's open files, or to its current folder.
    pub fn link_to(&self, descriptor: i32) -> PathBuf {
        match descriptor {
            libc::AT_FDCWD => self.process().join("cwd"),
            number => self.process().join(format!("fd/{number}")),
        }
    }

    /// Fills as much of `bytes` as the process has at this address, and returns how much that is.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> io::Result<usize> {
        // The kernel reads a part whole or not at all, and the next page may not exist.
        let first = bytes.len().min((PAGE - address % PAGE) as usize);
        let part = |start: u64, iov_len| libc::iovec { iov_base: start as _, iov_len };
        let theirs =
            [part(address, first), part(address.wrapping_add(first as u64), bytes.len() - first)];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        // SAFETY: the kernel writes only within `bytes`. The other addresses are not this process's.
        let count = unsafe {
            libc::process_vm_readv(self.0.pid as i32, &raw const ours, 1, theirs.as_ptr(), 2, 0)
        };
        count.try_into().map_err(|_| io::Error::last_os_error())
    }

    /// The path that this argument points to. One that the call will refuse too gives `EFAULT`.
    pub fn path_in(&self, place: usize) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let len = self.read(self.argument(place), &mut bytes)?;
        let text =
            CStr::from_bytes_until_nul(&bytes[..len]).map_err(|_| rustix::io::Errno::FAULT)?;
        let path = PathBuf::from(OsStr::from_bytes(text.to_bytes()));
        // To the warden, `self` would mean itself.
        Ok(path.strip_prefix("/proc/self").map(|rest| self.process().join(rest)).unwrap_or(path))
    }

    /// It is absolute. There is none where the call is about a file that is open already.
    pub fn path_at(&self, place: Place) -> io::Result<Option<PathBuf>> {
        let (folder, path) = match place {
            Place::Alone(at) => (libc::AT_FDCWD, self.path_in(at)?),
            Place::AfterFolder(at) => (self.argument(at - 1) as i32, self.path_in(at)?),
        };
        (!path.as_os_str().is_empty()).then(|| self.path_from(folder, path)).transpose()
    }

    /// `folder` is one of the process's descriptors.
    pub fn path_from(&self, folder: i32, path: PathBuf) -> io::Result<PathBuf> {
        Ok(if path.is_absolute() { path } else { self.link_to(folder).read_link()?.join(path) })
    }
}
