//! What a build's inputs were like when it was made, to tell whether it is still good.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lookups::{Lookups, SearchPlaces};
use crate::engine::command::dependencies::Dependencies;
use crate::os::files::Stamp;
use crate::support::cancel::Cancel;
use crate::support::digest::digest;

/// A larger input is known by its stamp alone.
const LARGEST_READ: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Fingerprint {
    files: BTreeMap<PathBuf, FileState>,
    lookups: Lookups,
    /// A digest of the paths that the build would find if it looked again.
    findable: String,
    /// The value of each of the variables among the lookups.
    variables: Vec<Option<String>>,
}

#[derive(Serialize, Deserialize)]
struct FileState {
    stamp: Stamp,
    /// So that a file which was saved unchanged, or checked out again, costs no rebuild.
    digest: Option<String>,
}

impl Fingerprint {
    /// `None` if the build cannot be trusted later: an input was touched since `began`, has gone,
    /// or may have been missed.
    pub fn take(
        dependencies: &Dependencies,
        places: &SearchPlaces,
        lookups: Lookups,
        began: &Stamp,
        cancel: &Cancel,
    ) -> Option<Self> {
        let listed = Some(dependencies.list(cancel)).filter(|listed| listed.is_complete)?;
        let mut files = BTreeMap::new();
        for path in listed.files {
            // The stamp is read second, so that an edit while the file is read shows in it.
            let digest = digest_of(&path);
            let stamp = Stamp::of(&path).filter(|stamp| stamp.is_older_than(began))?;
            files.insert(path, FileState { stamp, digest });
        }
        let findable = lookups.findable(&dependencies.known, places);
        let is_new =
            |path: &PathBuf| Stamp::of(path).is_some_and(|stamp| !stamp.is_older_than(began));
        if findable.iter().any(is_new) {
            return None;
        }
        Some(Self {
            files,
            findable: digest_of_paths(&findable),
            variables: lookups.values(),
            lookups,
        })
    }

    pub fn still_holds(
        &self,
        dependencies: &Dependencies,
        places: &SearchPlaces,
        cancel: &Cancel,
    ) -> bool {
        let listed = dependencies.list(cancel);
        let is_unchanged = |(path, state): (&PathBuf, &FileState)| {
            Stamp::of(path).as_ref() == Some(&state.stamp)
                || state.digest.is_some() && digest_of(path) == state.digest
        };
        listed.is_complete
            && listed.files.iter().eq(self.files.keys())
            && self.files.iter().all(is_unchanged)
            && self.variables == self.lookups.values()
            && self.findable == digest_of_paths(&self.lookups.findable(&dependencies.known, places))
    }
}

fn digest_of(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.len() <= LARGEST_READ)?;
    std::fs::read(path).ok().map(|bytes| digest([bytes]))
}

fn digest_of_paths(paths: &BTreeSet<PathBuf>) -> String {
    digest(paths.iter().map(|path| path.as_os_str().as_encoded_bytes()))
}
