//! What goes into one run of a program and what comes out, on any system.

use super::Accesses;
use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::support::error::{cause, is_out_of_resources};
use crate::support::text::{Content, Printable};
use crate::support::units::{ByteSize, Nanos, grouped};

/// Is in the message on a program that may be right, and could not do its work in the sandbox.
pub const SANDBOX_REFUSED: &str = "the sandbox refused";

/// A program to start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<OsString>,
    pub folder: OsString,
    /// Added to the runner's own environment.
    pub env: Vec<(OsString, OsString)>,
    /// Taken from the runner's own environment.
    pub unset: Vec<OsString>,
    pub bounds: Bounds,
    /// With this, `env` is the whole of its environment.
    pub confinement: Option<Confinement>,
    /// With this, the paths that it uses are reported. These are its scratch folders, whose links must be
    /// followed while they last.
    pub observed_in: Option<Vec<OsString>>,
    /// Whether what it has started lives on once it has ended, for as long as its supervisor does.
    pub keeps_children: bool,
}

/// The files that a program in the sandbox may use. Each path stands for all that lies under it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Confinement {
    /// What all the programs of a run may read, and nothing replaces during it.
    pub installed: Vec<OsString>,
    pub readable: Vec<OsString>,
    /// Its scratch folders, which it may read too.
    pub writable: Vec<OsString>,
    /// Where there is no user namespace, a `/tmp` and a `/dev/shm` of its own slow all its work with
    /// files. With this it has none there, and is stopped as soon as it tries to make something in them.
    pub may_lack_temp_folders: bool,
}

impl Confinement {
    /// Processes and threads together. The JVM and Go start a few for each core.
    pub const MOST_THREADS: usize = 512;
    pub const LARGEST_SCRATCH: ByteSize = ByteSize::mib(1024);
    pub const MOST_SCRATCH_FILES: usize = 20_000;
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
    /// How often its time and its memory are read.
    pub tick: Nanos,
}

/// What becomes of a program's stderr.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stderr {
    /// It may be of any length, and only its two ends are kept.
    Sampled,
    /// It is kept whole, and the output limit holds for it too.
    Whole,
    WithStdout,
}

/// How a program ended, and what it used.
#[derive(Clone)]
pub struct RunRecord {
    pub ending: Ending,
    pub usage: Usage,
    pub stderr: Captured,
    /// Absent unless it was to be observed, and could be.
    pub accesses: Option<Accesses>,
}

/// What a program wrote to one of its streams.
#[derive(Clone, Default)]
pub struct Captured {
    /// As much of the start as was kept, which may be all of it.
    pub start: Content,
    /// The last 4 KiB.
    pub end: Vec<u8>,
}

/// One of the two programs in a dialogue.
pub struct Participant<'a> {
    pub launch: Launch,
    /// Whether an ending is the one that it should have.
    pub is_clean_ending: &'a dyn Fn(&Ending) -> bool,
}

/// How a program and its interactor ended.
pub struct Dialogue {
    pub program: RunRecord,
    pub interactor: RunRecord,
    /// The interactor ended by itself, without having seen the program's output close.
    pub interactor_ended_first: bool,
    pub last_lines: Vec<Printable>,
}

/// What a program and its descendants used.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Nanos,
    /// Unknown on a system that keeps no account of it.
    pub cpu: Option<Nanos>,
    /// Unknown there too, and for an engine that runs in the runner's own process.
    pub peak_memory: Option<ByteSize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Killed(Signal),
    Stopped(Overrun),
    NotStarted(String),
    /// The same, where it is the machine that has run out of something.
    OutOfResources(String),
    Cancelled,
}

/// Why the system ended a program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    BadMemoryAccess,
    /// Only Windows tells this from a bad access.
    StackOverflow,
    FileTooLarge,
    /// With its name and its meaning.
    Other(String),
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
    /// The rest are bounds of the sandbox.
    Threads,
    Scratch,
    /// It needs more of `/tmp` than it was given.
    TempFolder,
}

impl From<Vec<u8>> for Captured {
    fn from(bytes: Vec<u8>) -> Self {
        let end = bytes[bytes.len().saturating_sub(Self::END_BYTES)..].to_vec();
        Self { start: bytes.into(), end }
    }
}

impl Captured {
    pub const END_BYTES: usize = 4096;
}

impl Launch {
    /// It is neither confined nor observed, and nothing that it starts outlives it.
    pub fn new(
        argv: Vec<OsString>,
        folder: &Path,
        env: Vec<(OsString, OsString)>,
        bounds: Bounds,
    ) -> Self {
        Self {
            argv,
            folder: folder.into(),
            env,
            unset: Vec::new(),
            bounds,
            confinement: None,
            observed_in: None,
            keeps_children: false,
        }
    }
}

impl Usage {
    /// What a time limit holds for: CPU time, or else wall time.
    pub fn time(&self) -> Nanos {
        self.cpu.unwrap_or(self.wall)
    }

    /// The larger of each figure.
    pub fn max(self, other: Self) -> Self {
        Self {
            wall: self.wall.max(other.wall),
            cpu: self.cpu.max(other.cpu),
            peak_memory: self.peak_memory.max(other.peak_memory),
        }
    }
}

impl Ending {
    pub(super) fn not_started(error: &std::io::Error) -> Self {
        if is_out_of_resources(error) {
            Self::OutOfResources(cause(error))
        } else {
            Self::NotStarted(cause(error))
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Killed(Signal::BadMemoryAccess) => {
                write!(f, "was killed by SIGSEGV (bad memory access, or stack overflow)")
            }
            Self::Killed(Signal::StackOverflow) => write!(f, "was killed by a stack overflow"),
            Self::Killed(Signal::FileTooLarge) => write!(f, "wrote a file that was too large"),
            Self::Killed(Signal::Other(description)) => write!(f, "was killed by {description}"),
            Self::Stopped(Overrun::Memory) => write!(f, "used too much memory"),
            Self::Stopped(Overrun::Output) => write!(f, "printed too much"),
            Self::Stopped(Overrun::Threads) => {
                let most = Confinement::MOST_THREADS;
                write!(f, "had more than {most} processes and threads, the sandbox's limit")
            }
            Self::Stopped(Overrun::Scratch) => {
                let size = Confinement::LARGEST_SCRATCH;
                let files = grouped(Confinement::MOST_SCRATCH_FILES);
                write!(f, "wrote more than {size} or {files} files, the sandbox's limit")
            }
            Self::Stopped(Overrun::TempFolder) => write!(
                f,
                "was stopped, since {SANDBOX_REFUSED} to let it enter or run what it made in /tmp"
            ),
            Self::Stopped(_) => write!(f, "ran out of time"),
            Self::NotStarted(cause) | Self::OutOfResources(cause) => {
                write!(f, "could not start: {cause}")
            }
            Self::Cancelled => write!(f, "was stopped"),
        }
    }
}
