//! `bless --known`: bringing the list of known failures up to date with a run.

use std::path::{Path, PathBuf};

use crate::cases::{KnownFailures, ListChange, StaleEntry};
use crate::config::Settings;
use crate::model::summary::Summary;
use crate::model::{NoticeKind, Verdict};
use crate::os;
use crate::program::ProgramCache;
use crate::run::plan::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::{files, paths};

/// An empty answer or input is also a valid list, and must not be written to as one.
pub fn check_own_file(known: &KnownFailures, plan: &RunPlan, cache: &ProgramCache) -> Result<()> {
    let project = &cache.settings().project;
    let real = |path: &Path| paths::real_path(&project.absolute(path));
    let list = real(&known.path.file);
    let of_cases = plan.jobs.iter().flat_map(|job| job.case.paths()).map(PathBuf::from);
    let config = cache.settings().catalog.file.clone();
    if of_cases.chain(cache.files_read()).chain(config).any(|path| real(&path) == list) {
        let file = known.path.file.shown();
        fail!("cannot write {file}: this run reads it as part of a case, a program or a config");
    }
    Ok(())
}

/// What it takes for this run to pass. The entry of a case that was not selected stays as it is.
pub fn changes(
    known: &KnownFailures,
    stale: &[StaleEntry],
    summary: &Summary,
) -> Result<Vec<ListChange>> {
    let file = known.path.file.shown();
    if let Some(build) = summary.failed_builds.first() {
        fail!("{file} is left as it is, since {} failed to build", build.engine);
    }
    if let Some(fault) = summary
        .notices
        .iter()
        .find(|notice| [NoticeKind::INTERFERENCE, NoticeKind::ERROR].contains(&notice.kind))
    {
        fail!("{file} is left as it is, since its verdicts are in doubt: {fault}");
    }
    let change = |id: &str, new: Option<Verdict>| {
        let old = known.of_case(id).map(|entry| entry.verdict);
        (old != new).then(|| ListChange { id: id.into(), old, new })
    };
    let mut changes = Vec::from_iter(stale.iter().filter_map(|entry| change(&entry.id, None)));
    for result in summary.results.iter().filter(|result| !known.is_a_chance_pass(result)) {
        let failure = Some(result.verdict).filter(|verdict| !verdict.is_pass());
        if let Some(verdict) =
            failure.filter(|verdict| !Verdict::LISTABLE_FAILURES.contains(verdict))
        {
            fail!(
                "{file} is left as it is, since {} is {verdict}: {}",
                result.id,
                result.message()
            );
        }
        changes.extend(change(&result.id, failure));
    }
    Ok(changes)
}

/// The file is made even if it lists nothing, so that a config which names it works from then on.
pub fn write(
    known: &KnownFailures,
    changes: &[ListChange],
    settings: &Settings,
    cancel: &Cancel,
) -> Result<()> {
    if known.exists && changes.is_empty() {
        return Ok(());
    }
    let project = &settings.project;
    let path = project.absolute(&known.path.file);
    let folder = paths::folder_of(&paths::real_path(&path)).to_owned();
    files::make_folder(&folder)?;
    // Another update, or the user, may have changed the list since this run read it.
    let _lock = os::files::lock_folder(&folder, cancel)?;
    let latest = KnownFailures::read(settings)?;
    let text = latest.as_ref().unwrap_or(known).text_after(changes, project);
    os::files::replace(&path, &|out| out.write_all(text.as_bytes()))
}
