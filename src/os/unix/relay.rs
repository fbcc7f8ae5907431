//! One direction of a dialogue: from the speaker's stdout to the listener's stdin.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::ops::Range;
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::poll::{self, Source, readable, writable};
use super::supervisor::Running;
use super::system;
use crate::os::transcript::{Speaker, Transcript};
use crate::support::error::Result;
use crate::support::locked;

const BUFFER_BYTES: usize = 16 << 10;

pub struct Relay {
    speaker: Speaker,
    transcript: Arc<Mutex<Transcript>>,
    /// Absent once the speaker has closed its end.
    from: Option<PipeReader>,
    /// Absent once the listener has been told that there is no more.
    to: Option<PipeWriter>,
    buffer: Vec<u8>,
    /// The part of the buffer that the listener has had no room for yet.
    queued: Range<usize>,
    len: u64,
    last_heard: Option<Instant>,
}

impl Relay {
    /// Also returns the speaker's stdout and the listener's stdin.
    pub fn new(
        speaker: Speaker,
        transcript: Arc<Mutex<Transcript>>,
    ) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let (from, stdout) = io::pipe()?;
        let (stdin, to) = io::pipe()?;
        // Judges' pipes hold 1 MiB, so a program may send a batch of queries before it reads.
        system::enlarge_pipe(to.as_fd());
        rustix::io::ioctl_fionbio(&to, true)?;
        let relay = Self {
            speaker,
            transcript,
            from: Some(from),
            to: Some(to),
            buffer: vec![0; BUFFER_BYTES],
            queued: 0..0,
            len: 0,
            last_heard: None,
        };
        Ok((relay, stdout, stdin))
    }

    /// Ready when [`Self::advance`] has something to do.
    fn source(&self) -> Source<'_> {
        if self.queued.is_empty() {
            readable(self.from.as_ref()?)
        } else {
            writable(self.to.as_ref()?)
        }
    }

    fn advance(&mut self) {
        if self.queued.is_empty() {
            self.listen();
        }
        let Some(to) = self.to.as_mut().filter(|_| !self.queued.is_empty()) else { return };
        match to.write(&self.buffer[self.queued.clone()]) {
            Ok(written) => self.queued.start += written,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The listener has gone. Reading goes on, so that the speaker does not die of SIGPIPE.
            Err(_) => self.queued = 0..0,
        }
    }

    fn listen(&mut self) {
        match self.from.as_mut().map(|from| from.read(&mut self.buffer)) {
            Some(Ok(len @ 1..)) => {
                locked(&self.transcript).record(self.speaker, &self.buffer[..len]);
                self.queued = if self.to.is_some() { 0..len } else { 0..0 };
                self.len += len as u64;
                self.last_heard = Some(Instant::now());
            }
            _ => self.from = None,
        }
    }

    /// How many bytes the speaker has said.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// The time since the speaker last said something, or zero while the listener is behind.
    pub fn silence(&self) -> Duration {
        if self.queued.is_empty() {
            self.last_heard.map_or(Duration::MAX, |moment| moment.elapsed())
        } else {
            Duration::ZERO
        }
    }

    /// Whether the speaker has finished, and all that it said has been passed on.
    pub fn is_exhausted(&self) -> bool {
        self.from.is_none()
    }

    /// Lets the listener see the end of its input.
    pub fn hang_up(&mut self) {
        self.to = None;
    }

    pub fn has_hung_up(&self) -> bool {
        self.to.is_none()
    }
}

/// Waits for at most `timeout`, and then deals with all that is ready.
pub fn pass_messages(
    [queries, replies]: [&mut Relay; 2],
    [program, interactor]: [&mut Running; 2],
    timeout: Duration,
) -> Result<()> {
    let sources = [
        queries.source(),
        replies.source(),
        program.exit_source(),
        program.stderr_source(),
        interactor.exit_source(),
        interactor.stderr_source(),
    ];
    let [has_query, has_reply, program_ended, program_stderr, judge_ended, judge_stderr] =
        poll::wait(sources, timeout);
    if has_query {
        queries.advance();
    }
    if has_reply {
        replies.advance();
    }
    program.serve(program_ended, program_stderr)?;
    interactor.serve(judge_ended, judge_stderr)
}
