//! Setting up the runner's own process.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode,
    SetConsoleCtrlHandler, SetConsoleMode,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetCurrentThread, GetThreadTimes};

use super::job::Job;
use super::{checked, duration};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::locked;

static INTERRUPTS: Mutex<Vec<Arc<AtomicBool>>> = Mutex::new(Vec::new());

/// Sets up a process that is caserun's alone. A library must not call this.
pub fn prepare_runner() {
    // A program that has been made, and is not yet in its own job, must end with the runner too.
    if let Ok(job) = Job::new() {
        // SAFETY: it takes no argument, and returns a handle that need not be closed.
        let _ = job.add(unsafe { GetCurrentProcess() });
        // Closing it would end this process.
        std::mem::forget(job);
    }
    for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        let mut mode = 0;
        // SAFETY: the first call writes only `mode`, and both fail harmlessly on what is no console.
        unsafe {
            if GetConsoleMode(stream, &raw mut mode) != 0 {
                SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            }
        }
    }
}

/// From now on Ctrl-C and Ctrl-Break set `interrupt` instead of ending the process.
pub fn cancel_on_interrupt(interrupt: &Cancel) -> Result<()> {
    /// Windows calls it on a thread of its own.
    unsafe extern "system" fn handle(event: u32) -> i32 {
        let is_an_interrupt = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        if is_an_interrupt {
            locked(&INTERRUPTS).iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
        }
        is_an_interrupt.into()
    }
    locked(&INTERRUPTS).push(interrupt.flag());
    // SAFETY: the handler lasts as long as the process.
    checked(unsafe { SetConsoleCtrlHandler(Some(handle), 1) }).context(|| "cannot catch Ctrl-C")
}

/// It moves in steps of about 16 ms.
pub fn thread_cpu_time() -> Duration {
    let [mut made, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: it writes only the four live values.
    unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &raw mut made,
            &raw mut ended,
            &raw mut kernel,
            &raw mut user,
        )
    };
    let units =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    duration(units(kernel) + units(user))
}
