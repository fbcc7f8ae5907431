//! Noticing the suites of a config that get no case.

use std::collections::BTreeSet;

use crate::cases::discovery::found::Found;
use crate::config::{Settings, SuiteIndex};
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::search::{Entry, EntryKind, is_skipped_folder, search};

/// The suites that get none of these cases. Unless they `are_all` that there are, a suite may have its cases
/// elsewhere, and a run of single files is not worth searching for those.
pub fn unused_by(
    found: &Found,
    are_all: bool,
    settings: &Settings,
    cancel: &Cancel,
) -> Vec<Notice> {
    let mut unused = BTreeSet::from_iter(0..settings.rulebook.suites.len());
    let inputs = found.cases.iter().map(|case| &case.input).chain(&found.excluded);
    for suite in inputs.filter_map(|input| settings.suite_of(input)) {
        unused.remove(&suite);
    }
    if are_all {
        warnings(unused, settings)
    } else if settings.searches_a_folder() {
        warnings(without_any_file(unused, settings, cancel), settings)
    } else {
        Vec::new()
    }
}

/// The suites that no file at all would go to.
pub fn unused_suites(settings: &Settings, cancel: &Cancel) -> Vec<Notice> {
    warnings(
        without_any_file((0..settings.rulebook.suites.len()).collect(), settings, cancel),
        settings,
    )
}

fn without_any_file(
    mut suites: BTreeSet<SuiteIndex>,
    settings: &Settings,
    cancel: &Cancel,
) -> BTreeSet<SuiteIndex> {
    let rulebook = &settings.rulebook;
    let mut entries = search(&rulebook.folder, cancel, |folder| !is_skipped_folder(folder));
    while !suites.is_empty() {
        match entries.next() {
            None => break,
            Some(Ok(Entry { path, kind: EntryKind::File })) => {
                if let Some(suite) = rulebook.suite_of(&path, &settings.project) {
                    suites.remove(&suite);
                }
            }
            Some(Ok(_)) => {}
            // A search that was cut short shows nothing.
            Some(Err(_)) => suites.clear(),
        }
    }
    suites
}

fn warnings(suites: BTreeSet<SuiteIndex>, settings: &Settings) -> Vec<Notice> {
    let warning = |index: SuiteIndex| {
        let table = &settings.rulebook.suites[index];
        let cause = format!(
            "the suite `{}` gets no case; each case goes to the first suite that matches it",
            table.name
        );
        Location::Setting(settings.config_path(), Some(table.line)).unused(cause)
    };
    suites.into_iter().map(warning).collect()
}
