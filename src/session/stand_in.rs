//! The job for an input that is typed or generated, and so is no case.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::state::Session;
use crate::cases::{Bundle, OwnCases, SelectedCases, bundle_above, source_of};
use crate::config::{ProgramRef, Settings};
use crate::program::ProgramCache;
use crate::report::progress::Progress;
use crate::run::{Job, JobList, RunPlan};
use crate::support::error::Result;

/// Stands for the name of an input that was generated or typed, and so has none.
const NAMELESS: &str = "stress";

/// An input that has no path gets the rules of the current folder, or else of the reference's bundle.
/// With no reference that is the engine's bundle, or the folder of cases that is named for it.
pub fn place_of_inputs(reference: Option<&ProgramRef>, settings: &Settings) -> PathBuf {
    let project = &settings.project;
    let engine = settings.rulebook.flags.engine.first();
    let reference = reference.or(engine);
    let reference = reference.map(ProgramRef::path).filter(|path| path.exists());
    let of_bundle =
        reference.as_deref().and_then(|path| bundle_above(path, settings.seams)).map(PathBuf::from);
    let own_folder = || {
        OwnCases::of(&source_of(settings.rulebook.engines().first()?, settings)?, settings).folder
    };
    match of_bundle.or_else(own_folder) {
        Some(folder) if bundle_above(project.root(), settings.seams).is_none() => {
            project.relative(folder.join(NAMELESS))
        }
        _ => NAMELESS.into(),
    }
}

/// The job that `run` would make of an input at this path, which need not exist.
pub fn job_for(
    input: &Path,
    cache: &mut ProgramCache,
    session: &Session,
) -> Result<(Job, Option<Arc<Bundle>>)> {
    let selected = SelectedCases::of_input(input, cache.settings(), &session.interrupt)?;
    let bundle = selected.groups[0].bundle.clone();
    let list = JobList::of(selected, cache)?;
    session.introduce_one_engine(&list, cache.settings())?;
    let mut plan = RunPlan::prepare(list, cache)?;
    // Its inputs are its own, so it does not matter what has become of the cases.
    plan.preamble.notices.retain(|notice| !notice.is_fault() || notice.bears_on_verdicts());
    if let Some(fault) = plan.preamble.notices.iter().find(|notice| notice.is_fault()) {
        return Err(fault.clone().into());
    }
    session.show_doubts(&plan.preamble.notices);
    // It is torn down when the job is dropped.
    plan.set_up_suites(&session.interrupt, &mut Progress::new(&session.console))?;
    Ok((plan.jobs.remove(0), bundle))
}
