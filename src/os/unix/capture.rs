//! Collecting what a program writes to one of its streams.
//!
//! It has to be a pipe. A file would be emptied whenever the program opened `/dev/stdout`.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

use super::poll::{Source, readable};
use super::{Captured, system};
use crate::os::stream::KeptStream;

const READ_BYTES: u64 = 256 << 10;
/// A stream longer than this is worth a larger pipe. Each user may have only a few dozen of those.
const USUAL_PIPE_BYTES: u64 = 64 << 10;
/// More than any pipe holds, so that only a writer that outlived its case is cut short.
const FINAL_READS: usize = 64;

pub struct Capture {
    reader: PipeReader,
    /// Held open, so that the program closing its own copy wakes nobody.
    writer: PipeWriter,
    buffer: Vec<u8>,
    kept: KeptStream,
}

impl Capture {
    pub fn new(kept: KeptStream) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok(Self { reader, writer, buffer: Vec::new(), kept })
    }

    /// The end of the pipe that the program gets.
    pub fn writer(&self) -> BorrowedFd<'_> {
        self.writer.as_fd()
    }

    pub fn source(&self) -> Source<'_> {
        readable(&self.reader)
    }

    /// How many bytes have been read, kept or not.
    pub fn len(&self) -> u64 {
        self.kept.len()
    }

    /// Reads some of what is in the pipe, without waiting, and says whether there may be more.
    pub fn read_some(&mut self) -> io::Result<bool> {
        self.buffer.clear();
        match (&self.reader).take(READ_BYTES).read_to_end(&mut self.buffer) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
        let was_short = self.len() < USUAL_PIPE_BYTES;
        self.kept.push(&self.buffer)?;
        if was_short && self.len() >= USUAL_PIPE_BYTES {
            system::enlarge_pipe(self.reader.as_fd());
        }
        Ok(self.buffer.len() as u64 == READ_BYTES)
    }

    /// Reads what the program left in the pipe when it ended.
    pub fn finish(mut self) -> io::Result<Captured> {
        for _ in 0..FINAL_READS {
            if !self.read_some()? {
                break;
            }
        }
        self.kept.finish()
    }
}
