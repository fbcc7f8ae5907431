//! Finding cases on disk.

mod halves;
mod layout;
mod lookalike;
mod pairing;
mod pattern;
pub mod select;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use halves::Half;
use rayon::slice::ParallelSliceMut;
use walkdir::WalkDir;

use crate::case::{Case, Expected};
use crate::error::{Context, Result, fail};
use crate::files;

#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    /// Inputs that were not asked for, but lie beside one that was and have an answer.
    pub answered_nearby: Vec<PathBuf>,
    /// Each with the file that it concerns.
    pub warnings: Vec<(PathBuf, String)>,
    /// Inputs with no answer, whose names alone are too weak a sign.
    doubtful: Vec<Doubtful>,
    /// Each layout of such names that has made a pair, with the folder above that pair's.
    proven_layouts: HashSet<(usize, PathBuf)>,
}

struct Doubtful {
    case: Case,
    layout: usize,
    is_worth_a_warning: bool,
}

impl Found {
    fn warn(&mut self, path: PathBuf, remark: &str) {
        let warning = format!("{} {remark}", path.display());
        self.warnings.push((path, warning));
    }

    fn add_doubtful(&mut self, case: Case, layout: usize, is_worth_a_warning: bool) {
        self.doubtful.push(Doubtful { case, layout, is_worth_a_warning });
    }

    /// A doubtful input is a case if its layout has made a pair in its folder or in one beside it.
    fn settle_doubts(&mut self) {
        for Doubtful { case, layout, is_worth_a_warning } in std::mem::take(&mut self.doubtful) {
            let above = files::folder_of(files::folder_of(&case.input)).to_owned();
            if self.proven_layouts.contains(&(layout, above)) {
                self.cases.push(case);
            } else if is_worth_a_warning {
                self.warn(case.input, "looks like an input but has no answer, so it was not run");
            }
        }
    }

    fn warn_of_lookalikes(&mut self) {
        for Case { input, expected } in &self.cases {
            if let Expected::Absent { lookalike: Some(other), .. } = expected {
                let warning = format!(
                    "{} may be the answer to {}, but no layout pairs them",
                    other.display(),
                    input.display()
                );
                self.warnings.push((input.clone(), warning));
            }
        }
    }
}

/// One folder's files.
struct Listing {
    folder: PathBuf,
    files: HashMap<OsString, Interest>,
}

/// Why a file is listed.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    /// Only in case it completes a pair.
    Nearby,
    /// Its folder was asked for.
    Within,
    Named,
}

/// Each root is a folder to search, or one file of a case.
pub fn discover(roots: &[PathBuf]) -> Result<Found> {
    let mut listings = Listings::default();
    for root in roots.iter().map(|root| files::relative(root)) {
        match std::fs::metadata(&root) {
            Ok(found) if found.is_dir() => listings.walk(&root)?,
            Err(error) if !root.is_symlink() => {
                return Err(error).context(|| format!("cannot open {}", root.display()));
            }
            _ => listings.add_file(&root, Interest::Named),
        }
    }
    let mut groups: BTreeMap<_, Vec<&Listing>> = BTreeMap::new();
    for listing in listings.0.values() {
        let shared_parent = Half::of(&listing.folder).map(|half| half.place());
        groups.entry(shared_parent.ok_or(&listing.folder)).or_default().push(listing);
    }
    let mut found = Found::default();
    for group in groups.values() {
        let mut halves = group.iter().filter_map(|listing| Half::of(&listing.folder));
        if halves.any(|half| half.role == layout::Role::Input) {
            pairing::pair(group, &mut found);
        } else {
            group.chunks(1).for_each(|alone| pairing::pair(alone, &mut found));
        }
    }
    found.settle_doubts();
    found.warn_of_lookalikes();
    let mut keyed: Vec<_> =
        found.cases.into_iter().map(|case| (natural_key(&case.input), case)).collect();
    keyed.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.input.cmp(&b.1.input)));
    found.cases = keyed.into_iter().map(|(_, case)| case).collect();
    found.warnings.sort();
    Ok(found)
}

/// Whether `path` is an input, or the answer that an input has or lacks.
pub fn is_case_file(path: &Path) -> bool {
    let mut listings = Listings::default();
    listings.add_file(&files::relative(path), Interest::Within);
    let mut found = Found::default();
    pairing::pair(&Vec::from_iter(listings.0.values()), &mut found);
    found.settle_doubts();
    !found.cases.is_empty()
}

/// Like [`is_case_file`], but by the file's name alone, without looking at its folder.
pub fn has_case_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| layout::is_case_name(name.as_bytes()))
}

/// Bytes that sort as people would: each number is led by its length, so 2 comes before 10.
pub fn natural_key(path: &Path) -> Vec<u8> {
    let text = path.as_os_str().as_bytes();
    let mut key = Vec::with_capacity(text.len() + 8);
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len() as u8]);
            key.extend(digits);
        } else {
            // A name sorts before the longer names that begin with it.
            key.extend(run.iter().map(|&byte| match byte {
                b'/' => 0,
                b'.' => 1,
                _ => byte,
            }));
        }
    }
    key
}

pub fn is_skipped_folder(name: &OsStr) -> bool {
    is_hidden(name) || name == "target" || name == "node_modules" || name == "__MACOSX"
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".")
}

#[derive(Default)]
struct Listings(BTreeMap<PathBuf, Listing>);

impl Listings {
    fn walk(&mut self, root: &Path) -> Result<()> {
        let is_searched = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !is_skipped_folder(entry.file_name())
        };
        let mut paths = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_searched) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => paths.push(entry.into_path()),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => match error.path() {
                    Some(path)
                        if path != root && path.file_name().is_some_and(is_skipped_folder) => {}
                    // A broken link, or a file that has just gone, fails as a case if it is one.
                    Some(path) if !path.is_dir() => paths.push(path.to_owned()),
                    path => fail!(
                        "cannot search {}: {}",
                        path.unwrap_or(root).display(),
                        error.io_error().map(crate::error::cause).unwrap_or_default()
                    ),
                },
            }
        }
        for siblings in paths.chunk_by(|a, b| split(a).0 == split(b).0) {
            let folder = Path::new(split(&siblings[0]).0);
            let names = siblings.iter().map(|path| split(path).1).filter(|name| !is_hidden(name));
            self.listing(folder.strip_prefix(".").unwrap_or(folder))
                .files
                .extend(names.map(|name| (name.to_owned(), Interest::Within)));
        }
        let searched = self.0.keys().filter(|folder| folder.starts_with(root)).cloned();
        Vec::from_iter(searched).iter().for_each(|folder| self.add_neighbours(folder));
        Ok(())
    }

    fn add_file(&mut self, path: &Path, interest: Interest) {
        let (folder, name) = split(path);
        self.add_unwanted(Path::new(folder));
        self.add_neighbours(Path::new(folder));
        self.listing(Path::new(folder)).files.insert(name.to_owned(), interest);
    }

    /// The other half of a case in `in` or `out` is in a folder beside it.
    fn add_neighbours(&mut self, folder: &Path) {
        for neighbour in Half::of(folder).map(|half| half.all()).unwrap_or_default() {
            self.add_unwanted(&neighbour);
        }
    }

    fn add_unwanted(&mut self, folder: &Path) {
        if !self.0.contains_key(folder) {
            let entries =
                std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            let names = entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()))
                .map(|entry| entry.file_name());
            self.listing(folder)
                .files
                .extend(names.filter(|name| !is_hidden(name)).map(|name| (name, Interest::Nearby)));
        }
    }

    fn listing(&mut self, folder: &Path) -> &mut Listing {
        self.0
            .entry(folder.to_owned())
            .or_insert_with(|| Listing { folder: folder.to_owned(), files: HashMap::new() })
    }
}

/// Folder and name of a tidy, relative path, without the cost of parsing it.
fn split(path: &Path) -> (&OsStr, &OsStr) {
    let bytes = path.as_os_str().as_bytes();
    let (folder, name) = memchr::memrchr(b'/', bytes)
        .map_or((&[][..], bytes), |at| (&bytes[..at], &bytes[at + 1..]));
    (OsStr::from_bytes(folder), OsStr::from_bytes(name))
}
