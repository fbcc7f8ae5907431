//! Searching a folder to any depth. Every search in caserun goes through here, so that all are
//! bounded and all stop at Ctrl-C.

use std::collections::HashSet;
use std::ffi::OsStr;

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::cancel::Cancel;
use super::error::{Error, Result, cause, fail};
use super::paths::{self, Shown, folder_of};
use super::units::grouped;

const MOST_ENTRIES: usize = 2_000_000;
const DEEPEST: usize = 100;
/// Folders that each link to the next one twice double the ways through them at every step.
const MOST_REPEATED_LINKS: usize = 2000;
const TOOLS_FOLDERS: [&str; 2] = ["node_modules", "__MACOSX"];
/// Cargo, Maven, sbt and Leiningen fill a folder called `target`, which one of these shows to be theirs.
const SIGNS_OF_A_BUILD_FOLDER: [&str; 5] =
    ["CACHEDIR.TAG", "../Cargo.toml", "../pom.xml", "../build.sbt", "../project.clj"];

pub struct Entry {
    pub path: PathBuf,
    pub kind: EntryKind,
}

#[derive(PartialEq)]
pub enum EntryKind {
    File,
    Folder,
    DanglingLink,
    /// With the cause.
    UnreadableFolder(String),
    /// A pipe or a device, or a file that has just gone.
    Other,
}

/// All that is at or under `root`, each folder before what it holds, and otherwise in no order.
/// Links are followed, though not round a loop. `is_entered` is asked about each folder but the root.
pub fn search<'a>(
    root: &'a Path,
    cancel: &'a Cancel,
    mut is_entered: impl FnMut(&Path) -> bool + 'a,
) -> impl Iterator<Item = Result<Entry>> + 'a {
    let is_wanted = move |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || is_entered(entry.path())
    };
    let mut bounds = SearchBounds { root, entries: 0, links: HashSet::new(), repeated_links: 0 };
    let walk = WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted);
    walk.filter_map(move |step| {
        let allowed = cancel.check().and_then(|()| bounds.count(step.as_ref().ok()));
        allowed.map(|()| Entry::of(step, root)).transpose()
    })
}

/// Every file at or under `root`, in a fixed order. Whatever cannot be read is an error.
pub fn files_under(root: &Path, cancel: &Cancel) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in search(root, cancel, |_| true) {
        let Entry { path, kind } = entry?;
        match kind {
            EntryKind::File => files.push(path),
            EntryKind::UnreadableFolder(why) => fail!("cannot search {}: {why}", path.shown()),
            EntryKind::DanglingLink => fail!("{} is a link to nothing", path.shown()),
            EntryKind::Other if !path.exists() => fail!("{} does not exist", path.shown()),
            EntryKind::Folder | EntryKind::Other => {}
        }
    }
    files.sort();
    Ok(files)
}

/// All that is under `root`, each folder before what it holds. No link under it is followed.
pub fn search_without_links<'a>(
    root: &'a Path,
    cancel: &'a Cancel,
) -> impl Iterator<Item = Result<(PathBuf, std::fs::Metadata)>> + 'a {
    let mut bounds = SearchBounds { root, entries: 0, links: HashSet::new(), repeated_links: 0 };
    WalkDir::new(root).min_depth(1).into_iter().map(move |step| {
        cancel.check().and_then(|()| bounds.count(step.as_ref().ok()))?;
        let unreadable =
            |path: &Path, why| Error::Failed(format!("cannot read {}: {why}", path.shown()));
        let path = step
            .map_err(|error| {
                unreadable(
                    error.path().unwrap_or(root),
                    error.io_error().map(cause).unwrap_or_default(),
                )
            })?
            .into_path();
        let metadata = path.symlink_metadata().map_err(|error| unreadable(&path, cause(&error)))?;
        Ok((path, metadata))
    })
}

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether the folder at this absolute path is hidden, or is one that tools fill.
pub fn is_skipped_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_hidden(name)
        || TOOLS_FOLDERS.iter().any(|skipped| name == *skipped)
        || name == "target"
            && SIGNS_OF_A_BUILD_FOLDER.iter().any(|sign| paths::resolve(path, sign).exists())
}

pub fn is_dangling_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

impl Entry {
    /// A link that leads round a loop gives none.
    fn of(step: Result<DirEntry, walkdir::Error>, root: &Path) -> Option<Self> {
        let (kind, path) = match step {
            Ok(entry) if entry.file_type().is_dir() => (EntryKind::Folder, entry.into_path()),
            Ok(entry) if entry.file_type().is_file() => (EntryKind::File, entry.into_path()),
            Ok(entry) => (EntryKind::Other, entry.into_path()),
            Err(error) => {
                let why = cause(error.io_error()?);
                let path = error.path().unwrap_or(root);
                let kind = if path.is_dir() {
                    EntryKind::UnreadableFolder(why)
                } else if path.is_symlink() {
                    EntryKind::DanglingLink
                } else {
                    EntryKind::Other
                };
                (kind, path.to_owned())
            }
        };
        Some(Self { path: paths::with_slashes(path), kind })
    }
}

struct SearchBounds<'a> {
    root: &'a Path,
    entries: usize,
    /// Where each link to a folder really lies.
    links: HashSet<PathBuf>,
    repeated_links: usize,
}

impl SearchBounds<'_> {
    fn count(&mut self, entry: Option<&DirEntry>) -> Result<()> {
        self.entries += 1;
        if let Some(link) = entry.filter(|at| at.path_is_symlink() && at.file_type().is_dir()) {
            let folder = paths::canonical(folder_of(link.path())).unwrap_or_default();
            self.repeated_links += usize::from(!self.links.insert(folder.join(link.file_name())));
        }
        let excess = if self.entries > MOST_ENTRIES {
            format!("it holds more than {} files and folders", grouped(MOST_ENTRIES))
        } else if entry.is_some_and(|entry| entry.depth() > DEEPEST) {
            format!("it is more than {DEEPEST} folders deep")
        } else if self.repeated_links > MOST_REPEATED_LINKS {
            let most = grouped(MOST_REPEATED_LINKS);
            format!("its links lead to the same folders more than {most} times")
        } else {
            return Ok(());
        };
        fail!("cannot search {}: {excess}", self.root.shown())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::error::Error;

    #[test]
    fn a_search_stops_when_it_is_cancelled() {
        let cancel = Cancel::default();
        cancel.request();
        assert!(matches!(files_under("src".as_ref(), &cancel), Err(Error::Cancelled)));
    }

    #[test]
    fn a_folder_that_is_too_deep_is_refused() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("a/".repeat(101))).unwrap();
        let error = files_under(root.path(), &Cancel::default()).unwrap_err();
        assert!(error.to_string().ends_with("it is more than 100 folders deep"), "{error}");
    }
}
