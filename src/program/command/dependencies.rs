//! The files that an engine is made from, as far as that is known before it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::setup::Setup;
use crate::cases::has_case_name;
use crate::config::{Catalog, DependsOn};
use crate::os::files::is_script;
use crate::program::reads::list::Reads;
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
    /// Named by a command or read by a compiler. All paths here are absolute.
    pub known: BTreeSet<PathBuf>,
    pub declared: Vec<DependsOn>,
    /// Folders in which any file but a case may be a part of it. No result is kept on their account.
    pub surroundings: Vec<PathBuf>,
    pub of_build: Reads,
    /// See [`Self::is_declared`].
    pub declaration: OnceLock<bool>,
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

impl Dependencies {
    /// Any file under this folder.
    pub fn around(folder: PathBuf) -> Self {
        Self { surroundings: vec![folder], ..Self::default() }
    }

    /// The named files. No interpreter says what a script imports, so all that lies near one counts too.
    pub fn of_scripts(named: &[PathBuf], setup: &Setup, catalog: &Catalog) -> Self {
        let scripts =
            named.iter().filter(|path| catalog.language_of(path).is_some() || is_script(path));

        Self {
            known: named.iter().filter(|path| path.is_file()).cloned().collect(),
            declared: vec![setup.depends_on.clone()],
            surroundings: scripts.map(|script| paths::folder_of(script).to_owned()).collect(),
            ..Self::default()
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

    /// Whether `depends-on` says what the engine reads. A pattern that matches nothing is a slip, and
    /// says nothing.
    pub fn is_declared(&self, cancel: &Cancel) -> bool {
        *self.declaration.get_or_init(|| {
            let has_patterns =
                self.declared.iter().any(|declared| declared.searches().next().is_some());
            let listed = self.list_certain(cancel);
            has_patterns && listed.is_complete && listed.unmatched.is_empty()
        })
    }

    /// Adds what a build read, in a project whose files are at `root`.
    pub fn add_build(&mut self, reads: Reads, root: &Path) {
        self.known.extend(reads.users_files(root).map(paths::tidy));
        self.of_build.add(reads);
    }

    pub fn list(&self, cancel: &Cancel) -> Listed {
        let mut listed = self.list_certain(cancel);
        for folder in &self.surroundings {
            listed.add_from(folder, |path| !has_case_name(path), cancel);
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
