//! Keeping the whole of what failing programs printed, under the state folder.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Job;
use crate::judge::Outcome;
use crate::os;
use crate::support::project::Project;
use crate::support::text::{Content, Printable, path_text};
use crate::support::{files, paths};

const FOLDER: &str = "failures";
const MOST_FAILURES: usize = 20;
const MOST_BYTES_A_STREAM: u64 = 8 << 20;

pub struct FailureFiles<'a> {
    project: &'a Project,
    by_engine: bool,
    count: AtomicUsize,
}

impl<'a> FailureFiles<'a> {
    /// Removes what the last run kept.
    pub fn new(project: &'a Project, by_engine: bool) -> Self {
        if let Some(folder) = project.state_path(FOLDER) {
            let _ = os::files::remove_tree(&folder);
        }
        Self { project, by_engine, count: AtomicUsize::new(0) }
    }

    /// Returns the files' paths. They are a convenience, so one that cannot be written is left out.
    pub fn keep(&self, job: &Job, outcome: &Outcome) -> Vec<Printable> {
        let streams = [("stdout", &outcome.printed), ("stderr", &outcome.stderr.start)];
        let streams = Vec::from_iter(streams.into_iter().filter(|(_, text)| text.len() > 0));
        if !outcome.ruling.verdict.is_failure()
            || streams.is_empty()
            || self.count.fetch_add(1, Relaxed) >= MOST_FAILURES
        {
            return Vec::new();
        }
        let kept =
            streams.into_iter().filter_map(|(extension, text)| self.write(job, extension, text));
        kept.map(|path| Printable::of(path_text(&self.project.relative(path)))).collect()
    }

    fn write(&self, job: &Job, extension: &str, text: &Content) -> Option<PathBuf> {
        let mut folder = self.project.writable_state_path(FOLDER).ok()?;
        if self.by_engine {
            folder = paths::path_under(&folder, Path::new(&job.judge.engine.name));
        }
        let path = paths::path_under(&folder, &job.case.input).with_added_extension(extension);
        files::create(&path, &|out| text.slice(0..MOST_BYTES_A_STREAM).write_to(out)).ok()?;
        Some(path)
    }
}
