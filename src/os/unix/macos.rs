//! Sampling a running program and its descendants by `libproc`.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{c_int, c_void};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::Pid;

use crate::os::unix::{Activity, Sample};
use crate::support::units::ByteSize;

/// Of one list. Any more are not sampled.
const MOST_PROCESSES: usize = 4096;

unsafe extern "C" {
    fn mach_timebase_info(fraction: *mut [u32; 2]) -> c_int;
}

/// The nanoseconds in one of the kernel's ticks, as a fraction. It is 1 on Intel, and 125/3 on Apple silicon.
static TICK: LazyLock<[u32; 2]> = LazyLock::new(|| {
    let mut fraction = [1, 1];
    // SAFETY: it writes two numbers of 32 bits.
    unsafe { mach_timebase_info(&raw mut fraction) };
    fraction
});

/// A warden's view of its program and all that it starts.
pub struct Family {
    main: Pid,
    /// Each process's own time when it was last seen.
    last_seen_cpu: HashMap<i32, Duration>,
}

impl Family {
    pub fn of(main: Pid) -> Self {
        Self { main, last_seen_cpu: HashMap::new() }
    }

    pub fn read(&mut self) -> Sample {
        let mut sample = Sample::default();
        let mut footprints = 0;
        for pid in with_descendants(vec![self.main.as_raw_pid()]) {
            let Some(usage) = usage_of(pid) else { continue };
            self.last_seen_cpu.insert(pid, own_cpu(&usage));
            sample.cpu +=
                own_cpu(&usage) + duration(usage.ri_child_user_time + usage.ri_child_system_time);
            sample.memory = sample.memory.max(ByteSize(usage.ri_resident_size));
            // Unlike resident sizes, these do not count shared libraries once for each process.
            footprints += usage.ri_phys_footprint;
        }
        Sample {
            sampled_cpu: self.last_seen_cpu.values().sum(),
            memory: sample.memory.max(ByteSize(footprints)),
            ..sample
        }
    }
}

pub fn activity_under(warden: Pid) -> Activity {
    let threads = Vec::from_iter(under(warden).into_iter().filter_map(runnable_threads));
    match threads.iter().max() {
        None => Activity::Unknown,
        Some(0) => Activity::Waiting,
        Some(_) => Activity::Runnable,
    }
}

pub fn cpu_under(warden: Pid) -> Duration {
    under(warden).into_iter().filter_map(usage_of).map(|usage| own_cpu(&usage)).sum()
}

fn under(warden: Pid) -> BTreeSet<i32> {
    with_descendants(listed(libc::proc_listchildpids, warden.as_raw_pid()))
}

/// An orphan is no longer a descendant, but is still in the group that its program leads.
fn with_descendants(leaders: Vec<i32>) -> BTreeSet<i32> {
    let mut pending =
        Vec::from_iter(leaders.iter().flat_map(|&leader| listed(libc::proc_listpgrppids, leader)));
    pending.extend(leaders);
    let mut found = BTreeSet::new();
    while let Some(pid) = pending.pop() {
        if found.insert(pid) {
            pending.extend(listed(libc::proc_listchildpids, pid));
        }
    }
    found
}

fn listed(list: unsafe extern "C" fn(i32, *mut c_void, c_int) -> c_int, of: i32) -> Vec<i32> {
    let mut pids = vec![0; MOST_PROCESSES];
    // SAFETY: it writes no more bytes than it is told that there are.
    unsafe { list(of, pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int) };
    pids.retain(|&pid| pid > 0);
    pids
}

fn usage_of(pid: i32) -> Option<libc::rusage_info_v2> {
    // SAFETY: the structure is plain integers, and is the one that this version writes.
    unsafe {
        let mut usage: libc::rusage_info_v2 = std::mem::zeroed();
        (libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V2, (&raw mut usage).cast()) == 0)
            .then_some(usage)
    }
}

fn runnable_threads(pid: i32) -> Option<i32> {
    let size = size_of::<libc::proc_taskinfo>() as c_int;
    // SAFETY: the structure is plain integers, and the call is told its size.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        (libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size) == size)
            .then_some(task.pti_numrunning)
    }
}

fn own_cpu(usage: &libc::rusage_info_v2) -> Duration {
    duration(usage.ri_user_time + usage.ri_system_time)
}

fn duration(ticks: u64) -> Duration {
    let [numerator, denominator] = TICK.map(u64::from);
    Duration::from_nanos(ticks.saturating_mul(numerator) / denominator)
}
