//! Telling the programs on the command line from the cases.

use super::own_cases::OwnCases;
use super::places::Places;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cases::discovery::cases_with;
use crate::cases::discovery::found::Found;
use crate::cases::discovery::pairing::answer_beside;
use crate::cases::discovery::{case_files_among, discover, is_case_file};
use crate::cases::layout::has_case_name;
use crate::config::Settings;
use crate::model::ExpectedFile;
use crate::model::{Location, Notice};
use crate::os;
use crate::support::archive::is_archive;
use crate::support::cancel::Cancel;
use crate::support::files;
use crate::support::paths::extension;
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
    let compilers_cases = compilers_cases_among(&files, settings);
    let names_only_sources = paths.iter().all(|path| has_language(path));
    let is_loose_file = |path: &Path| {
        let is_a_case = case_files.contains(path)
            || compilers_cases.contains(path)
            || names_only_sources && lies_among_configured_cases(path, settings);
        project.absolute(path).is_file() && !is_a_case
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

/// The cases of a compiler are sources too. Such a case has its answer beside it, or is new among
/// others that have.
fn compilers_cases_among<'a>(files: &[&'a Path], settings: &Settings) -> HashSet<&'a Path> {
    let project = &settings.project;
    let answer_of =
        |input: &Path| Some(answer_beside(input, project.root())).filter(ExpectedFile::is_found);
    let has_answered_sources = |(folder, kind): &(PathBuf, String)| {
        let sources = files::entries_of(folder)
            .map(|entry| entry.path())
            .filter(|path| extension(path) == kind);
        let answers = Vec::from_iter(sources.filter_map(|source| answer_of(&source)));
        let answers = Vec::from_iter(answers.iter().map(ExpectedFile::path));
        // `a.out` beside `a.py` may be the answer to `a.in`.
        let of_inputs = cases_with(answers.iter().copied(), project);
        let of_inputs: HashSet<_> =
            of_inputs.answers().map(|answer| project.absolute(answer)).collect();
        answers.iter().any(|answer| !of_inputs.contains(*answer))
    };
    let mut known = HashMap::new();
    let is_a_case = |file: &&Path| {
        let source = project.relative(file);
        let kind = (project.absolute(folder_of(&source)), extension(&source).to_owned());
        has_an_engine(&source, settings)
            && (answer_of(&source).is_some()
                || *known.entry(kind).or_insert_with_key(has_answered_sources))
    };
    files.iter().copied().filter(is_a_case).collect()
}

/// Whether it lies where the config's engines have their cases.
fn lies_among_configured_cases(source: &Path, settings: &Settings) -> bool {
    let Settings { project, rulebook, catalog, .. } = settings;
    let source = project.absolute(source);
    let has_an_engine =
        rulebook.configured_engines().next().is_some() || !catalog.engines.is_empty();
    has_an_engine
        && !rulebook.configured_engines().any(|engine| engine.path() == source)
        && Places::of_the_project(settings)
            .iter()
            .any(|folder| source.starts_with(project.absolute(folder)))
}

/// Whether the flags or the config name an engine for a case at this path.
fn has_an_engine(input: &Path, settings: &Settings) -> bool {
    let of_suite =
        settings.suite_of(input).map(|suite| &settings.rulebook.suites[suite].options.engine);
    !settings.rulebook.engines().is_empty() || of_suite.is_some_and(|engines| !engines.is_empty())
}

/// Whether a source that was taken for an engine could as well be a first case of another engine.
pub fn may_be_a_case(source: &Path, settings: &Settings) -> bool {
    let Settings { project, rulebook, catalog, selection, .. } = settings;
    let source = project.absolute(source);
    let has_another_engine = rulebook.flags.engine.len() > 1
        || rulebook.configured_engines().next().is_some()
        || !catalog.engines.is_empty();
    let searched = [Places::of_the_project(settings), selection.named_paths.clone()].concat();
    let lies_among_cases =
        searched.iter().any(|folder| source.starts_with(project.absolute(folder)));
    let has_named_cases =
        selection.named_paths.iter().any(|path| catalog.language_of(path).is_none());
    has_another_engine
        && !rulebook.configured_engines().any(|engine| engine.path() == source)
        && (lies_among_cases || !has_named_cases && OwnCases::of(&source, settings).is_empty())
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
