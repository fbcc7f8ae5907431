//! The known failures that are no longer cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cases::discovery::found::Found;
use crate::cases::known_failures::KnownFailures;
use crate::config::Settings;
use crate::model::Case;

/// An entry of the known failures that no case has.
#[derive(Clone)]
pub struct StaleEntry {
    pub id: String,
    /// Such as `it does not exist`.
    pub reason: &'static str,
}

/// `found` is all that there is at `paths`. A run of single files answers for nothing else, and an
/// entry for a file elsewhere may be a case of another run.
pub fn stale_entries(
    known: &KnownFailures,
    found: &Found,
    paths: &[PathBuf],
    settings: &Settings,
) -> Vec<StaleEntry> {
    let project = &settings.project;
    let searched = paths.iter().map(|path| project.absolute(path));
    let folders: HashSet<PathBuf> = searched.filter(|path| path.is_dir()).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    let cases: HashSet<String> = found.cases.iter().map(Case::id).collect();
    let stale = |id: &str| {
        let path = project.absolute(id);
        let was_searched = path.ancestors().any(|folder| folders.contains(folder));
        let reason = if settings.excludes(Path::new(id)) {
            return None;
        } else if !path.exists() {
            "it does not exist"
        } else if was_searched {
            "it is not the input of a case"
        } else {
            return None;
        };
        Some(StaleEntry { id: id.into(), reason })
    };
    known.ids().into_iter().filter(|id| !cases.contains(*id)).filter_map(stale).collect()
}
