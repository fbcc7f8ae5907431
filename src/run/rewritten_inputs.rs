//! The warning that a program under a declared layout does not get an input's own bytes.

use std::path::Path;

use super::job::Job;
use crate::engine::placeholders::{CASE_PATH, INPUT};
use crate::support::project::Project;
use crate::support::text::{Content, encoding};

/// It names only the first such file, so that the others need not be read.
pub fn warning(jobs: &[Job], project: &Project) -> Option<String> {
    let is_rewritten = |path: &&Path| {
        let plain =
            Content::open(&project.absolute(path)).and_then(|raw| encoding::normalise(&raw));
        plain.is_ok_and(|plain| plain.is_some())
    };
    let doubtful = jobs.iter().filter(|job| job.judge.rules.warns_of_normalising);
    let mut files = Vec::from_iter(doubtful.flat_map(normalised_files));
    files.dedup();
    let first = files.into_iter().find(is_rewritten)?;
    Some(format!(
        "{} has CRLF, a BOM or UTF-16, and is passed on as plain UTF-8; choose --raw-input or --no-raw-input",
        first.display()
    ))
}

/// A program that is told where the input is stored presumably reads it there, as it is.
fn normalised_files(job: &Job) -> impl Iterator<Item = &Path> {
    let uses = |placeholder| job.judge.engine.uses(placeholder, &job.judge.rules.invocation);
    let is_on_stdin = job.case.stdin.is_none() && !uses(CASE_PATH);
    let input = (is_on_stdin || uses(INPUT)).then_some(&*job.case.input);
    input.into_iter().chain(job.case.stdin.as_deref())
}
