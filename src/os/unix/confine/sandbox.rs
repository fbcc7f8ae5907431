//! The sandbox of one program.
//!
//! Landlock decides which files the program may open. A seccomp filter refuses the system calls that
//! reach outside in other ways. The warden bounds what the kernel will not bound without privileges.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::process::{Resource, Rlimit, getpid, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

use super::file_calls::FileCall;
use super::listener::{Reply, Request};
use super::mounts::Mounts;
use super::proxy::Proxy;
use super::ruleset::Landlock;
use super::temp_folders::{StandIns, TempFolders};
use super::{filter, quota};
use crate::os::unix::system;
use crate::os::{Confinement, Launch, Overrun};

/// A crowd of processes must not keep the warden from the core that it needs to stop them.
const NICENESS: i32 = 10;
/// The scratch folders are measured on one check in this many, since that takes longer.
const CHECKS_PER_MEASURING: u32 = 5;

pub struct Sandbox {
    ruleset: OwnedFd,
    /// For a kernel whose Landlock has no rule for signals.
    filters_signals: bool,
    /// With the stand-ins, unless they are withheld.
    writable: Vec<PathBuf>,
    temp_folders: TempFolders,
    stand_ins: StandIns,
    mounts: Option<Mounts>,
    checks: u32,
}

impl Sandbox {
    /// `home` is the warden's scratch folder.
    pub fn new(
        launch: &Launch,
        confinement: &Confinement,
        temp_folders: TempFolders,
        home: &Path,
        landlock: &mut Landlock,
    ) -> io::Result<Self> {
        let stand_ins = StandIns::new(home, launch, confinement);
        let mut writable = Vec::from_iter(confinement.writable.iter().map(PathBuf::from));
        if temp_folders != TempFolders::Withheld {
            writable.extend(stand_ins.make_empty()?);
        }
        let mounts = (temp_folders == TempFolders::Mounted)
            .then(|| Mounts::new(&stand_ins, confinement, launch.folder.as_ref()));
        Ok(Self {
            ruleset: landlock.ruleset(confinement, &writable)?,
            filters_signals: !landlock.scopes_signals(),
            writable,
            temp_folders,
            stand_ins,
            mounts,
            checks: 0,
        })
    }

    pub fn temp_folders(&self) -> TempFolders {
        self.temp_folders
    }

    /// Confines the calling process for good, apart from the filter that has a listener.
    pub fn enter(&self) -> io::Result<()> {
        self.mounts.as_ref().map(Mounts::enter).transpose()?;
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
    pub fn answer(&self, request: &Request) -> Result<Option<Reply>, Overrun> {
        let Some(call) = request.call().and_then(FileCall::of) else { return Ok(None) };
        let proxy = Proxy { request, writable: &self.writable, stand_ins: &self.stand_ins };
        let reply = match self.temp_folders {
            TempFolders::Withheld => proxy.answer_without_folders(call)?,
            TempFolders::Redirected => proxy.answer(call)?,
            TempFolders::Mounted => None,
        };
        Ok(reply.or(Some(Reply::GoOn)))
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
