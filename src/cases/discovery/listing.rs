//! Listing the files that may belong to cases, folder by folder.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::split_folder::SplitFolder;
use crate::cases::layout::{has_case_name, holds_case_names};
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::search::{Entry, EntryKind, is_hidden, is_skipped_folder, search};
use crate::support::{files, paths};

/// One folder's files.
pub struct Listing {
    /// From the project's root, and empty for the root itself.
    pub folder: PathBuf,
    pub files: HashMap<OsString, Interest>,
}

/// Why a file is listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// Only in case it completes a pair.
    Nearby,
    /// Its folder was asked for.
    Within,
    Named,
}

/// Tells the folders that a search must not enter, by their absolute paths.
pub struct FolderTests<'a> {
    pub is_bundle: &'a dyn Fn(&Path) -> bool,
    pub is_reserved: &'a dyn Fn(&Path) -> bool,
    /// Such a folder is listed as if it were a file.
    pub is_of_a_case: &'a dyn Fn(&Path) -> bool,
}

pub struct Listings<'a> {
    root: &'a Path,
    by_folder: BTreeMap<PathBuf, Listing>,
    /// The absolute paths of the bundles that were not searched.
    pub bundle_roots: Vec<PathBuf>,
    /// The folders that could not be searched, each with the cause.
    pub unreadable_folders: Vec<(PathBuf, String)>,
    pub notices: Vec<Notice>,
}

impl<'a> Listings<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            by_folder: BTreeMap::new(),
            bundle_roots: Vec::new(),
            unreadable_folders: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// All that is under this absolute folder, with no regard to bundles or declared layouts.
    pub fn under(folder: &Path, project: &'a Project, cancel: &Cancel) -> Result<Self> {
        let mut listings = Self::new(project.root());
        let tests = FolderTests {
            is_bundle: &|_| false,
            is_reserved: &|_| false,
            is_of_a_case: &|_| false,
        };
        listings.add(&project.relative(folder), &tests, cancel)?;
        Ok(listings)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Listing> {
        self.by_folder.values()
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.iter().flat_map(|listing| listing.files.keys().map(|name| listing.folder.join(name)))
    }

    /// Removes the files that are `wanted`, and returns them.
    pub fn take(&mut self, wanted: impl Fn(&Path) -> bool) -> Vec<(PathBuf, Interest)> {
        let mut taken = Vec::new();
        for Listing { folder, files } in self.by_folder.values_mut() {
            let removed = files.extract_if(|name, _| wanted(&folder.join(name)));
            taken.extend(removed.map(|(name, interest)| (folder.join(name), interest)));
        }
        taken
    }

    /// Adds a folder with all that is under it, or one file. `path` is tidy and relative.
    pub fn add(&mut self, path: &Path, tests: &FolderTests, cancel: &Cancel) -> Result<()> {
        let full = self.root.join(path);
        match std::fs::metadata(&full) {
            Ok(found) if found.is_dir() && !(tests.is_of_a_case)(&paths::tidy(&full)) => {
                return self.add_tree(path.strip_prefix(".").unwrap_or(path), tests, cancel);
            }
            Err(error) if !full.is_symlink() => {
                return Err(error).context(|| format!("cannot open {}", path.shown()));
            }
            Err(_) if !has_case_name(path) => self.notices.push(Location::file(path).dangling()),
            _ => self.add_file(path, Interest::Named),
        }
        Ok(())
    }

    pub fn add_file(&mut self, path: &Path, interest: Interest) {
        let folder = path.parent().unwrap_or(path);
        self.add_nearby(folder);
        self.add_other_halves(folder);
        self.listing(folder).files.insert(path.file_name().unwrap_or_default().into(), interest);
    }

    fn add_tree(&mut self, top: &Path, tests: &FolderTests, cancel: &Cancel) -> Result<()> {
        let full_top = self.root.join(top);
        let found = self.files_to_pair(&full_top, tests, cancel)?;
        for siblings in found.chunk_by(|a, b| parent_text(a) == parent_text(b)) {
            let parent = siblings[0].parent().unwrap_or(&full_top);
            let mut folder = top.to_owned();
            folder.extend(parent.strip_prefix(&full_top).unwrap_or(parent));
            let names =
                siblings.iter().filter_map(|path| path.file_name()).filter(|name| !is_hidden(name));
            self.listing(&folder)
                .files
                .extend(names.map(|name| (name.to_owned(), Interest::Within)));
        }
        let later = self.by_folder.range(top.to_owned()..).map(|(folder, _)| folder);
        let searched = later.take_while(|folder| folder.starts_with(top));
        for folder in Vec::from_iter(searched.cloned()) {
            self.add_other_halves(&folder);
        }
        Ok(())
    }

    /// Everything under the absolute path `top` that may be a case's file.
    fn files_to_pair(
        &mut self,
        top: &Path,
        tests: &FolderTests,
        cancel: &Cancel,
    ) -> Result<Vec<PathBuf>> {
        let shown = |path: &Path| paths::path_between(self.root, path);
        let mut skipped = Vec::new();
        let mut of_cases = Vec::new();
        let is_entered = |folder: &Path| {
            if (tests.is_reserved)(folder) {
                return false;
            }

            if (tests.is_of_a_case)(folder) {
                of_cases.push(folder.to_owned());
            } else if !folder.file_name().is_some_and(is_hidden) && (tests.is_bundle)(folder) {
                self.bundle_roots.push(paths::tidy(folder));
            } else if is_skipped_folder(folder) {
                skipped.push(folder.to_owned());
            } else {
                return true;
            }
            false
        };
        let mut found = Vec::new();
        for entry in search(top, cancel, is_entered) {
            let Entry { path, kind } = entry?;
            match kind {
                EntryKind::Folder => {}
                EntryKind::DanglingLink | EntryKind::UnreadableFolder(_)
                    if path != top && is_skipped_folder(&path) => {}
                EntryKind::UnreadableFolder(why) => {
                    self.unreadable_folders.push((shown(&path), why.to_string()))
                }
                // One with a case's name is taken for a case, and fails as one.
                EntryKind::DanglingLink if !has_case_name(&path) => {
                    let place = Location::file(shown(&path));
                    // With an extension it stood for a file, and that was no case's.
                    self.notices.push(match path.extension() {
                        Some(_) => place.unused("is a link to nothing"),
                        None => place.dangling(),
                    });
                    found.push(path);
                }
                _ => found.push(path),
            }
        }
        let is_visible = |folder: &&PathBuf| !folder.file_name().is_some_and(is_hidden);
        for folder in skipped.iter().filter(is_visible).filter(|folder| holds_case_names(folder)) {
            let cause =
                "seems to hold cases, but a folder of that name is searched only if it is named";
            self.notices.push(Location::file(shown(folder)).unused(cause));
        }
        found.append(&mut of_cases);
        Ok(found)
    }

    /// The other half of a case in `in` or `out` is in a folder beside it.
    fn add_other_halves(&mut self, folder: &Path) {
        for other in SplitFolder::of(self.root, folder).map(|half| half.all()).unwrap_or_default() {
            self.add_nearby(&other);
        }
    }

    fn add_nearby(&mut self, folder: &Path) {
        if self.by_folder.contains_key(folder) {
            return;
        }
        let entries = files::entries_of(&self.root.join(folder));
        let not_folders =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
        let names = not_folders.map(|entry| entry.file_name()).filter(|name| !is_hidden(name));
        self.listing(folder).files.extend(names.map(|name| (name, Interest::Nearby)));
    }

    fn listing(&mut self, folder: &Path) -> &mut Listing {
        let new = || Listing { folder: folder.to_owned(), files: HashMap::new() };
        self.by_folder.entry(folder.to_owned()).or_insert_with(new)
    }
}

/// Comparing these as text is much quicker than comparing paths part by part.
fn parent_text(path: &Path) -> Option<&OsStr> {
    path.parent().map(Path::as_os_str)
}
