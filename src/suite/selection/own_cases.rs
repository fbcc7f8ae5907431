//! The cases that are named for a source: `a/`, or `a1.in` and the like, beside `a.cpp`.

use std::path::{Path, PathBuf};

use crate::config::{EngineRef, Settings};
use crate::suite::discovery::cases_with;
use crate::suite::package::samples;
use crate::support::files::entries_of;
use crate::support::paths::{self, folder_of, natural_key};
use crate::support::search::is_hidden;

/// Its paths start from the project's root.
#[derive(Default, PartialEq)]
pub struct OwnCases {
    pub folder: Option<PathBuf>,
    /// The inputs beside the source, and any answer there that lacks its input.
    pub files: Vec<PathBuf>,
}

/// The absolute path of the source that an engine names, by itself or as in `python3 a.py`.
pub fn source_of(engine: &EngineRef, settings: &Settings) -> Option<PathBuf> {
    let words = [&*engine.text].into_iter().chain(engine.text.split_whitespace());
    let mut named = words.map(|word| paths::resolve(&engine.folder, word));
    named.find(|path| settings.catalog.language_of(path).is_some() && path.is_file())
}

impl OwnCases {
    /// `source` is absolute. If `a_brute.py` has no cases under its whole name, it has those of `a`.
    pub fn of(source: &Path, settings: &Settings) -> Self {
        let folder = folder_of(source);
        if samples::is_at(folder) {
            return Self { folder: Some(settings.project.relative(folder)), files: Vec::new() };
        }
        let stem = lower(source.file_stem().unwrap_or_default().as_ref());
        let shorter = stem.rmatch_indices(['_', '-', '.']).map(|(end, _)| &stem[..end]);
        let stems = [&*stem].into_iter().chain(shorter).filter(|stem| !stem.is_empty());
        let mut found = stems.map(|stem| Self::named(stem, folder, settings));
        found.find(|cases| !cases.is_empty()).unwrap_or_default()
    }

    fn named(stem: &str, folder: &Path, settings: &Settings) -> Self {
        let project = &settings.project;
        let mut entries = Vec::from_iter(entries_of(folder).map(|entry| entry.path()));
        entries.retain(|path| !path.file_name().is_some_and(is_hidden));
        entries.sort_by_cached_key(|path| natural_key(path));
        let name_of = |path: &PathBuf| lower(path.file_name().unwrap_or_default().as_ref());
        let own_folder = entries.iter().find(|path| name_of(path) == stem && path.is_dir());
        let (sources, mut files): (Vec<_>, Vec<_>) = entries
            .iter()
            .filter(|path| is_named_for(&name_of(path), stem) && !path.is_dir())
            .partition(|path| settings.catalog.language_of(path).is_some());
        // Beside `a1.cpp`, `a1.in` is that problem's.
        let stems = sources.iter().map(|path| lower(path.file_stem().unwrap_or_default().as_ref()));
        let longer = Vec::from_iter(stems.filter(|other| other.len() > stem.len()));
        files.retain(|path| !longer.iter().any(|other| is_named_for(&name_of(path), other)));
        let found = cases_with(files.into_iter().map(PathBuf::as_path), project);
        let orphans = found.omissions.iter().filter(|omission| omission.is_of_an_absent_file());
        let orphans = orphans.filter_map(|omission| omission.file().map(PathBuf::from));
        let mut files = Vec::from_iter(found.cases.iter().map(|case| case.input.clone()));
        if !files.is_empty() {
            files.extend(orphans);
        }
        files.sort_by_cached_key(|path| natural_key(path));
        Self { folder: own_folder.map(|path| project.relative(path)), files }
    }

    pub fn is_empty(&self) -> bool {
        self.folder.is_none() && self.files.is_empty()
    }

    pub fn paths(self) -> Vec<PathBuf> {
        self.folder.into_iter().chain(self.files).collect()
    }
}

/// `a1.in` is named for `a`, but `ab1.in` is not, and `a12.in` is not named for `a1`.
fn is_named_for(name: &str, stem: &str) -> bool {
    let next = name.strip_prefix(stem).and_then(|rest| rest.chars().next());
    let continues_a_number = |next: char| next.is_numeric() && stem.ends_with(char::is_numeric);
    next.is_some_and(|next| !next.is_alphabetic() && !continues_a_number(next))
}

fn lower(name: &Path) -> String {
    name.to_string_lossy().to_lowercase()
}
