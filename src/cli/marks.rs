//! Keeping a class's marks from being replaced by those of part of a run.

use std::collections::HashSet;
use std::path::Path;

use super::destination::Destination;
use crate::config::{ExclusionOrigin, Report, ReportFormat, Settings};
use crate::model::Verdict;
use crate::model::summary::{RunKind, Summary};
use crate::report::{Sheet, feedback_file_names};
use crate::suite::Places;

/// Why this run's report must not take the place of what is there, if it must not.
pub fn reason_to_keep(
    report: &Report,
    summary: &Summary,
    settings: &Settings,
) -> Option<&'static str> {
    let path = settings.project.absolute(&report.path);
    let is_narrowed = report.is_configured && names_only_some_cases(settings);
    match report.format {
        ReportFormat::Csv if !Destination::of(report).is_stdout() => {
            let old = Sheet::read(&path).filter(Sheet::has_marks)?;
            let is_of_a_class = if old.is_of_a_class() {
                summary.is_of_a_class()
            } else {
                summary.kind == RunKind::Many
            };
            if summary.some_students || !is_of_a_class {
                return Some("it was not of the whole class");
            }
            let lacks_cases = || lacks_a_case_of(&old, is_narrowed, summary, settings);
            why_unfinished(summary).or_else(|| lacks_cases().then_some(ONLY_SOME_CASES))
        }
        ReportFormat::Feedback => {
            feedback_file_names(summary).iter().find(|name| path.join(name).exists())?;
            why_unfinished(summary).or(is_narrowed.then_some(ONLY_SOME_CASES))
        }
        _ => None,
    }
}

const ONLY_SOME_CASES: &str = "it had only some of the cases";

fn why_unfinished(summary: &Summary) -> Option<&'static str> {
    // An entry that was refused has its row like any other, and would be refused in every run.
    let refused = summary.build_logs();
    let mut results = summary.results.iter().filter(|own| !refused.contains_key(&*own.engine));
    if summary.interrupted {
        Some("it was interrupted")
    } else if summary.partial || summary.shard.is_some() {
        Some(ONLY_SOME_CASES)
    } else if results.any(|own| matches!(own.verdict, Verdict::JudgeError | Verdict::Skipped)) {
        Some("some of its cases were not judged")
    } else {
        None
    }
}

fn names_only_some_cases(settings: &Settings) -> bool {
    let Settings { project, selection, .. } = settings;
    let named = Vec::from_iter(selection.named_paths.iter().map(|path| project.absolute(path)));
    let is_covered =
        |folder: &Path| named.iter().any(|path| project.absolute(folder).starts_with(path));
    named.iter().any(|path| path.is_file())
        || !named.is_empty() && !Places::of_the_project(settings).iter().all(|own| is_covered(own))
}

/// A case that has been deleted since, or that the config now excludes, is not lacking.
fn lacks_a_case_of(old: &Sheet, is_narrowed: bool, summary: &Summary, settings: &Settings) -> bool {
    let ids: HashSet<String> = summary.results.iter().map(|own| own.name().to_string()).collect();
    let is_still_a_case = |id: &Path| {
        let patterns = settings.patterns_excluding(id);
        settings.project.absolute(id).is_file()
            && patterns.iter().all(|(origin, _)| *origin == ExclusionOrigin::Flags)
    };
    // From another folder the same cases have other ids, and then only their number tells.
    is_narrowed && ids.len() < old.most_cases()
        || old.headings().any(|id| !ids.contains(id) && is_still_a_case(Path::new(id)))
}
