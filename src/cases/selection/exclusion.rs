//! `--exclude`

use std::collections::HashSet;
use std::path::Path;

use crate::cases::discovery::found::Found;
use crate::config::{ExclusionOrigin, Settings};
use crate::model::Location;

/// Takes out the excluded cases, and all that was to be said of excluded files.
pub fn exclude(found: &mut Found, settings: &Settings) {
    if settings.selection.exclusions.is_empty() {
        return;
    }
    let cases = found.cases.extract_if(.., |case| settings.excludes(&case.input));
    found.excluded.extend(cases.map(|case| case.input));
    // What is said of a bundle's settings goes only if none of its cases is left.
    let bundles: HashSet<_> = found.cases.iter().filter_map(|case| case.bundle.clone()).collect();
    let bears_on_a_case = |path: &Path| {
        settings.project.absolute(path).ancestors().any(|folder| bundles.contains(folder))
    };
    let notices = found.notices.extract_if(.., |notice| match &notice.place {
        Location::Run => false,
        Location::File(path) => settings.excludes(path),
        Location::Judging(path) | Location::Setting(path, _) => {
            settings.excludes(path) && !bears_on_a_case(path)
        }
    });
    found.other_excluded.extend(notices.filter_map(|notice| notice.file().map(Into::into)));
    let rivals = found
        .rival_answers
        .extract_if(.., |rival| settings.excludes(&rival.input) || settings.excludes(&rival.other));
    found.other_excluded.extend(rivals.map(|rival| rival.other));
}

/// A note for each pattern that left nothing out. Where paths were named, the config's patterns may
/// be meant for other places.
pub fn idle_patterns(found: &Found, settings: &Settings) -> Vec<String> {
    let left_out = found.excluded.iter().chain(&found.other_excluded);
    let used: HashSet<_> = left_out.flat_map(|path| settings.patterns_excluding(path)).collect();
    let mut notes = Vec::new();
    for exclusions in &settings.selection.exclusions {
        let origin = exclusions.origin;
        if origin == ExclusionOrigin::Flags || settings.selection.named_paths.is_empty() {
            let idle = exclusions.texts().filter(|&text| !used.contains(&(origin, text)));
            notes.extend(idle.map(|text| format!("exclude `{text}` leaves nothing out")));
        }
    }
    notes
}
