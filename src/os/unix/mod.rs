//! Running other people's programs under limits, and measuring them truly, on Unix.
//!
//! The kernel counts a parent's memory in its child's peak, so programs are started not by the
//! runner but by a *warden*: this same binary, started again, which holds no test data. The warden
//! watches CPU time and memory. The runner reads the program's output and watches for idleness.
//! A warden ends its program when its socket closes, so nothing survives a runner that is killed.

mod capture;
mod commands;
#[cfg_attr(
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(portable)),
    path = "confine/mod.rs"
)]
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        not(portable)
    )),
    path = "unconfined.rs"
)]
mod confine;
pub mod files;
mod limits;
mod monitor;
mod poll;
mod relay;
mod signals;
mod spawn;
mod supervisor;
#[cfg_attr(all(target_os = "linux", not(portable)), path = "linux/mod.rs")]
#[cfg_attr(any(not(target_os = "linux"), portable), path = "portable.rs")]
mod system;
mod warden;
mod wire;

use std::time::Duration;

pub use commands::{
    advice_on_absent, command_for, find_program, idle_command, with_wildcards_expanded,
};
pub use confine::{check_confinement, system_paths};
pub use limits::{
    file_size_cap, inherited_stack, open_file_limit, usable_heap, usable_stack, usual_stack,
};
pub use relay::{Relay, pass_messages};
use rustix::time::{ClockId, clock_gettime};
pub use signals::cancel_on_interrupt;
pub use supervisor::{Running, Supervisor};
pub use system::own_wait_for_core;
pub use warden::serve_if_warden;

use super::idle::Activity;
use super::launch::*;
use crate::support::units::ByteSize;

/// Sets up a process that is caserun's alone. A library must not call this.
pub fn prepare_runner() {
    let _ = signals::survive_file_size_limit();
    system::keep_freed_memory();
}

pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// The figures of a program and its descendants at one moment.
#[derive(Default)]
struct Sample {
    /// Of those that are alive, with the children that they have waited for.
    cpu: Duration,
    /// Of every process that was ever seen, as it was last seen. The kernel forgets a child that
    /// its parent does not wait for, so this can be the larger.
    sampled_cpu: Duration,
    memory: ByteSize,
    /// Whether one of them has told the kernel that it will not wait for its children.
    disowns_children: bool,
}
