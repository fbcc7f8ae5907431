//! What POSIX lacks: adopting orphans, and reading a running program's figures.

mod family;
mod forker;

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

pub use family::{
    Family, activity_under, children, cpu_under, own_wait_for_core, processes_within,
};
pub use forker::Forker;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

/// The bytes in one unit of `ru_maxrss`.
pub const PEAK_MEMORY_UNIT: u64 = 1024;

/// Whether a process whose parent has died becomes the warden's child.
pub const ADOPTS_ORPHANS: bool = true;

/// This binary, even after a rebuild has replaced its file.
pub fn own_executable() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

/// Each step is an improvement that a restricted system may refuse.
pub fn become_warden(name: &str) {
    let _ = set_child_subreaper(Some(getpid()));
    let _ = CString::new(name).map(|name| rustix::thread::set_name(&name));
}

/// Called between fork and exec, in case the warden is itself killed.
pub fn die_with_parent() {
    let _ = set_parent_process_death_signal(Some(Signal::KILL));
}

/// Lets one case reuse the buffers of the last. Fresh pages cost more than a built-in's whole work.
pub fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: mallopt only sets thresholds, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

/// Asks for 1 MiB, as on judges. A user who has many such pipes already is refused.
pub fn enlarge_pipe(pipe: BorrowedFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// An unnamed file that costs much less to make than one on a disk.
pub fn file_in_memory() -> io::Result<File> {
    Ok(memfd_create("input", MemfdFlags::CLOEXEC)?.into())
}
