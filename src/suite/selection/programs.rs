//! Telling the programs on the command line from the cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::os;
use crate::suite::discovery::advice::is_archive;
use crate::suite::discovery::found::Found;
use crate::suite::discovery::pairing::answer_beside;
use crate::suite::discovery::{case_files_among, discover};
use crate::suite::layout::has_case_name;
use crate::support::cancel::Cancel;
use crate::support::paths::folder_of;
use crate::support::search::{EntryKind, is_skipped_folder, search};

/// The PATH arguments that are engines: each source that is no case's file. Beside such a source,
/// a file in an unknown language or a folder of sources is one too, so that `students/*` leaves
/// nobody out.
pub fn programs_among(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> HashSet<PathBuf> {
    let project = &settings.project;
    let has_language = |path: &Path| settings.catalog.language_of(path).is_some();
    let files = Vec::from_iter(
        paths.iter().map(PathBuf::as_path).filter(|path| project.absolute(path).is_file()),
    );
    let case_files = case_files_among(&files, settings);
    let is_loose_file = |path: &Path| {
        // The cases of a compiler are sources too, and have their answers beside them.
        let has_answer = || {
            settings.rulebook.has_engine()
                && answer_beside(&project.relative(path), project.root()).is_found()
        };
        project.absolute(path).is_file() && !case_files.contains(path) && !has_answer()
    };
    let sources: HashSet<&PathBuf> =
        paths.iter().filter(|path| has_language(path) && is_loose_file(path)).collect();
    let mut folders: HashSet<&Path> = sources.iter().map(|path| folder_of(path)).collect();
    for case_file in paths.iter().filter(|path| has_case_name(path)) {
        folders.remove(folder_of(case_file));
    }
    let is_folder_of_sources = |path: &PathBuf| {
        let folder = project.absolute(path);
        let mut entries =
            search(&folder, cancel, |folder| !is_skipped_folder(folder)).map_while(Result::ok);
        let has_no_cases = |found: Found| found.cases.is_empty();
        folder.is_dir()
            && entries.any(|entry| entry.kind == EntryKind::File && has_language(&entry.path))
            && discover(std::slice::from_ref(path), |_| false, settings, cancel)
                .is_ok_and(has_no_cases)
    };
    let is_neighbour = |path: &PathBuf| {
        let is_left_over = || os::files::is_compiled(&project.absolute(path)) || is_archive(path);
        folders.contains(folder_of(path))
            && (is_loose_file(path) && !is_left_over() || is_folder_of_sources(path))
    };
    paths.iter().filter(|path| sources.contains(path) || is_neighbour(path)).cloned().collect()
}
