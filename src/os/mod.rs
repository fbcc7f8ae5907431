//! Everything that depends on the operating system.
//!
//! The list below is the whole interface. A port to another system is a folder beside `unix` that
//! provides the same items; the types in [`launch`], [`accesses`] and [`folder`] are shared.

#![allow(unsafe_code)]

mod accesses;
mod folder;
mod launch;
#[cfg(unix)]
mod unix;

pub use accesses::{Access, Accesses, Found, Gap, Glance, Hindrance, Way};
pub use folder::{FolderContents, Item};
pub use launch::{
    Bounds, Captured, Confinement, Dialogue, Ending, Launch, Overrun, Participant, RunRecord,
    SANDBOX_REFUSED, Signal, Stderr, Usage,
};
// Starting, watching and measuring programs.
pub use platform::{Supervisor, converse, prepare_runner, serve_if_warden};
// What this process has been given, and has used.
pub use platform::{cancel_on_interrupt, open_file_limit, thread_cpu_time};
// How far the system lets a program's limits go.
pub use platform::{file_size_cap, inherited_stack, usable_heap, usable_stack, usual_stack};
// Whether it can confine them, and what every confined program needs to read.
pub use platform::{check_confinement, system_paths};
// Files, where their owners, modes, links and devices matter.
pub use platform::files;
#[cfg(unix)]
use unix as platform;
