//! What is kept of a program's stream: its start, up to a limit, and its end.

use std::io;

use super::files::TEMP_VARIABLE;
use super::{Captured, Stderr};
use crate::support::paths::Shown;
use crate::support::text::Spool;

const SAMPLED_STDERR_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub struct KeptStream {
    start: Spool,
    most_kept: u64,
    end: Vec<u8>,
    len: u64,
}

impl KeptStream {
    /// One byte more than the limit shows that the limit was passed.
    pub fn within(limit: u64) -> Self {
        Self { most_kept: limit.saturating_add(1), ..Self::default() }
    }

    /// Absent if it has no pipe of its own.
    pub fn of_stderr(stderr: Stderr, output_limit: u64) -> Option<Self> {
        match stderr {
            Stderr::Sampled => Some(Self { most_kept: SAMPLED_STDERR_BYTES, ..Self::default() }),
            Stderr::Whole => Some(Self::within(output_limit)),
            Stderr::WithStdout => None,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        let room = self.most_kept.saturating_sub(self.len).min(bytes.len() as u64);
        self.start.push(&bytes[..room as usize])?;
        self.end.extend(&bytes[bytes.len().saturating_sub(Captured::END_BYTES)..]);
        self.end.drain(..self.end.len().saturating_sub(Captured::END_BYTES));
        self.len += bytes.len() as u64;
        Ok(())
    }

    /// How many bytes have come, kept or not.
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn finish(self) -> io::Result<Captured> {
        Ok(Captured { start: self.start.finish()?, end: self.end })
    }
}

pub fn cannot_keep(what: &str) -> String {
    format!(
        "cannot keep a program's {what} in {} ({TEMP_VARIABLE} names another place)",
        std::env::temp_dir().shown()
    )
}
