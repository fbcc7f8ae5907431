//! Noticing that the sandbox leaves a case open, as when `--allow-read` names a folder that holds it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::job::Job;
use crate::model::{Notice, NoticeKind};
use crate::support::paths::{Shown, folder_of, real_path};
use crate::support::project::Project;

pub fn fault(jobs: &[Job], project: &Project) -> Option<Notice> {
    let mut seen = HashSet::new();
    let engines = jobs.iter().map(|job| &job.judge.engine);
    let confined = engines.filter(|engine| engine.sandbox.is_some() && seen.insert(&engine.id));
    let confined = Vec::from_iter(confined);
    confined.first()?;
    let cases = jobs.chunk_by(|a, b| a.case.input == b.case.input).map(|jobs| &jobs[0].case);
    let mut folders = BTreeSet::new();
    let mut files = BTreeSet::<PathBuf>::new();
    for path in cases.flat_map(|case| case.paths()).map(|path| project.absolute(path)) {
        // One file of each folder is enough, but a link may lead anywhere.
        if path.is_symlink() || folders.insert(folder_of(&path).to_owned()) {
            files.insert(real_path(&path));
        }
    }
    confined.into_iter().find_map(|engine| {
        let file = files
            .iter()
            .find(|file| engine.sandbox.iter().any(|sandbox| sandbox.may_read(file)))?;
        let file = project.relative(file);
        let (name, file) = (&engine.name, file.shown());
        Some(
            NoticeKind::OPEN_CASE
                .says(format!("the sandbox lets {name} read {file}, which belongs to a case")),
        )
    })
}
