//! Keeping the whole of what failing programs printed, under the state folder.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::job::Job;
use crate::model::Stream;
use crate::os;
use crate::program::Execution;
use crate::support::files;
use crate::support::project::Project;
use crate::support::text::{Content, Printable, path_text};

const MOST_FAILURES: usize = 20;
const MOST_BYTES_A_STREAM: u64 = 8 << 20;
const MOST_RUNS_AT_ONCE: usize = 100;

/// One run's folder of failures. They are a convenience, so what cannot be written is left out.
pub struct FailureFiles<'a> {
    project: &'a Project,
    /// With the lock that keeps other runs out of it.
    folder: Option<(PathBuf, File)>,
    count: AtomicUsize,
}

impl<'a> FailureFiles<'a> {
    /// Takes the first of `failures`, `failures-2`... that no other run is using, and empties it.
    pub fn claim(project: &'a Project) -> Self {
        let claim = |number: usize| {
            let name = if number == 1 { "failures".into() } else { format!("failures-{number}") };
            let folder = project.writable_state_path(&name).ok()?;
            let lock = File::create(folder.with_extension("lock")).ok()?;
            lock.try_lock().ok()?;
            os::files::remove_tree(&folder).ok()?;
            Some((folder, lock))
        };
        Self {
            project,
            folder: (1..=MOST_RUNS_AT_ONCE).find_map(claim),
            count: AtomicUsize::new(0),
        }
    }

    /// For a run that keeps none, and leaves those of the last run alone.
    pub fn none(project: &'a Project) -> Self {
        Self { project, folder: None, count: AtomicUsize::new(0) }
    }

    /// Returns the files' paths. `by_engine` gives each engine a folder of its own.
    pub fn keep(&self, job: &Job, execution: &Execution, by_engine: bool) -> Vec<Printable> {
        let streams = [("stdout", Stream::Stdout), ("stderr", Stream::Stderr)];
        let streams = streams.map(|(extension, stream)| (extension, execution.stream(stream)));
        let streams = Vec::from_iter(streams.into_iter().filter(|(_, text)| text.len() > 0));
        let Some((folder, _)) = &self.folder else { return Vec::new() };
        if streams.is_empty() || self.count.fetch_add(1, Relaxed) >= MOST_FAILURES {
            return Vec::new();
        }
        let stem = job.place_under(folder, by_engine);
        let write = |(extension, text): (&str, &Content)| {
            let path = stem.with_added_extension(extension);
            files::create(&path, &|out| text.slice(0..MOST_BYTES_A_STREAM).write_to(out)).ok()?;
            Some(Printable::of(path_text(&self.project.relative(path))))
        };
        streams.into_iter().filter_map(write).collect()
    }
}
