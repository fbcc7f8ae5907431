//! Noticing that the user has changed something.
//!
//! This compares snapshots rather than listening for events. So it works on any file system, an
//! editor that saves by renaming is nothing special, and files that are not listed cannot set it off.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::cancel::Cancel;
use crate::engine::digest;
use crate::error::Result;
use crate::files::Stamp;

const POLL: Duration = Duration::from_millis(150);

#[derive(PartialEq)]
pub struct Snapshot {
    /// By content, since a build step may write a source again unchanged.
    sources: Vec<(PathBuf, Option<String>)>,
    cases: Vec<(PathBuf, Option<Stamp>)>,
}

impl Snapshot {
    pub fn of(sources: Vec<PathBuf>, cases: Vec<PathBuf>) -> Self {
        let content = |path: &PathBuf| path.is_file().then(|| digest(std::fs::read(path)));
        Self {
            sources: sources.into_iter().map(|path| (path.clone(), content(&path))).collect(),
            cases: cases.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect(),
        }
    }

    /// Returns the next snapshot that differs from this one and has stopped changing.
    pub fn next_change(&self, take: impl Fn() -> Self) -> Result<Self> {
        let mut previous = None;
        loop {
            let began = Instant::now();
            let now = take();
            if now != *self && previous.as_ref() == Some(&now) {
                return Ok(now);
            }
            // A huge suite is looked at less often, so that watching stays cheap.
            let pause = if now == *self { POLL.max(began.elapsed() * 10) } else { POLL };
            let until = Instant::now() + pause;
            while Instant::now() < until {
                Cancel::default().check()?;
                std::thread::sleep(POLL / 5);
            }
            previous = Some(now);
        }
    }
}
