//! Sampling a running program and its descendants from `/proc`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid};

use crate::os::unix::{Activity, Sample};
use crate::support::files::entries_of;
use crate::support::units::ByteSize;

/// Going through every thread costs more than reading known processes, so it is done less often.
const READS_PER_SEARCH: u32 = 4;

/// A warden's view of its program and all that it starts.
pub struct Family {
    /// Parents come first, so that a child's time is not counted again in its parent's.
    members: Vec<Pid>,
    /// Each process's own time when it was last seen.
    last_seen_cpu: HashMap<Pid, Duration>,
    /// The sum of those, with the processes that are gone.
    sampled_cpu: Duration,
    reads: u32,
}

impl Family {
    pub fn of(main: Pid) -> Self {
        Self {
            members: vec![main],
            last_seen_cpu: HashMap::new(),
            sampled_cpu: Duration::ZERO,
            reads: 0,
        }
    }

    pub fn read(&mut self) -> Sample {
        self.reads += 1;
        let is_thorough = self.reads.is_multiple_of(READS_PER_SEARCH);
        if let Some(found) = is_thorough.then(|| descendants(getpid())).flatten() {
            self.members = found;
        }
        let mut sample = Sample::default();
        let seen_before = std::mem::take(&mut self.last_seen_cpu);
        for &pid in &self.members {
            let (Some(stat), Some(own_cpu)) = (Stat::of(pid), own_cpu(pid)) else { continue };
            let before = seen_before.get(&pid).copied().unwrap_or_default();
            self.sampled_cpu += own_cpu.saturating_sub(before);
            self.last_seen_cpu.insert(pid, own_cpu);
            sample.cpu += own_cpu + stat.children_cpu;
            sample.memory = sample.memory.max(resident_memory(pid, &stat));
            sample.disowns_children |= stat.ignores_children;
        }
        if is_thorough && self.members.len() > 1 {
            // Adding resident sizes would count a page once for each process that shares it.
            let shares = self.members.iter().filter_map(|&pid| share_of_memory(pid));
            sample.memory = sample.memory.max(ByteSize(shares.sum()));
        }
        Sample { sampled_cpu: self.sampled_cpu, ..sample }
    }
}

/// The busiest thing that any thread below this warden is doing.
pub fn activity_under(warden: Pid) -> Activity {
    let Some(processes) = descendants(warden) else { return Activity::Unknown };
    let mut busiest = Activity::Waiting;
    // The warden counts too: while it waits for a core, it has not started or collected the program.
    if Stat::of(warden).is_some_and(|stat| stat.is_runnable) {
        return Activity::Runnable;
    }
    for thread in processes.into_iter().flat_map(threads) {
        if Stat::in_folder(&thread).is_some_and(|stat| stat.is_runnable) {
            return Activity::Runnable;
        }
        let call = fs::read_to_string(thread.join("wchan")).unwrap_or_default();
        // A kernel that does not name the call leaves a pipe as the likeliest one.
        let is_at_a_pipe = call.contains("pipe_") || matches!(&*call, "" | "0");
        if call.contains("nanosleep") {
            busiest = Activity::Sleeping;
        } else if is_at_a_pipe && busiest == Activity::Waiting {
            busiest = Activity::Blocked;
        }
    }
    busiest
}

/// The CPU time of the processes that are now below this warden.
pub fn cpu_under(warden: Pid) -> Duration {
    let cpu = |pid| Some(own_cpu(pid)? + Stat::of(pid)?.children_cpu);
    descendants(warden).into_iter().flatten().filter_map(cpu).sum()
}

/// How long this thread has waited for a core, in all.
pub fn own_wait_for_core() -> Duration {
    let figures = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanos = figures.split(' ').nth(1).and_then(|figure| figure.parse().ok());
    Duration::from_nanos(nanos.unwrap_or_default())
}

/// This process's children. It asks every process for its parent, which is slow but works on any
/// kernel.
pub fn children() -> Vec<Pid> {
    let entries = entries_of(Path::new("/proc"));
    let all = entries.filter_map(|entry| parse_pid(entry.file_name().to_str()?));
    all.filter(|&pid| Stat::of(pid).is_some_and(|stat| stat.parent == Some(getpid()))).collect()
}

/// This warden's descendants, unless they have more than this many threads. It gives up as soon as it
/// knows, since they may be multiplying.
pub fn processes_within(most_threads: usize) -> Option<Vec<Pid>> {
    let tasks = threads(getpid());
    let mut found = tasks.first().and_then(|thread| children_of(thread)).unwrap_or_default();
    let mut more_threads = 0;
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        let threads = threads(pid);
        more_threads += threads.len().saturating_sub(1);
        if found.len() + more_threads > most_threads {
            return None;
        }
        found.extend(threads.iter().filter_map(|thread| children_of(thread)).flatten());
        next += 1;
    }
    Some(found)
}

/// Parents come before their children. `None` on a kernel that does not list children.
fn descendants(warden: Pid) -> Option<Vec<Pid>> {
    let mut found = children_of(threads(warden).first()?)?;
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(threads(pid).iter().filter_map(|thread| children_of(thread)).flatten());
        next += 1;
    }
    Some(found)
}

fn children_of(thread: &Path) -> Option<Vec<Pid>> {
    let listed = fs::read_to_string(thread.join("children")).ok()?;
    Some(listed.split(' ').filter_map(parse_pid).collect())
}

fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

fn folder_of(pid: Pid) -> PathBuf {
    format!("/proc/{}", pid.as_raw_pid()).into()
}

/// The folder of each of a process's threads.
fn threads(pid: Pid) -> Vec<PathBuf> {
    entries_of(&folder_of(pid).join("task")).map(|entry| entry.path()).collect()
}

/// Without its children's. The figures in `/proc` are rounded down to 10 ms, and this is not.
fn own_cpu(pid: Pid) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: each call writes only through its one pointer, which is to a live value.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Once the main thread has exited, only the other threads show the process's memory.
fn resident_memory(pid: Pid, stat: &Stat) -> ByteSize {
    if stat.resident.0 > 0 {
        return stat.resident;
    }
    let mut sizes = threads(pid).into_iter().filter_map(|thread| Stat::in_folder(&thread));
    sizes.find(|stat| stat.resident.0 > 0).map(|stat| stat.resident).unwrap_or_default()
}

/// In bytes, with each shared page divided among the processes that share it.
fn share_of_memory(pid: Pid) -> Option<u64> {
    let share = |thread: &PathBuf| {
        let totals = fs::read_to_string(thread.join("smaps_rollup")).ok()?;
        let kib = totals.lines().find_map(|line| line.strip_prefix("Pss:"))?;
        Some(kib.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
    };
    threads(pid).iter().find_map(share)
}

/// The fields of a `stat` file that matter here. Their numbers are those of proc(5).
struct Stat {
    is_runnable: bool,
    parent: Option<Pid>,
    /// Of the children that it has waited for.
    children_cpu: Duration,
    resident: ByteSize,
    ignores_children: bool,
}

impl Stat {
    fn of(pid: Pid) -> Option<Self> {
        Self::in_folder(&folder_of(pid))
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let line = fs::read(folder.join("stat")).ok()?;
        // The name, field 2, may hold any byte.
        let after_name = str::from_utf8(&line[memchr::memrchr(b')', &line)? + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let children_ticks = field(16)? + field(17)?;
        let ignored_signals = field(33)?;
        Some(Self {
            is_runnable: fields[0] == "R",
            parent: Pid::from_raw(field(4)? as i32),
            children_cpu: Duration::from_millis(children_ticks * 1000 / clock_ticks_per_second()),
            resident: ByteSize(field(24)? * page_size() as u64),
            ignores_children: ignored_signals & (1 << (libc::SIGCHLD - 1)) != 0,
        })
    }
}
