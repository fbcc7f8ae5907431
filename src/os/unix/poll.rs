//! Waiting for any of several pipes and sockets.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

/// Something to wait for. An absent one is never ready.
pub type Source<'a> = Option<(BorrowedFd<'a>, PollFlags)>;

pub fn readable(file: &impl AsFd) -> Source<'_> {
    Some((file.as_fd(), PollFlags::IN))
}

pub fn writable(file: &impl AsFd) -> Source<'_> {
    Some((file.as_fd(), PollFlags::OUT))
}

/// Waits until a source is ready, a signal comes, or `timeout` passes, and says which are ready.
pub fn wait<const N: usize>(sources: [Source; N], timeout: Duration) -> [bool; N] {
    let present = sources.iter().flatten();
    let mut polled: Vec<_> = present.map(|(file, event)| PollFd::new(file, *event)).collect();
    // After an interruption nothing is ready, and every caller simply waits again.
    let _ = poll(&mut polled, timeout.try_into().ok().as_ref());
    let mut answers = polled.iter().map(|file| !file.revents().is_empty());
    sources.map(|source| source.is_some() && answers.next() == Some(true))
}
