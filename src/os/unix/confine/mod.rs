//! The sandbox, as a warden sets it up for one program and keeps watch on it.
//!
//! Landlock decides which files the program may open. A seccomp filter refuses the system calls that
//! reach outside in other ways. The warden bounds what the kernel will not bound without privileges.

mod bpf;
mod filter;
mod modes;
mod quota;
mod ruleset;

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::rc::Rc;

use rustix::process::{Resource, Rlimit, getpid, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

pub use ruleset::system_paths;

use super::poll::{Source, readable};
use super::{Confinement, Overrun, system, wire};
use crate::support::paths::real_path;
use bpf::Filter;
use ruleset::Landlock;

/// A crowd of processes must not keep the warden from the core that it needs to stop them.
const NICENESS: i32 = 10;
/// The scratch folders are measured on one check in this many, since that takes longer.
const CHECKS_PER_MEASURING: u32 = 5;

/// Why this system cannot confine a program, if that is known without trying.
pub fn check_confinement() -> Result<(), String> {
    Landlock::of_this_kernel().map(drop)
}

/// What a warden keeps from one confined program to the next.
pub struct Confiner {
    /// A child sends its filter's listener through this pair.
    channel: Rc<(UnixStream, UnixStream)>,
    landlock: Option<Landlock>,
    filter: Rc<Filter>,
}

/// The sandbox of one program.
pub struct Confined {
    ruleset: OwnedFd,
    filter: Rc<Filter>,
    /// For a kernel whose Landlock has no rule for signals.
    filters_signals: bool,
    channel: Rc<(UnixStream, UnixStream)>,
    /// Has the program's requests to change a file's mode.
    listener: Option<OwnedFd>,
    writable: Vec<PathBuf>,
    checks: u32,
}

impl Confiner {
    pub fn new() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        Ok(Self {
            channel: Rc::new((ours, theirs)),
            landlock: Landlock::of_this_kernel().ok(),
            filter: filter::usual().into(),
        })
    }

    pub fn prepare(&mut self, confinement: &Confinement) -> io::Result<Confined> {
        let landlock = self.landlock.as_mut().ok_or(io::ErrorKind::Unsupported)?;
        Ok(Confined {
            ruleset: landlock.ruleset(confinement)?,
            filter: self.filter.clone(),
            filters_signals: !landlock.scopes_signals(),
            channel: self.channel.clone(),
            listener: None,
            writable: confinement.writable.iter().map(PathBuf::from).collect(),
            checks: 0,
        })
    }
}

impl Confined {
    /// Confines the calling process for good. It is called between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        // Otherwise the program could raise these again.
        for resource in [Resource::Fsize, Resource::Core] {
            let current = getrlimit(resource).current;
            setrlimit(resource, Rlimit { current, maximum: current })?;
        }
        let _ = rustix::process::nice(NICENESS);
        // Together these leave root with none of its powers, even after exec.
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        set_no_new_privs(true)?;
        // SAFETY: the process has one thread, and the system calls are given only numbers.
        let is_shut_in = unsafe {
            libc::clearenv();
            // Whoever started caserun may have left a file open for it.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) == 0
                && libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0) == 0
        };
        if !is_shut_in {
            return Err(io::Error::last_os_error());
        }
        if self.filters_signals {
            filter::for_signals_of(getpid()).install()?;
        }
        let listener = self.filter.install_with_listener()?;
        wire::send(&self.channel.1, &(), &[listener.as_fd()])
    }

    /// Ready when the program waits for [`Self::answer_request`].
    pub fn request_source(&self) -> Source<'_> {
        readable(self.listener.as_ref()?)
    }

    pub fn answer_request(&mut self) {
        let Some(listener) = &self.listener else { return };
        let folders = Vec::from_iter(self.writable.iter().map(|folder| real_path(folder)));
        modes::answer(listener.as_fd(), &folders);
    }

    /// Returns the bound that the program has passed, if any. It is called at every tick.
    pub fn check(&mut self) -> Option<Overrun> {
        // Most programs end before the first tick, so the warden is not woken for this.
        self.receive_listener();
        self.checks += 1;
        let Some(processes) = system::processes_within(Confinement::MOST_THREADS) else {
            return Some(Overrun::Threads);
        };
        let is_due = self.checks.is_multiple_of(CHECKS_PER_MEASURING);
        (is_due && quota::is_exceeded(&self.writable, &processes)).then_some(Overrun::Scratch)
    }

    fn receive_listener(&mut self) {
        if self.listener.is_none()
            && let Ok(((), mut files)) = wire::receive(&self.channel.0)
        {
            self.listener = files.pop();
        }
    }
}

/// A listener that is left in the channel would be taken for the next program's.
impl Drop for Confined {
    fn drop(&mut self) {
        self.receive_listener();
    }
}
