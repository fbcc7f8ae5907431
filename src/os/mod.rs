//! Everything that depends on the operating system.
//!
//! The list below is the whole interface. The folders `unix` and `windows` provide the same items,
//! and the files beside them are shared.

#![allow(unsafe_code)]

mod accesses;
mod dialogue;
pub mod files;
mod folder;
mod idle;
mod launch;
mod stream;
mod transcript;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use accesses::{Access, Accesses, Found, Gap, Glance, Hindrance, Way};
pub use dialogue::converse;
pub use folder::{FolderContents, Item};
pub use launch::{
    Bounds, Captured, Confinement, Dialogue, Ending, Launch, Overrun, Participant, RunRecord,
    SANDBOX_REFUSED, Signal, Stderr, Usage,
};
// Starting, watching and measuring programs.
pub use platform::{Supervisor, prepare_runner, serve_if_warden};
// Finding them, and starting one that nothing watches.
pub use platform::{advice_on_absent, command_for, find_program, idle_command};
// What this process has been given, and has used.
pub use platform::{
    cancel_on_interrupt, open_file_limit, thread_cpu_time, with_wildcards_expanded,
};
// How far the system lets a program's limits go.
pub use platform::{file_size_cap, inherited_stack, usable_heap, usable_stack, usual_stack};
// Whether it can confine them, and what every confined program needs to read.
pub use platform::{check_confinement, system_paths};
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

/// The longest wait between two looks at whether the work was cancelled.
const LONGEST_WAIT: std::time::Duration = std::time::Duration::from_millis(20);

/// What the system knows of a file besides its content.
pub struct FileFacts {
    device: u64,
    inode: u64,
    size: u64,
    /// Seconds and nanoseconds.
    changed: (i64, i64),
}
