//! The sandbox of one program.
//!
//! Landlock decides which files the program may open. A seccomp filter refuses the system calls that
//! reach outside in other ways. The warden bounds what the kernel will not bound without privileges.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use rustix::process::{Resource, Rlimit, getpid, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

use super::listener::{Reply, Request};
use super::ruleset::Landlock;
use super::{filter, modes, quota};
use crate::os::unix::system;
use crate::os::{Confinement, Overrun};
use crate::support::paths::real_path;

/// A crowd of processes must not keep the warden from the core that it needs to stop them.
const NICENESS: i32 = 10;
/// The scratch folders are measured on one check in this many, since that takes longer.
const CHECKS_PER_MEASURING: u32 = 5;

pub struct Sandbox {
    ruleset: OwnedFd,
    /// For a kernel whose Landlock has no rule for signals.
    filters_signals: bool,
    writable: Vec<PathBuf>,
    checks: u32,
}

impl Sandbox {
    pub fn new(confinement: &Confinement, landlock: &mut Landlock) -> io::Result<Self> {
        Ok(Self {
            ruleset: landlock.ruleset(confinement)?,
            filters_signals: !landlock.scopes_signals(),
            writable: confinement.writable.iter().map(PathBuf::from).collect(),
            checks: 0,
        })
    }

    /// Confines the calling process for good, apart from the filter that has a listener.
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
        Ok(())
    }

    /// There is no answer to a call that is not the sandbox's to make.
    pub fn answer(&self, request: &Request) -> Option<Reply> {
        filter::CHANGING_A_MODE.contains(&request.call()?).then(|| {
            let folders = Vec::from_iter(self.writable.iter().map(|folder| real_path(folder)));
            let failure = modes::change_mode(request, &folders).err();
            Reply::Return(failure.map_or(0, |error| error.raw_os_error().unwrap_or(libc::EPERM)))
        })
    }

    /// Returns the bound that the program has passed, if any.
    pub fn check(&mut self) -> Option<Overrun> {
        self.checks += 1;
        let Some(processes) = system::processes_within(Confinement::MOST_THREADS) else {
            return Some(Overrun::Threads);
        };
        let is_due = self.checks.is_multiple_of(CHECKS_PER_MEASURING);
        (is_due && quota::is_exceeded(&self.writable, &processes)).then_some(Overrun::Scratch)
    }
}
