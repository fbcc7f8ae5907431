//! The cases that are named for a source: `a/`, or `a1.in` and the like, beside `a.cpp`.

use std::path::{Path, PathBuf};

use crate::cases::bundle::is_folder_of_samples;
use crate::cases::discovery::cases_with;
use crate::config::{ProgramRef, Settings};
use crate::model::Notice;
use crate::support::files::entries_of;
use crate::support::paths::{self, folder_of, natural_key};
use crate::support::search::is_hidden;

/// Where a problem has a folder of its own, its cases are often in one of these, beside its source.
const FOLDERS_OF_ONE_PROBLEM: [&str; 4] = ["cases", "tests", "test", "samples"];

/// Its paths start from the project's root.
#[derive(Default)]
pub struct OwnCases {
    /// What they are named for: the source's name without its extension, or the start of that.
    pub stem: String,
    pub folder: Option<PathBuf>,
    /// The inputs beside the source, and any answer there that lacks its input.
    pub files: Vec<PathBuf>,
    /// The sources with longer names. Beside `a1.cpp`, `a1.in` is not a case of `a.cpp`.
    rivals: Vec<PathBuf>,
    /// The inputs that are theirs.
    left_out: Vec<PathBuf>,
}

/// That of a source which has its folder to itself. Where the config has such a folder too, that one counts.
fn folder_beside(source: &Path, Settings { project, catalog, .. }: &Settings) -> Option<PathBuf> {
    let usual_in = |folder: &Path| {
        FOLDERS_OF_ONE_PROBLEM.map(|name| folder.join(name)).into_iter().find(|path| path.is_dir())
    };
    let folder = folder_of(source);
    let found = usual_in(folder)
        .filter(|_| folder != project.root() && usual_in(&catalog.folder).is_none())?;
    let mut sources = entries_of(folder)
        .map(|entry| entry.path())
        .filter(|path| catalog.language_of(path).is_some());
    let is_its_own = stem_of(source).eq_ignore_ascii_case("main")
        || sources.all(|other| stem_of(&other) == stem_of(source));
    is_its_own.then(|| project.relative(found))
}

/// The absolute path of the source that an engine names, by itself or as in `python3 a.py`.
pub fn source_of(engine: &ProgramRef, settings: &Settings) -> Option<PathBuf> {
    let words = [&*engine.text].into_iter().chain(engine.text.split_whitespace());
    let mut named = words.map(|word| paths::resolve(&engine.folder, word));
    named.find(|path| settings.catalog.language_of(path).is_some() && path.is_file())
}

impl OwnCases {
    /// `source` is absolute. If `a_brute.py` has no cases under its whole name, it has those of `a`.
    pub fn of(source: &Path, settings: &Settings) -> Self {
        let (folder, stem) = (folder_of(source), stem_of(source));
        if is_folder_of_samples(folder, settings.seams) {
            return Self {
                stem,
                folder: Some(settings.project.relative(folder)),
                ..Self::default()
            };
        }
        let whole = Self::named(&stem, folder, settings);
        if !whole.is_empty() {
            return whole;
        }
        // Not at a hyphen, since `a-2` and `a-plus-b` are other problems than `a`.
        let shorter = stem.rmatch_indices(['_', '.']).map(|(end, _)| &stem[..end]);
        let shorter = shorter.filter(|stem| !stem.is_empty());
        let mut found = shorter.map(|stem| Self::named(stem, folder, settings));
        found
            .find(|cases| !cases.is_empty())
            .unwrap_or_else(|| Self { folder: folder_beside(source, settings), ..whole })
    }

    fn named(stem: &str, folder: &Path, settings: &Settings) -> Self {
        let project = &settings.project;
        let mut entries = Vec::from_iter(entries_of(folder).map(|entry| entry.path()));
        entries.retain(|path| !path.file_name().is_some_and(is_hidden));
        entries.sort_by_cached_key(|path| natural_key(path));
        // Some languages allow no hyphen in a source's name.
        let plain = |name: &str| name.to_lowercase().replace('_', "-");
        let is_own_folder = |path: &&PathBuf| plain(&name_of(path)) == plain(stem) && path.is_dir();
        let (mut rivals, files): (Vec<_>, Vec<_>) = entries
            .iter()
            .filter(|path| is_named_for(path, stem) && !path.is_dir())
            .cloned()
            .partition(|path| settings.catalog.language_of(path).is_some());
        rivals.retain(|source| stem_of(source).len() > stem.len());
        let folder = entries.iter().find(is_own_folder).map(|path| project.relative(path));
        let mut cases = Self { stem: stem.into(), folder, rivals, ..Self::default() };
        let found = cases_with(files.iter().map(PathBuf::as_path), project);
        let inputs = found.cases.iter().map(|case| case.input.clone());
        (cases.files, cases.left_out) = inputs.partition(|input| cases.would_take(input));
        if !cases.is_empty() {
            let orphans = found.notices.iter().filter(|notice| notice.is_of_an_absent_file());
            let orphans = orphans.filter_map(Notice::file).filter(|file| cases.would_take(file));
            cases.files.extend(Vec::from_iter(orphans.map(PathBuf::from)));
        }
        cases.files.sort_by_cached_key(|path| natural_key(path));
        cases
    }

    /// Whether a file of this name beside the source would be one of them.
    pub fn would_take(&self, file: &Path) -> bool {
        is_named_for(file, &self.stem) && self.rival_for(file).is_none()
    }

    fn rival_for(&self, file: &Path) -> Option<&PathBuf> {
        self.rivals.iter().find(|source| is_named_for(file, &stem_of(source)))
    }

    /// Each says where the names have left room for doubt.
    pub fn notes(&self, source: &Path) -> Vec<String> {
        let name = name_of(source);
        let mut notes = Vec::new();
        if self.stem != stem_of(source) {
            notes.push(format!(
                "{name} has no cases of its own, so it has those of `{}`",
                self.stem
            ));
        }
        for rival in &self.rivals {
            let is_its = |input: &&PathBuf| self.rival_for(input) == Some(rival);
            let theirs =
                Vec::from_iter(self.left_out.iter().filter(is_its).map(|input| name_of(input)));
            if !theirs.is_empty() {
                notes.push(format!(
                    "{} takes {}, so {name} does not",
                    name_of(rival),
                    theirs.join(", ")
                ));
            }
        }
        notes
    }

    pub fn is_empty(&self) -> bool {
        self.folder.is_none() && self.files.is_empty()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.folder.iter().chain(&self.files).cloned().collect()
    }
}

/// `a1.in` is named for `a`, but `ab1.in` is not, and `a12.in` is not named for `a1`.
fn is_named_for(file: &Path, stem: &str) -> bool {
    let name = name_of(file).to_lowercase();
    let next = name.strip_prefix(&stem.to_lowercase()).and_then(|rest| rest.chars().next());
    let continues_a_number = |next: char| next.is_numeric() && stem.ends_with(char::is_numeric);
    next.is_some_and(|next| !next.is_alphabetic() && !continues_a_number(next))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn stem_of(path: &Path) -> String {
    name_of(&path.with_extension(""))
}
