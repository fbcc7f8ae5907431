//! Where there is no `/proc`. A descendant that leaves the process group is out of reach.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "unsampled.rs")]
mod family;

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

pub use family::{Family, activity_under, cpu_under};

pub const PEAK_MEMORY_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

pub const ADOPTS_ORPHANS: bool = false;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn become_warden(_name: &str) {}

pub struct Forker;

impl Forker {
    pub fn new() -> Self {
        Self
    }

    /// # Safety
    /// The process must have one thread, and `child` must not return.
    pub unsafe fn fork(&mut self, child: &dyn Fn()) -> i32 {
        // SAFETY: the caller has promised that.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            child();
        }
        pid
    }

    /// # Safety
    /// As for [`Self::fork`].
    pub unsafe fn fork_until_exec(&mut self, child: &dyn Fn()) -> i32 {
        // SAFETY: the caller has promised the same.
        unsafe { self.fork(child) }
    }
}

pub fn die_with_parent() {}

pub fn keep_freed_memory() {}

pub fn enlarge_pipe(_pipe: BorrowedFd) {}

pub fn file_in_memory() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn children() -> Vec<Pid> {
    Vec::new()
}

pub fn own_wait_for_core() -> Duration {
    Duration::ZERO
}
