//! `--keep-outputs`: what the engine printed on every case, for a visualiser.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::plan::RunPlan;
use crate::os;
use crate::program::Execution;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::{files, paths};

pub struct KeptOutputs {
    folder: PathBuf,
    is_by_engine: bool,
}

impl KeptOutputs {
    /// It fails if an output would take the place of one of `files_read`.
    pub fn prepare(
        folder: &Path,
        plan: &RunPlan,
        files_read: impl IntoIterator<Item = PathBuf>,
        project: &Project,
    ) -> Result<Self> {
        let kept =
            Self { folder: project.absolute(folder), is_by_engine: plan.preamble.kind.is_table() };
        let taken = HashSet::<_>::from_iter(
            files_read.into_iter().map(|path| paths::real_path(&project.absolute(path))),
        );
        let mut places = plan.jobs.iter().map(|job| kept.place_of(job));
        if let Some(place) = places.find(|place| taken.contains(&paths::real_path(place))) {
            fail!(
                "--keep-outputs would replace {}, which this run reads; name another folder",
                project.relative(place).shown()
            );
        }
        files::make_folder(&kept.folder)?;
        Ok(kept)
    }

    pub fn keep(&self, job: &Job, execution: &Execution) -> Result<()> {
        os::files::replace(&self.place_of(job), &|out| execution.output.write_to(out))
    }

    fn place_of(&self, job: &Job) -> PathBuf {
        job.place_under(&self.folder, self.is_by_engine).with_added_extension("stdout")
    }
}
