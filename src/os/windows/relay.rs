//! One direction of a dialogue: from the speaker's stdout to the listener's stdin, on a thread of its own.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::capture::{for_each_piece, roomy_pipe};
use super::supervisor::Running;
use crate::os::transcript::{Speaker, Transcript};
use crate::support::error::Result;
use crate::support::locked;

/// The end of a stream is noticed this late at most, apart from the coarseness of the system's timer.
const LONGEST_DELAY: Duration = Duration::from_millis(2);
/// Once both programs are gone, their last words take no longer than this to pass.
const LONGEST_DRAINING: Duration = Duration::from_secs(1);

pub struct Relay {
    progress: Arc<Mutex<Progress>>,
    /// It ends when the speaker has finished, and gives back the listener's pipe still open.
    /// Absent once the listener has been told that there is no more.
    thread: Option<JoinHandle<PipeWriter>>,
}

#[derive(Default)]
struct Progress {
    len: u64,
    last_heard: Option<Instant>,
    is_listener_behind: bool,
}

impl Relay {
    /// Also returns the speaker's stdout and the listener's stdin.
    pub fn new(
        speaker: Speaker,
        transcript: Arc<Mutex<Transcript>>,
    ) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let ((from, stdout), (stdin, mut to)) = (roomy_pipe()?, roomy_pipe()?);
        let progress = Arc::<Mutex<Progress>>::default();
        let shared = progress.clone();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut len = 0;
            let _ = for_each_piece(from, |piece| {
                locked(&transcript).record(speaker, piece);
                len += piece.len() as u64;
                *locked(&shared) =
                    Progress { len, last_heard: Some(Instant::now()), is_listener_behind: true };
                // If the listener has gone, reading goes on, so that the speaker does not fail for that.
                let _ = to.write_all(piece);
                locked(&shared).is_listener_behind = false;
                Ok(())
            });
            to
        })?;
        Ok((Self { progress, thread: Some(thread) }, stdout, stdin))
    }

    /// How many bytes the speaker has said.
    pub fn len(&self) -> u64 {
        locked(&self.progress).len
    }

    /// The time since the speaker last said something, or zero while the listener is behind.
    pub fn silence(&self) -> Duration {
        match *locked(&self.progress) {
            Progress { is_listener_behind: true, .. } => Duration::ZERO,
            Progress { last_heard, .. } => {
                last_heard.map_or(Duration::MAX, |moment| moment.elapsed())
            }
        }
    }

    /// Whether the speaker has finished, and all that it said has been passed on.
    pub fn is_exhausted(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Lets the listener see the end of its input, once it has had all the rest.
    pub fn hang_up(&mut self) {
        self.thread = None;
    }

    pub fn has_hung_up(&self) -> bool {
        self.thread.is_none()
    }
}

/// Waits for at most `timeout`, and then looks at both programs.
pub fn pass_messages(
    relays: [&mut Relay; 2],
    mut programs: [&mut Running; 2],
    timeout: Duration,
) -> Result<()> {
    let began = Instant::now();
    while programs.iter().all(|program| program.ending().is_some())
        && !relays.iter().all(|relay| relay.is_exhausted())
        && began.elapsed() < LONGEST_DRAINING
    {
        std::thread::sleep(LONGEST_DELAY);
    }
    Running::watch(&mut programs, timeout.min(LONGEST_DELAY))
}
