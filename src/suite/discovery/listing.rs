//! Listing the files that may belong to cases, folder by folder.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::split_folder::SplitFolder;
use crate::support::error::{Context, Result, cause, fail};
use crate::support::files;
use crate::support::search::{is_hidden, is_skipped_folder};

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

pub struct Listings<'a> {
    root: &'a Path,
    by_folder: BTreeMap<PathBuf, Listing>,
}

impl<'a> Listings<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, by_folder: BTreeMap::new() }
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
    pub fn add(&mut self, path: &Path) -> Result<()> {
        let full = self.root.join(path);
        match std::fs::metadata(&full) {
            Ok(found) if found.is_dir() => {
                return self.add_tree(path.strip_prefix(".").unwrap_or(path));
            }
            Err(error) if !full.is_symlink() => {
                return Err(error).context(|| format!("cannot open {}", path.display()));
            }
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

    fn add_tree(&mut self, top: &Path) -> Result<()> {
        let full_top = self.root.join(top);
        let found = walk(&full_top)?;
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
        let searched = self.by_folder.keys().filter(|folder| folder.starts_with(top));
        for folder in Vec::from_iter(searched.cloned()) {
            self.add_other_halves(&folder);
        }
        Ok(())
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

/// Everything under `top` but folders. Links are followed, though not round a loop.
fn walk(top: &Path) -> Result<Vec<PathBuf>> {
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_skipped_folder(entry.path())
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_searched) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => found.push(entry.into_path()),
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path().unwrap_or(top) {
                path if path != top && is_skipped_folder(path) => {}
                // A broken link, or a file that has just gone, fails as a case if it is one.
                path if !path.is_dir() => found.push(path.to_owned()),
                path => fail!(
                    "cannot search {}: {}",
                    path.display(),
                    error.io_error().map(cause).unwrap_or_default()
                ),
            },
        }
    }
    Ok(found)
}

/// Comparing these as text is much quicker than comparing paths part by part.
fn parent_text(path: &Path) -> Option<&OsStr> {
    path.parent().map(Path::as_os_str)
}
