//! What a build's inputs were like when it was made, to tell whether it is still good.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::command::dependencies::Dependencies;
use crate::os::files::Stamp;
use crate::support::digest::digest;
use crate::support::{files, paths};

/// A larger input is known by its stamp alone.
const LARGEST_READ: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Fingerprint {
    files: BTreeMap<PathBuf, FileState>,
    /// A digest of the names that could be found in place of an input.
    rivals: String,
    variables: BTreeMap<String, Option<String>>,
}

#[derive(Serialize, Deserialize)]
struct FileState {
    stamp: Stamp,
    /// So that a file which was saved unchanged, or checked out again, costs no rebuild.
    digest: Option<String>,
}

/// The places where a build looks for files by name.
pub struct SearchPlaces<'a> {
    pub source: &'a Path,
    pub folders: Vec<PathBuf>,
}

impl Fingerprint {
    /// `None` if the build cannot be trusted later: an input was touched since `began`, has gone,
    /// or may have been missed.
    pub fn take(
        dependencies: &Dependencies,
        places: &SearchPlaces,
        variables: &[String],
        began: &Stamp,
    ) -> Option<Self> {
        let listed = Some(dependencies.list()).filter(|listed| listed.is_complete)?;
        let mut files = BTreeMap::new();
        for path in listed.files {
            // The stamp is read second, so that an edit while the file is read shows in it.
            let digest = digest_of(&path);
            let stamp = Stamp::of(&path).filter(|stamp| stamp.is_older_than(began))?;
            files.insert(path, FileState { stamp, digest });
        }
        let variables = variables.iter().map(|name| (name.clone(), std::env::var(name).ok()));
        let rivals = rivals(&dependencies.known, places);
        Some(Self { files, rivals, variables: variables.collect() })
    }

    pub fn still_holds(&self, dependencies: &Dependencies, places: &SearchPlaces) -> bool {
        let listed = dependencies.list();
        let is_unchanged = |(path, state): (&PathBuf, &FileState)| {
            Stamp::of(path).as_ref() == Some(&state.stamp)
                || state.digest.is_some() && digest_of(path) == state.digest
        };
        listed.is_complete
            && listed.files.iter().eq(self.files.keys())
            && self.files.iter().all(is_unchanged)
            && self.variables.iter().all(|(name, value)| std::env::var(name).ok() == *value)
            && self.rivals == rivals(&dependencies.known, places)
    }
}

fn digest_of(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.len() <= LARGEST_READ)?;
    std::fs::read(path).ok().map(|bytes| digest([bytes]))
}

/// A toolchain says what it found, but not where it looked in vain. A new file there may hide one
/// that was used, join a Go package, or answer `__has_include`. Such a file has the name or the
/// extension of something that was read.
fn rivals(inputs: &BTreeSet<PathBuf>, places: &SearchPlaces) -> String {
    let imported = || inputs.iter().filter(|input| *input != places.source);
    let names: HashSet<&OsStr> = imported().flat_map(|input| input.iter()).collect();
    let extensions: HashSet<&OsStr> = imported().filter_map(|input| input.extension()).collect();
    let mut folders: BTreeSet<&Path> = places.folders.iter().map(PathBuf::as_path).collect();
    let local =
        inputs.iter().filter(|input| places.folders.iter().any(|folder| input.starts_with(folder)));
    folders.extend(local.map(|input| paths::folder_of(input)));
    let mut found = BTreeSet::new();
    for folder in folders {
        for entry in files::entries_of(folder) {
            let path = entry.path();
            let is_alike = path.extension().is_some_and(|extension| extensions.contains(extension));
            if is_alike || names.contains(&*entry.file_name()) {
                found.insert(path);
            }
        }
    }
    digest(found.iter().map(|path| path.as_os_str().as_encoded_bytes()))
}
