//! A job object, and the processes in it.

use std::collections::BTreeMap;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::WAIT_OBJECT_0;

use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenProcess, PROCESS_QUERY_INFORMATION,
    PROCESS_SYNCHRONIZE, WaitForMultipleObjects,
};

use super::checked;

/// Of one job. The memory of any more is not read.
const MOST_LISTED: usize = 1024;
/// A process that is being ended may first have to finish a call to a disk.
const LONGEST_ENDING: Duration = Duration::from_secs(10);

// `std::process` does not give out the thread of a process that it has made. The documented way
// to find that lists every thread of the machine, which takes longer than most cases.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// All its processes end when it is dropped, or when the runner dies.
pub struct Job {
    handle: OwnedHandle,
    /// Those that were alive at the last look, by id. A process's peak can be read for as long as it has a handle.
    members: BTreeMap<u32, OwnedHandle>,
    ever_seen: u32,
}

/// The system's own list has room for one id, and runs on past its end.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_LISTED],
}

impl Job {
    pub fn new() -> io::Result<Self> {
        // SAFETY: with no name and no attributes it returns a new handle that no child inherits, or null.
        let handle = owned(unsafe { CreateJobObjectW(std::ptr::null(), std::ptr::null()) })?;
        let job = Self { handle, members: BTreeMap::new(), ever_seen: 0 };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: it only reads the structure, and is told its size.
        checked(unsafe {
            SetInformationJobObject(
                job.handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(job)
    }

    pub fn add(&self, process: RawHandle) -> io::Result<()> {
        // SAFETY: it is given only handles.
        checked(unsafe { AssignProcessToJobObject(self.handle(), process) })
    }

    /// Returns the program and the moment at which it began. It is in the job before it can start another.
    pub fn start(&mut self, mut command: Command) -> io::Result<(Child, Instant)> {
        // In a group of its own it is spared Ctrl-C, which is for the runner to act on.
        let mut child =
            command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let mut resume = || -> io::Result<Instant> {
            self.add(child.as_raw_handle())?;
            // This takes a handle to it, by which its peak can be read however soon it ends.
            self.memory();
            let began = Instant::now();
            // SAFETY: it is given only a handle.
            let status = unsafe { NtResumeProcess(child.as_raw_handle()) };
            (status >= 0)
                .then_some(began)
                .ok_or_else(|| io::Error::other(format!("it could not be resumed ({status:#X})")))
        };
        let began = resume().inspect_err(|_| drop(child.kill()))?;
        Ok((child, began))
    }

    /// They are all 0 if they cannot be read.
    pub fn accounts(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        self.query(JobObjectBasicAccountingInformation, Default::default())
    }

    /// Of each process that is alive, or was at the last call.
    pub fn memory(&mut self) -> Vec<PROCESS_MEMORY_COUNTERS> {
        let alive = self.ids();
        for &id in &alive {
            if !self.members.contains_key(&id)
                && let Some(process) = self.member(id)
            {
                self.members.insert(id, process);
                self.ever_seen += 1;
            }
        }
        let memory = self.members.values().map(memory_of).collect();
        self.members.retain(|id, _| alive.contains(id));
        memory
    }

    /// Whether a process came and went between two calls of [`Self::memory`].
    pub fn has_missed_one(&self) -> bool {
        self.accounts().TotalProcesses > self.ever_seen
    }

    /// Returns once they are gone, so that none still has a file open.
    pub fn end_all(&self) {
        let alive = || Vec::from_iter(self.ids().into_iter().filter_map(|id| self.member(id)));
        let (before, began) = (alive(), Instant::now());
        // SAFETY: it is given only a handle and a number.
        unsafe { TerminateJobObject(self.handle(), 1) };
        // One may have started since the first list was made.
        for process in before.into_iter().chain(alive()) {
            wait_for_any(
                &[process.as_raw_handle()],
                LONGEST_ENDING.saturating_sub(began.elapsed()),
            );
        }
    }

    /// Of those that are alive.
    fn ids(&self) -> Vec<u32> {
        let empty = IdList { assigned: 0, listed: 0, ids: [0; MOST_LISTED] };
        let list = self.query(JobObjectBasicProcessIdList, empty);
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    /// The id may be another's by now.
    fn member(&self, id: u32) -> Option<OwnedHandle> {
        let mut is_in_the_job = 0;
        // SAFETY: the first call returns a new handle or null, and the second writes only the flag.
        unsafe {
            let process =
                owned(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_SYNCHRONIZE, 0, id)).ok()?;
            IsProcessInJob(process.as_raw_handle(), self.handle(), &raw mut is_in_the_job);
            (is_in_the_job != 0).then_some(process)
        }
    }

    /// `answer` is the structure for this class, and is left as it is if the call fails.
    fn query<T>(&self, class: JOBOBJECTINFOCLASS, mut answer: T) -> T {
        // SAFETY: it writes only within the structure, which is plain integers.
        unsafe {
            QueryInformationJobObject(
                self.handle(),
                class,
                (&raw mut answer).cast(),
                size_of::<T>() as u32,
                std::ptr::null_mut(),
            )
        };
        answer
    }

    fn handle(&self) -> RawHandle {
        self.handle.as_raw_handle()
    }
}

/// They are all 0 if they cannot be read.
pub fn memory_of(process: &impl AsRawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: it writes only within the structure, and is told its size.
    unsafe {
        GetProcessMemoryInfo(
            process.as_raw_handle(),
            &raw mut counters,
            size_of_val(&counters) as u32,
        )
    };
    counters
}

/// Says whether one of the processes has ended in time.
pub fn wait_for_any(processes: &[RawHandle], timeout: Duration) -> bool {
    let count = processes.len() as u32;
    // SAFETY: it only reads the handles.
    let outcome =
        unsafe { WaitForMultipleObjects(count, processes.as_ptr(), 0, timeout.as_millis() as u32) };
    (WAIT_OBJECT_0..WAIT_OBJECT_0 + count).contains(&outcome)
}

/// `handle` is what a call has just returned: a new handle, or null.
fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    // SAFETY: nothing else has it.
    unsafe { HandleOrNull::from_raw_handle(handle) }
        .try_into()
        .map_err(|_| io::Error::last_os_error())
}
