//! Running other people's programs under limits, and measuring them truly.
//!
//! The kernel counts a parent's memory in its child's peak, so programs are started not by the
//! runner but by a warden: this same binary, started again, which holds no test data. A warden
//! ends its program when its socket closes, so nothing survives even a runner that is killed.

#![allow(unsafe_code)]

pub mod dialogue;
mod signals;
mod spawn;
mod supervisor;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
pub mod warden;
mod watch;
mod wire;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};
pub use signals::survive_file_size_limit;
pub use supervisor::Supervisor;
pub use system::keep_freed_memory;

use crate::units::{ByteSize, Nanos};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<OsString>,
    /// The current folder when absent.
    pub folder: Option<OsString>,
    pub stderr: Stderr,
    pub bounds: Bounds,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Stderr {
    KeepEnd,
    WithStdout,
}

/// The points at which a program is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Nanos,
    pub wall: Nanos,
    pub memory: ByteSize,
    pub output: ByteSize,
    pub stack: ByteSize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub ending: Ending,
    pub usage: Usage,
    pub stderr: Vec<u8>,
}

/// What a program and its descendants used.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Nanos,
    pub cpu: Nanos,
    /// Unknown for a built-in, which shares the runner's memory.
    pub peak_memory: Option<ByteSize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Overrun),
    NotStarted(String),
    CalledOff,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Overrun {
    Cpu,
    Wall,
    Memory,
    Output,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(signal) => write!(f, "was killed by {}", signals::describe(*signal)),
            Self::Stopped(Overrun::Cpu | Overrun::Wall) => write!(f, "ran out of time"),
            Self::Stopped(Overrun::Memory) => write!(f, "used too much memory"),
            Self::Stopped(Overrun::Output) => write!(f, "printed too much"),
            Self::NotStarted(cause) => write!(f, "could not start: {cause}"),
            Self::CalledOff => write!(f, "was stopped"),
        }
    }
}

/// One process's figures at one moment.
struct Reading {
    cpu: std::time::Duration,
    memory: ByteSize,
}
