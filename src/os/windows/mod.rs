//! Running other people's programs under limits, and measuring them, on Windows.
//!
//! Each run is one job object, which accounts for all that the program starts and ends it all when
//! its last handle closes. So the runner starts programs itself, and needs no warden.

mod capture;
mod commands;
mod crashes;
pub mod files;
mod job;
mod meter;
mod owner;
mod relay;
mod runner;
mod supervisor;

use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use commands::{
    advice_on_absent, command_for, find_program, idle_command, serve_if_warden,
    with_wildcards_expanded,
};
pub use relay::{Relay, pass_messages};
pub use runner::{cancel_on_interrupt, prepare_runner, thread_cpu_time};
pub use supervisor::{Running, Supervisor};

use crate::support::paths::of_any_length;
use crate::support::units::ByteSize;

pub fn check_confinement() -> Result<(), String> {
    Err("it needs Linux, and this is Windows".into())
}

pub fn system_paths() -> Vec<PathBuf> {
    Vec::new()
}

pub fn own_wait_for_core() -> Duration {
    Duration::ZERO
}

pub fn open_file_limit() -> u64 {
    u64::MAX
}

/// A shell passes on no limit here, so this is the one that most shells on Linux do.
pub fn inherited_stack() -> ByteSize {
    ByteSize::mib(8)
}

pub fn usable_stack(wanted: ByteSize) -> ByteSize {
    wanted
}

/// Each thread reserves as much, and a 32-bit program has only 2 GiB in all.
pub fn usual_stack(wanted: ByteSize) -> ByteSize {
    wanted.min(ByteSize::mib(256))
}

pub fn usable_heap(wanted: ByteSize) -> ByteSize {
    wanted
}

/// Windows has no limit on the size of a process's files.
pub fn file_size_cap(_output: ByteSize) -> ByteSize {
    ByteSize(u64::MAX)
}

/// For the many calls that return 0 when they fail.
fn checked(outcome: i32) -> io::Result<()> {
    if outcome == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Windows counts time in units of 100 ns.
fn duration(units: u64) -> Duration {
    Duration::from_nanos(units.saturating_mul(100))
}

/// As the system's calls take a path.
fn wide(path: &Path) -> Vec<u16> {
    of_any_length(path).as_os_str().encode_wide().chain([0]).collect()
}
