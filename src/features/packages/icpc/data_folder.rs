//! A folder under `data`, as it has been read.

use std::path::PathBuf;

use super::group_file::GroupFile;
use crate::features::packages::case_set::{CaseSet, Members};
use crate::features::packages::package_case::PackageCase;
use crate::support::paths::natural_key;
use crate::support::text::{Printable, path_text};

#[derive(Clone, Default)]
pub struct Folder {
    /// From `data`, which itself has the empty name.
    pub name: PathBuf,
    /// Where its own settings are, or would be.
    pub file: PathBuf,
    pub settings: GroupFile,
    pub cases: Vec<PackageCase>,
    /// How many more cases of its own there are signs of, at least.
    pub absent_cases: usize,
    pub children: Vec<Folder>,
}

impl Folder {
    pub fn group_name(&self) -> Printable {
        Printable::of(if self.is_top() { "data".into() } else { path_text(&self.name) })
    }

    pub fn is_top(&self) -> bool {
        self.name.as_os_str().is_empty()
    }

    pub fn is_secret(&self) -> bool {
        self.name.as_os_str() == "secret"
    }

    /// Its own, and those in the folders under it.
    pub fn all_cases(&mut self) -> Vec<&mut PackageCase> {
        self.cases.iter_mut().chain(self.children.iter_mut().flat_map(Self::all_cases)).collect()
    }

    /// The folders in it that have cases, or else itself. `group2` comes before `group10`.
    pub fn groups(&mut self) -> Vec<CaseSet> {
        let mut groups = Vec::from_iter(self.children.iter_mut().filter_map(Self::as_set));
        groups.sort_by_cached_key(|group| natural_key(group.name.as_ref()));
        if groups.is_empty() { Vec::from_iter(self.as_set()) } else { groups }
    }

    fn as_set(&mut self) -> Option<CaseSet> {
        let inputs = Vec::from_iter(
            self.all_cases().into_iter().map(|declared| declared.case.input.clone()),
        );
        let has_cases = inputs.len() + self.all_absent_cases() > 0;
        let name = self.group_name().to_string();
        has_cases.then(|| CaseSet { name, members: Members::Inputs(inputs.into()) })
    }

    pub fn all_absent_cases(&self) -> usize {
        self.absent_cases + self.children.iter().map(Self::all_absent_cases).sum::<usize>()
    }
}
