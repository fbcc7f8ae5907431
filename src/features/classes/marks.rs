//! Keeping a class's marks from being replaced by those of part of a run.

use std::collections::HashSet;
use std::path::Path;

use super::earlier::{Mark, MarkSheet};
use super::feedback::{self, Feedback};
use crate::cases::Places;
use crate::config::{ExclusionOrigin, Settings};
use crate::model::NoticeKind;
use crate::model::summary::{RunKind, Summary};

const ONLY_SOME_CASES: &str = "it had only some of the cases";

/// Why this run's spreadsheet must not take the place of the one at `path`, if it must not.
pub fn reason_to_keep_sheet(
    path: &Path,
    summary: &Summary,
    settings: &Settings,
) -> Option<&'static str> {
    let old = MarkSheet::read(path).filter(MarkSheet::has_marks)?;
    let is_of_a_class =
        if old.is_of_a_class() { summary.is_of_a_class() } else { summary.kind == RunKind::Many };
    let rows = old.marks();
    let marks = summary.solutions.iter().map(|solution| rows.get(&*solution.engine).copied());
    // A few students may have left, but a folder of late work is not the class.
    let lacks_most_students = 2 * marks.clone().flatten().count() < rows.len();
    if summary.coverage().some_students || !is_of_a_class || lacks_most_students {
        return Some("it was not of the whole class");
    }
    why_worse(marks, summary, settings)
        .or_else(|| lacks_a_case_of(&old, summary, settings).then_some(ONLY_SOME_CASES))
}

pub fn reason_to_keep_feedback(
    folder: &Path,
    summary: &Summary,
    settings: &Settings,
) -> Option<&'static str> {
    let names = feedback::file_names(&Feedback::all_of(summary));
    let marks = Vec::from_iter(names.iter().map(|name| Mark::in_feedback(&folder.join(name))));
    marks.iter().flatten().next()?;
    why_worse(marks.into_iter(), summary, settings)
}

/// `old` has the earlier mark of each of the summary's solutions. A student who had no mark before
/// either holds nobody up.
fn why_worse(
    old: impl Iterator<Item = Option<Mark>>,
    summary: &Summary,
    settings: &Settings,
) -> Option<&'static str> {
    if summary.interrupted {
        return Some("it was interrupted");
    }
    if summary.partial || summary.shard.is_some() || summary.totals.skipped > 0 {
        return Some(ONLY_SOME_CASES);
    }
    // With no such sign, a run that has fewer cases is one after some were deleted.
    let may_lack_cases = names_only_some_cases(settings)
        || summary.notices.iter().any(|notice| notice.kind == NoticeKind::ABSENT);
    let mut pairs = old.zip(Mark::all_of(summary)).filter_map(|(old, new)| Some((old?, new)));
    pairs.find_map(|(old, new)| {
        if may_lack_cases && new.cases < old.cases {
            Some(ONLY_SOME_CASES)
        } else {
            (old.is_known && !new.is_known).then_some("some marks that were known would be unknown")
        }
    })
}

fn names_only_some_cases(settings: &Settings) -> bool {
    let Settings { project, selection, .. } = settings;
    let named = Vec::from_iter(selection.named_paths.iter().map(|path| project.absolute(path)));
    let whole = Places::of_the_project(settings);
    let is_covered =
        |folder: &Path| named.iter().any(|path| project.absolute(folder).starts_with(path));
    let is_whole = !whole.is_empty() && whole.iter().all(|path| is_covered(path));
    let has_typed_exclusions =
        selection.exclusions.iter().any(|exclusions| exclusions.origin == ExclusionOrigin::Flags);
    has_typed_exclusions || !named.is_empty() && !is_whole
}

/// A case that has been deleted since, or that the config now excludes, is not lacking.
fn lacks_a_case_of(old: &MarkSheet, summary: &Summary, settings: &Settings) -> bool {
    let ids: HashSet<String> =
        summary.results.iter().map(|result| result.name().to_string()).collect();
    let is_still_a_case =
        |id: &Path| settings.project.absolute(id).is_file() && !settings.excludes(id);
    old.headings().any(|id| !ids.contains(id) && is_still_a_case(Path::new(id)))
}
