//! Where there is no `/proc`: CPU time and memory are judged when the program ends, all wall time
//! counts as idle, and a descendant that leaves the process group is out of reach.

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

use super::{Activity, Sample};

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

pub fn activity_under(_warden: Pid) -> Activity {
    Activity::Unknown
}

pub fn cpu_under(_warden: Pid) -> Duration {
    Duration::ZERO
}

pub fn own_wait_for_core() -> Duration {
    Duration::ZERO
}

pub struct Family;

impl Family {
    pub fn of(_main: Pid) -> Self {
        Self
    }

    pub fn read(&mut self) -> Sample {
        Sample::default()
    }
}
