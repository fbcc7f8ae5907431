//! Noticing that the user has changed something.
//!
//! This compares snapshots rather than listening for events. So it works on any file system, an
//! editor that saves by renaming is nothing special, and files that are not listed cannot set it off.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::cancel::Cancel;
use crate::engine::digest;
use crate::error::Result;
use crate::files::Stamp;

const POLL: Duration = Duration::from_millis(150);
/// A huge suite is looked at less often, so that watching takes at most a tenth of a core.
const REST_PER_LOOK: u32 = 10;

/// The files to watch.
#[derive(Default)]
pub struct Watched {
    /// Sources, cases and the config. An edit to one counts even while the cases run.
    pub edited: Vec<PathBuf>,
    /// Other files that a program may read. It may also write them, as it does its logs.
    pub nearby: Vec<PathBuf>,
    /// Code that a build step may write again unchanged, which is no edit.
    pub regenerated: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub struct Snapshot {
    edited: BTreeMap<PathBuf, Option<Stamp>>,
    nearby: BTreeMap<PathBuf, Option<Stamp>>,
    regenerated: BTreeMap<PathBuf, String>,
}

impl Snapshot {
    pub fn of(watched: Watched) -> Self {
        let stamped = |paths: Vec<PathBuf>| {
            paths.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect()
        };
        let digested = |path: PathBuf| (path.clone(), digest(std::fs::read(path)));
        Self {
            edited: stamped(watched.edited),
            nearby: stamped(watched.nearby),
            regenerated: watched.regenerated.into_iter().map(digested).collect(),
        }
    }

    /// Whether the user edited something between `before` and this snapshot, while a run went on
    /// that started at `began`. The run may have found files that `before` did not know of.
    pub fn shows_edit_since(&self, before: &Self, began: &Stamp) -> bool {
        let is_edited = |(path, stamp): (&PathBuf, &Option<Stamp>)| match before.edited.get(path) {
            Some(earlier) => earlier != stamp,
            None => stamp.as_ref().is_some_and(|stamp| began.is_older_than(stamp)),
        };
        let is_rewritten = |(path, digest): (&PathBuf, &String)| {
            before.regenerated.get(path).is_some_and(|earlier| earlier != digest)
        };
        self.edited.iter().any(is_edited) || self.regenerated.iter().any(is_rewritten)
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
            let pause = if now == *self { POLL.max(began.elapsed() * REST_PER_LOOK) } else { POLL };
            let until = Instant::now() + pause;
            while Instant::now() < until {
                Cancel::default().check()?;
                std::thread::sleep(POLL / 5);
            }
            previous = Some(now);
        }
    }
}
