//! The files that an engine is made from.
//!
//! A toolchain that can say what it read is believed. Otherwise every file that could have been
//! read counts: too many cost a rebuild or a copy, but too few would run stale code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::mentions::mentioned;
use super::setup::Setup;
use crate::config::{Catalog, DependsOn};
use crate::os::files::is_script;
use crate::suite::has_case_name;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::search::{Entry, EntryKind, is_hidden, is_skipped_folder, search};
use crate::support::{files, paths};

/// A search gives up here, so that a source in a home folder does not cost minutes.
const MOST_FILES: usize = 100_000;
const LIBRARY_EXTENSIONS: [&str; 7] = ["a", "so", "dylib", "o", "rlib", "jar", "class"];
const OTHER_CODE_EXTENSIONS: [&str; 6] = ["h", "hh", "hpp", "inc", "toml", "mk"];
const BUILD_FILES: [&str; 3] = ["Makefile", "CMakeLists.txt", "package.json"];

#[derive(Clone, Default)]
pub struct Dependencies {
    /// Named by a command or reported by a toolchain. All paths here are absolute.
    pub known: BTreeSet<PathBuf>,
    pub declared: Vec<DependsOn>,
    /// Where nothing can say what is read.
    pub surroundings: Option<Surroundings>,
}

/// Every file but cases under some folders, and every code file in the project.
#[derive(Clone)]
pub struct Surroundings {
    folders: Vec<PathBuf>,
    project: PathBuf,
    code: CodeFiles,
}

/// Tells code from other files, by their names.
#[derive(Clone)]
pub struct CodeFiles {
    extensions: Vec<String>,
}

/// What a search for dependencies found.
pub struct Listed {
    pub files: BTreeSet<PathBuf>,
    /// False if a folder was too large to search to its end.
    pub is_complete: bool,
    /// The patterns of `depends-on` that match no file.
    pub unmatched: Vec<String>,
}

impl CodeFiles {
    pub fn of(catalog: &Catalog) -> Self {
        let known = catalog.languages.iter().flat_map(|language| language.extensions.clone());
        Self { extensions: known.chain(OTHER_CODE_EXTENSIONS.map(String::from)).collect() }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let extension = paths::extension(path);
        BUILD_FILES.iter().any(|name| path.ends_with(name))
            || self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }
}

impl Surroundings {
    pub fn of(folders: Vec<PathBuf>, project: &Path, catalog: &Catalog) -> Self {
        Self { folders, project: project.into(), code: CodeFiles::of(catalog) }
    }
}

impl Dependencies {
    /// For an engine with a build step of the user's own, which may read any code in the project.
    pub fn of_own_step(setup: &Setup, catalog: &Catalog) -> Self {
        Self {
            known: BTreeSet::new(),
            declared: vec![setup.depends_on.clone()],
            surroundings: Some(Surroundings::of(Vec::new(), &setup.folder, catalog)),
        }
    }

    /// The named files. No interpreter says what a script imports, so all that lies near one counts too.
    pub fn of_scripts(named: &[PathBuf], setup: &Setup, catalog: &Catalog) -> Self {
        let scripts =
            named.iter().filter(|path| catalog.language_of(path).is_some() || is_script(path));
        let folders: Vec<PathBuf> =
            scripts.map(|script| paths::folder_of(script).to_owned()).collect();
        Self {
            known: named.iter().filter(|path| path.is_file()).cloned().collect(),
            declared: vec![setup.depends_on.clone()],
            surroundings: (!folders.is_empty())
                .then(|| Surroundings::of(folders, &setup.folder, catalog)),
        }
    }

    /// Without those that merely lie near it.
    pub fn list_certain(&self, cancel: &Cancel) -> Listed {
        let mut listed =
            Listed { files: self.known.clone(), is_complete: true, unmatched: Vec::new() };
        for declared in &self.declared {
            for (pattern, folder) in declared.searches() {
                if listed.add_from(&folder, |path| declared.is_match(pattern, path), cancel) == 0 {
                    listed.unmatched.push(pattern.text().into());
                }
            }
        }
        listed
    }

    /// Those that are certain, and of those that lie near them only the ones that they name.
    pub fn list_mentioned(&self, cancel: &Cancel) -> Listed {
        let mut listed = self.list_certain(cancel);
        if let Some(Surroundings { code, .. }) = &self.surroundings {
            let all = self.list(cancel);
            let is_code = |path: &Path| code.contains(path) || is_script(path);
            let mut found = mentioned(&listed.files, &(&all.files - &listed.files), is_code);
            listed.files.append(&mut found);
            listed.is_complete = all.is_complete;
        }
        listed
    }

    pub fn list(&self, cancel: &Cancel) -> Listed {
        let mut listed = self.list_certain(cancel);
        if let Some(Surroundings { folders, project, code }) = &self.surroundings {
            for folder in folders {
                listed.add_from(folder, |path| code.contains(path) || !has_case_name(path), cancel);
            }
            if !folders.iter().any(|folder| project.starts_with(folder)) {
                listed.add_from(project, |path| code.contains(path), cancel);
            }
        }
        listed
    }
}

impl Listed {
    /// Returns how many files were wanted.
    fn add_from(
        &mut self,
        root: &Path,
        is_wanted: impl Fn(&Path) -> bool,
        cancel: &Cancel,
    ) -> usize {
        let mut count = 0;
        for (index, file) in project_files(root, cancel).enumerate() {
            let Some(file) = file.ok().filter(|_| index < MOST_FILES) else {
                self.is_complete = false;
                break;
            };
            if is_wanted(&file) {
                self.files.insert(file);
                count += 1;
            }
        }
        count
    }
}

/// The files at or under `root`, outside hidden folders, build outputs and virtual environments.
pub fn project_files<'a>(
    root: &'a Path,
    cancel: &'a Cancel,
) -> impl Iterator<Item = Result<PathBuf>> + 'a {
    let is_entered = |folder: &Path| {
        !is_skipped_folder(folder)
            && !folder.ends_with("__pycache__")
            && !folder.join("pyvenv.cfg").exists()
    };
    let visible_file = move |Entry { path, kind }| {
        let is_visible = path == root || !path.file_name().is_some_and(is_hidden);
        (kind == EntryKind::File && is_visible).then_some(path)
    };
    search(root, cancel, is_entered).filter_map(move |entry| entry.map(visible_file).transpose())
}

/// The existing files and folders that a command's words name, also as `--flag=PATH` or `A:B`.
pub fn named_by(words: &[String], folder: &Path) -> Vec<PathBuf> {
    let pieces = words.iter().flat_map(|word| word.trim_start_matches('@').split(['=', ':']));
    let named = pieces.filter(|piece| !piece.is_empty()).map(|piece| folder.join(piece));
    named.filter(|path| path.exists()).map(|path| paths::tidy(&path)).collect()
}

/// Like [`named_by`], for a compiler, where a path may also be joined to its flag, as in `-Llib`.
pub fn named_by_build(words: &[String], folder: &Path) -> Vec<PathBuf> {
    let joined = words.iter().filter_map(|word| word.strip_prefix('-')?.get(1..));
    let joined: Vec<String> = joined.map(String::from).collect();
    [named_by(words, folder), named_by(&joined, folder)].concat()
}

/// The libraries that lie directly in `folder`. Not every linker can say which of them it read.
pub fn libraries_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = files::entries_of(folder);
    entries
        .map(|entry| entry.path())
        .filter(|path| LIBRARY_EXTENSIONS.contains(&paths::extension(path)))
}
