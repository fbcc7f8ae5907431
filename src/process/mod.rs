//! Running other people's programs under limits, and measuring them truly.
//!
//! The kernel counts a parent's memory in its child's peak, so programs are started not by the
//! runner but by a warden: this same binary, started again, which holds no test data. The warden
//! watches CPU time and memory. The runner reads the program's output and watches for idleness.
//! A warden ends its program when its socket closes, so nothing survives a runner that is killed.

#![allow(unsafe_code)]

mod capture;
pub mod dialogue;
mod idle;
mod limits;
mod monitor;
mod poll;
mod signals;
mod spawn;
mod supervisor;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
pub mod warden;
mod wire;

use std::ffi::OsString;
use std::time::Duration;

pub use limits::{file_size_cap, usable_heap, usable_stack, usual_stack};
use serde::{Deserialize, Serialize};
pub use signals::survive_file_size_limit;
pub use supervisor::{Stderr, Supervisor};
pub use system::keep_freed_memory;

use crate::units::{ByteSize, Nanos};

/// A program to start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<OsString>,
    /// The current folder when absent.
    pub folder: Option<OsString>,
    /// Added to the runner's own environment.
    pub env: Vec<(OsString, OsString)>,
    pub bounds: Bounds,
}

/// The points at which a program is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Nanos,
    /// How long it may sleep or block, in all.
    pub idle: Nanos,
    pub memory: ByteSize,
    pub output: ByteSize,
    pub stack: ByteSize,
}

/// How a program ended, and what it used.
#[derive(Debug)]
pub struct Report {
    pub ending: Ending,
    pub usage: Usage,
    /// The last 4 KiB that the program wrote to stderr.
    pub stderr: Vec<u8>,
}

/// What a program and its descendants used.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Nanos,
    pub cpu: Nanos,
    /// Unknown for an engine that runs in the runner's own process.
    pub peak_memory: Option<ByteSize>,
}

impl Usage {
    /// The larger of each figure.
    pub fn max(self, other: Self) -> Self {
        Self {
            wall: self.wall.max(other.wall),
            cpu: self.cpu.max(other.cpu),
            peak_memory: self.peak_memory.max(other.peak_memory),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Overrun),
    NotStarted(String),
    Cancelled,
}

/// The bound that a program was stopped at.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Overrun {
    Cpu,
    Idle,
    /// It kept its interactor busy with queries for too long.
    Dialogue,
    Memory,
    Output,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(signal) => write!(f, "was killed by {}", signals::describe(*signal)),
            Self::Stopped(Overrun::Memory) => write!(f, "used too much memory"),
            Self::Stopped(Overrun::Output) => write!(f, "printed too much"),
            Self::Stopped(_) => write!(f, "ran out of time"),
            Self::NotStarted(cause) => write!(f, "could not start: {cause}"),
            Self::Cancelled => write!(f, "was stopped"),
        }
    }
}

/// The figures of a program and its descendants at one moment.
#[derive(Default)]
struct Reading {
    /// Of those that are alive, with the children that they have waited for.
    cpu: Duration,
    /// Of every process that was ever seen, as it was last seen. The kernel forgets a child that
    /// its parent does not wait for, so this can be the larger.
    sampled_cpu: Duration,
    memory: ByteSize,
    /// Whether one of them has told the kernel that it will not wait for its children.
    disowns_children: bool,
}

/// What a program and its descendants are doing at one moment.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Activity {
    /// The system cannot say.
    Unknown,
    /// Waiting for input, a lock or a signal.
    Blocked,
    /// Sleeping for a set time.
    Sleeping,
    /// On a core, or in the queue for one.
    Runnable,
}
