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
    /// Other files that a program names, which may be its own logs.
    mentioned: Vec<(PathBuf, Option<Stamp>)>,
}

impl Snapshot {
    pub fn of(sources: Vec<PathBuf>, cases: Vec<PathBuf>, mentioned: Vec<PathBuf>) -> Self {
        let content = |path: &PathBuf| path.is_file().then(|| digest(std::fs::read(path)));
        let stamped = |paths: Vec<PathBuf>| {
            paths.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect()
        };
        let sources = sources.into_iter().map(|path| (path.clone(), content(&path))).collect();
        Self { sources, cases: stamped(cases), mentioned: stamped(mentioned) }
    }

    /// An edit to a source or a case during a run still counts; what the run itself wrote does not.
    pub fn excuse_run(&mut self, after: Self) {
        self.mentioned = after.mentioned;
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
