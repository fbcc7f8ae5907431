//! What POSIX lacks: adopting orphans, and reading a running program's figures.

mod family;

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

pub use family::{
    Family, activity_under, children, cpu_under, own_wait_for_core, processes_within,
};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::mm::{Advice, madvise};
use rustix::param::page_size;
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
    avoid_huge_pages();
}

/// A child's peak includes what it touches between fork and exec. Where the kernel maps files in
/// huge pages, its first instruction would cost it 2 MiB of this binary.
fn avoid_huge_pages() {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    for line in maps.lines().filter(|line| line.contains(" /")) {
        let mut bounds = line.split(['-', ' ']).map(|hex| usize::from_str_radix(hex, 16));
        if let (Some(Ok(start)), Some(Ok(end))) = (bounds.next(), bounds.next()) {
            // SAFETY: this advice changes how a mapping is paged in, never what it holds.
            let _ = unsafe { madvise(start as *mut _, end - start, Advice::LinuxNoHugepage) };
        }
    }
}

/// Makes the few pages from `function` on a mapping of their own. A child that runs them then pages in
/// just those, where the kernel would otherwise add up to 2 MiB around them, and count it in the peak.
pub fn isolate_code(function: *const ()) {
    let start = function.cast_mut().map_addr(|address| address / page_size() * page_size());
    // SAFETY: this advice changes how a mapping is paged in, never what it holds.
    let _ = unsafe { madvise(start.cast(), 4 * page_size(), Advice::Random) };
}

/// Like the C library's `fork`, without the upkeep of its locks, which dirties pages on both sides.
///
/// This and [`die_with_parent`] are inlined, since a child pages in afresh each part of this binary
/// that it enters.
///
/// # Safety
/// The process must have one thread.
#[inline(always)]
pub unsafe fn fork() -> i32 {
    let flags = libc::c_long::from(libc::SIGCHLD);
    let (first, second) = if cfg!(target_arch = "s390x") { (0, flags) } else { (flags, 0) };
    // SAFETY: with no other flag and no new stack, `clone` is a plain fork.
    unsafe { libc::syscall(libc::SYS_clone, first, second, 0usize, 0usize, 0usize) as i32 }
}

/// Called between fork and exec, in case the warden is itself killed.
#[inline(always)]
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
