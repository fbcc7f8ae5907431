//! Telling the programs on the command line from the cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::os;
use crate::suite::discovery::advice::is_archive;
use crate::suite::discovery::pairing::answer_beside;
use crate::suite::discovery::{discover, has_case_name, is_case_file, is_declared_case_file};
use crate::support::files;
use crate::support::paths::folder_of;

/// The PATH arguments that are engines: each source that is no case's file. Beside such a source,
/// a file in an unknown language or a folder of sources is one too, so that `students/*` leaves
/// nobody out.
pub fn programs_among(paths: &[PathBuf], settings: &Settings) -> HashSet<PathBuf> {
    let project = &settings.project;
    let has_language = |path: &Path| settings.catalog.language_of(path).is_some();
    let has_engine =
        settings.rulebook.rules(None, None).is_ok_and(|rules| !rules.engines.is_empty());
    let is_loose_file = |path: &Path| {
        // The cases of a compiler are sources too, and have their answers beside them.
        let has_answer =
            || has_engine && answer_beside(&project.relative(path), project.root()).is_found();
        project.absolute(path).is_file()
            && !has_case_name(path)
            && !is_declared_case_file(path, settings)
            && !is_case_file(path, project)
            && !has_answer()
    };
    let sources: HashSet<&PathBuf> =
        paths.iter().filter(|path| has_language(path) && is_loose_file(path)).collect();
    let mut folders: HashSet<&Path> = sources.iter().map(|path| folder_of(path)).collect();
    for case_file in paths.iter().filter(|path| has_case_name(path)) {
        folders.remove(folder_of(case_file));
    }
    let is_folder_of_sources = |path: &PathBuf| {
        files::entries_of(&project.absolute(path)).any(|entry| has_language(&entry.path()))
            && discover(std::slice::from_ref(path), settings)
                .is_ok_and(|found| found.cases.is_empty())
    };
    let is_neighbour = |path: &PathBuf| {
        let is_left_over = || os::files::is_compiled(&project.absolute(path)) || is_archive(path);
        folders.contains(folder_of(path))
            && (is_loose_file(path) && !is_left_over() || is_folder_of_sources(path))
    };
    paths.iter().filter(|path| sources.contains(path) || is_neighbour(path)).cloned().collect()
}
