//! Telling the programs on the command line from the cases.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::model::{Location, Notice};
use crate::os;
use crate::suite::discovery::found::Found;
use crate::suite::discovery::pairing::answer_beside;
use crate::suite::discovery::{case_files_among, discover, is_case_file};
use crate::suite::layout::has_case_name;
use crate::support::archive::is_archive;
use crate::support::cancel::Cancel;
use crate::support::files;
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
            !settings.rulebook.engines().is_empty()
                && answer_beside(&project.relative(path), project.root()).is_found()
        };
        project.absolute(path).is_file() && !case_files.contains(path) && !has_answer()
    };
    let sources: HashSet<&PathBuf> =
        paths.iter().filter(|path| has_language(path) && is_loose_file(path)).collect();
    let mut folders: HashSet<&Path> = sources.iter().map(|path| folder_of(path)).collect();
    // Among cases, a file in an unknown language is more likely a note than a program.
    for path in paths.iter().filter(|path| has_case_name(path)) {
        if folders.contains(folder_of(path)) && is_case_file(path, project) {
            folders.remove(folder_of(path));
        }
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

/// The folders that lie among several engines and hold a source, but were taken for cases, as a
/// student's is if it has an input of its own. Where all the paths lie there, that is surely meant.
pub fn programs_taken_for_cases(settings: &Settings) -> Vec<Notice> {
    let project = &settings.project;
    let mut engine_counts: HashMap<PathBuf, usize> = HashMap::new();
    for engine in settings.rulebook.flags.engine.iter().filter(|engine| engine.is_path) {
        *engine_counts.entry(folder_of(&engine.path()).into()).or_default() += 1;
    }
    let named = settings.selection.named_paths.iter().map(|path| project.absolute(path));
    let (among_engines, elsewhere): (Vec<_>, Vec<_>) =
        named.partition(|path| engine_counts.get(folder_of(path)).is_some_and(|&count| count > 1));
    let holds_a_source = |folder: &PathBuf| {
        files::entries_of(folder).any(|entry| settings.catalog.language_of(&entry.path()).is_some())
    };
    let cause = "lies among the engines, but was searched for cases; to run it, name it with -e";
    let doubtful =
        among_engines.into_iter().filter(|path| !elsewhere.is_empty() && holds_a_source(path));
    doubtful.map(|path| Location::Judging(project.relative(path)).unused(cause)).collect()
}
