//! What POSIX lacks: adopting orphans, and reading a running program's figures.

use std::collections::HashSet;
use std::ffi::CString;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use rustix::mm::{Advice, madvise};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

use super::Reading;
use crate::units::ByteSize;

pub const PEAK_MEMORY_UNIT: u64 = 1024;

/// Listing every process costs more than reading a known one, so it is done less often.
const READS_PER_SEARCH: u32 = 4;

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

pub fn children() -> Vec<Pid> {
    let is_child = |&pid: &Pid| Stat::of(pid).is_some_and(|stat| stat.parent == Some(getpid()));
    all_processes().into_iter().filter(is_child).collect()
}

/// The living descendants of this process.
#[derive(Default)]
pub struct Family {
    /// Parents come before their children.
    members: Vec<Pid>,
    strangers: HashSet<Pid>,
    reads: u32,
}

impl Family {
    pub fn start(&mut self, main: Pid) {
        (self.members, self.reads) = (vec![main], 0);
    }

    pub fn read(&mut self) -> Reading {
        self.reads += 1;
        let is_thorough = self.reads.is_multiple_of(READS_PER_SEARCH);
        if is_thorough {
            self.search();
        }
        let mut reading = Reading { cpu: Duration::ZERO, memory: ByteSize(0) };
        self.members.retain(|&pid| {
            let Some(stat) = Stat::of(pid) else { return false };
            reading.cpu += stat.cpu;
            reading.memory = reading.memory.max(stat.resident);
            true
        });
        if is_thorough && self.members.len() > 1 {
            // Adding resident sizes would count a page once for each process that shares it.
            let shares = self.members.iter().filter_map(|&pid| share_of_memory(pid));
            reading.memory = reading.memory.max(ByteSize(shares.sum()));
        }
        reading
    }

    fn search(&mut self) {
        let listed = all_processes();
        self.strangers.retain(|pid| listed.contains(pid));
        let is_new = |pid: &Pid| !self.strangers.contains(pid) && !self.members.contains(pid);
        let with_parent = |pid| Some((pid, Stat::of(pid)?.parent));
        let mut unplaced: Vec<_> =
            listed.into_iter().filter(is_new).filter_map(with_parent).collect();
        let is_ours = |members: &[Pid], pid| pid == getpid() || members.contains(&pid);
        while let Some(at) =
            unplaced.iter().position(|new| new.1.is_some_and(|p| is_ours(&self.members, p)))
        {
            self.members.push(unplaced.swap_remove(at).0);
        }
        // One whose parent has just died may be ours after all, and is looked at again next time.
        let is_settled = |parent: Option<Pid>| parent.is_none_or(|pid| Stat::of(pid).is_some());
        self.strangers
            .extend(unplaced.into_iter().filter(|new| is_settled(new.1)).map(|new| new.0));
    }
}

fn all_processes() -> HashSet<Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)).collect()
}

struct Stat {
    parent: Option<Pid>,
    /// With that of the children it has waited for.
    cpu: Duration,
    resident: ByteSize,
}

impl Stat {
    fn of(pid: Pid) -> Option<Self> {
        let line = fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
        // The name, field 2 in proc(5), may hold any byte.
        let after_name = str::from_utf8(&line[memchr::memrchr(b')', &line)? + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks: u64 = (14..=17).map(field).sum::<Option<_>>()?;
        Some(Self {
            parent: Pid::from_raw(field(4)? as i32),
            cpu: Duration::from_millis(ticks * 1000 / clock_ticks_per_second()),
            resident: ByteSize(field(24)? * page_size() as u64),
        })
    }
}

fn share_of_memory(pid: Pid) -> Option<u64> {
    let totals = fs::read_to_string(format!("/proc/{}/smaps_rollup", pid.as_raw_pid())).ok()?;
    let kib = totals.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    Some(kib.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}
