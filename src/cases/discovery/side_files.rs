//! The files beside an input, such as `X.args` and `X.err`, that only some runs use.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::listing::Listings;
use crate::model::Case;
use crate::support::paths::{self, Shown};

/// Each extension, with what would put such a file to use.
const KINDS: [(&str, &str); 4] = [
    ("rc", "--expected-exit '*.rc' would judge the exit code by it"),
    ("args", "{case.args} in the command would pass it on"),
    ("err", "--expected-stderr '*.err' would judge stderr by it"),
    ("stderr", "--expected-stderr '*.stderr' would judge stderr by it"),
];

#[derive(Default)]
pub struct SideFiles {
    /// Those that nothing has used yet.
    unused: HashSet<PathBuf>,
    /// The paths of the other files, without their extensions.
    stems: HashSet<PathBuf>,
}

impl SideFiles {
    pub fn among(listings: &Listings) -> Self {
        let is_one = |path: &PathBuf| KINDS.iter().any(|(kind, _)| paths::extension(path) == *kind);
        let unused: HashSet<PathBuf> = listings.paths().filter(is_one).collect();
        if unused.is_empty() {
            return Self::default();
        }
        let others = listings.paths().filter(|path| !is_one(path));
        Self { unused, stems: others.map(|path| path.with_extension("")).collect() }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.unused.contains(path)
    }

    /// Whether this is one of them, and lies beside a file of its stem.
    pub fn has_owner(&self, path: &Path) -> bool {
        self.contains(path) && self.stems.contains(&path.with_extension(""))
    }

    pub fn arguments_of(&self, case: &Case) -> Option<PathBuf> {
        self.unused.get(&case.input.with_extension("args")).cloned()
    }

    pub fn mark_used(&mut self, path: &Path) {
        self.unused.remove(path);
    }

    /// One note for each kind of file that lies unused beside any of these cases.
    pub fn notes<'a>(&self, cases: impl Iterator<Item = &'a Case> + Clone) -> Vec<String> {
        let note = |&(kind, advice): &(&str, &str)| {
            let mut unused = cases.clone().filter_map(|case| self.unused_beside(case, kind));
            let first = unused.next()?;
            let others = match unused.count() {
                0 => String::new(),
                count => format!(" (and {count} more like it)"),
            };
            Some(format!("nothing uses {}{others}; {advice}", first.shown()))
        };
        if self.unused.is_empty() { Vec::new() } else { KINDS.iter().filter_map(note).collect() }
    }

    fn unused_beside(&self, case: &Case, kind: &str) -> Option<PathBuf> {
        let is_used = |path: &Path| {
            path == case.input || case.expectation.files().any(|file| file.path() == path)
        };
        let names = [case.input.with_extension(kind), case.input.with_added_extension(kind)];
        names.into_iter().find(|path| self.contains(path) && !is_used(path))
    }
}
