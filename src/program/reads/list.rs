//! The list of what was read.

use std::path::{Path, PathBuf};

use super::variables::Variables;
use crate::os::files::{Stamp, is_installed};
use crate::os::{Access, Gap, Way};

#[derive(Clone, Default)]
pub struct Reads {
    /// Files by content, folders listed and paths found absent, each as it was when it was read.
    pub accesses: Vec<Access>,
    pub variables: Variables,
    /// Why the list is not complete, with the name of the program that is the cause.
    pub gap: Option<(String, Gap)>,
}

impl Reads {
    /// From a list that the program `name` gave after its work, which started at `began`.
    pub fn reported(
        paths: impl IntoIterator<Item = (PathBuf, Way)>,
        name: &str,
        began: &Stamp,
    ) -> Self {
        let mut reads = Self::default();
        for (path, way) in paths {
            let access = Access::now(path, way);
            let is_gone = way == Way::Read && !access.path.exists();
            if is_gone || access.stamp().is_some_and(|stamp| !stamp.is_older_than(began)) {
                reads.leave_gap(name, Gap::Changed(access.path.clone()));
            }
            reads.accesses.push(access);
        }
        reads
    }

    pub fn add(&mut self, other: Self) {
        self.accesses.extend(other.accesses);
        self.variables.add(other.variables);
        self.gap = self.gap.take().or(other.gap);
    }

    pub fn leave_gap(&mut self, name: &str, gap: Gap) {
        self.gap.get_or_insert_with(|| (name.into(), gap));
    }

    /// The files that were opened, apart from the system's. The user's own are at `root`.
    pub fn users_files(&self, root: &Path) -> impl Iterator<Item = &Path> {
        let opened = self
            .accesses
            .iter()
            .filter(|access| access.way == Way::Read && access.stamp().is_some());
        opened.map(|access| &*access.path).filter(move |path| !is_installed(path, root))
    }

    /// The gap, as a clause.
    pub fn why_incomplete(&self) -> Option<String> {
        self.gap.as_ref().map(|(name, gap)| format!("{name} {gap}"))
    }
}
