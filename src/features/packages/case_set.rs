//! Some of a package's cases or groups, as something that is said of a solution names them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::support::globs::{PathPattern, PatternList};

#[derive(Clone)]
pub struct CaseSet {
    /// A group's name, or a pattern as it was written.
    pub name: String,
    pub members: Members,
}

/// Its paths start from the project's root.
#[derive(Clone)]
pub enum Members {
    /// The pattern starts from the folder, and has no extension.
    Matching {
        glob: PathPattern,
        folder: PathBuf,
    },
    Inputs(Arc<[PathBuf]>),
}

/// Finds which of some sets hold a case or name a group, without trying every one. Their patterns all
/// start from one folder.
#[derive(Default)]
pub struct CaseSets {
    by_input: HashMap<PathBuf, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    folder: PathBuf,
    globs: PatternList,
    /// For each of the globs, the place of its set.
    owners: Vec<usize>,
    /// For each of the globs, whether it has a wildcard or a choice.
    are_wild: Vec<bool>,
}

impl CaseSets {
    /// Each set comes with the place by which it is to be known.
    pub fn new<'a>(sets: impl IntoIterator<Item = (usize, &'a CaseSet)>) -> Self {
        let mut found = Self::default();
        let mut globs = Vec::new();
        for (place, CaseSet { name, members }) in sets {
            found.by_name.entry(name.trim_end_matches('/').into()).or_default().push(place);
            match members {
                Members::Matching { glob, folder } => {
                    globs.push(glob.clone());
                    found.owners.push(place);
                    found.are_wild.push(name.contains(['*', '{']));
                    found.folder.clone_from(folder);
                }
                Members::Inputs(inputs) => {
                    for input in inputs.iter() {
                        found.by_input.entry(input.clone()).or_default().push(place);
                    }
                }
            }
        }
        Self { globs: PatternList::new(globs), ..found }
    }

    /// The places of those that hold the case with this input.
    pub fn covering(&self, input: &Path) -> Vec<usize> {
        let name = input.strip_prefix(&self.folder).unwrap_or(input).with_extension("");
        let matching = self.globs.matching(&name).map(|glob| self.owners[glob]);
        matching.chain(self.by_input.get(input).into_iter().flatten().copied()).collect()
    }

    /// A plain name stands for the cases under it, but not for the groups under it.
    pub fn naming(&self, group: &str) -> Vec<usize> {
        let wild = self.globs.matching(group.as_ref()).filter(|&glob| self.are_wild[glob]);
        let plain = self.by_name.get(group).into_iter().flatten().copied();
        wild.map(|glob| self.owners[glob]).chain(plain).collect()
    }
}
