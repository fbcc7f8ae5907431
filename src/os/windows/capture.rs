//! Collecting what a program writes to one of its streams. A pipe cannot be polled here, so each has a thread.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use windows_sys::Win32::System::Pipes::CreatePipe;

use super::checked;
use crate::os::Captured;
use crate::os::stream::KeptStream;
use crate::support::locked;

/// As on judges, so that a program may send a batch of queries before it reads.
const PIPE_BYTES: u32 = 1 << 20;
const READ_BYTES: usize = 64 << 10;

pub struct Capture {
    kept: Arc<Mutex<KeptStream>>,
    /// Gets one value, when the stream has ended.
    outcome: Receiver<io::Result<()>>,
}

impl Capture {
    /// Also returns the end of the pipe that the program gets.
    pub fn start(kept: KeptStream) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = roomy_pipe()?;
        let (kept, (sender, outcome)) = (Arc::new(Mutex::new(kept)), channel());
        let shared = kept.clone();
        std::thread::Builder::new().spawn(move || {
            sender.send(for_each_piece(reader, |piece| locked(&shared).push(piece)))
        })?;
        Ok((Self { kept, outcome }, writer))
    }

    /// How many bytes have been read, kept or not.
    pub fn len(&self) -> u64 {
        locked(&self.kept).len()
    }

    /// Waits this long at most for the stream to end. What comes later is dropped.
    pub fn finish(self, patience: Duration) -> io::Result<Captured> {
        self.outcome.recv_timeout(patience).unwrap_or(Ok(()))?;
        std::mem::take(&mut *locked(&self.kept)).finish()
    }
}

/// Until the last writer has closed the pipe.
pub fn for_each_piece(
    mut reader: PipeReader,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; READ_BYTES];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            len => take(&buffer[..len])?,
        }
    }
}

/// Those of `std::io::pipe` hold 4 KiB.
pub fn roomy_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: it writes two new handles, which no child inherits, and nothing else has them.
    unsafe {
        checked(CreatePipe(&raw mut reader, &raw mut writer, std::ptr::null(), PIPE_BYTES))?;
        Ok((
            OwnedHandle::from_raw_handle(reader).into(),
            OwnedHandle::from_raw_handle(writer).into(),
        ))
    }
}
