//! Finding inputs that are equal.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::support::paths::canonical;
use crate::support::project::Project;
use crate::support::text::{Content, path_text};

/// A link to another case is meant, so it is no duplicate.
pub fn among<'a>(inputs: impl Iterator<Item = &'a Path>, project: &Project) -> Vec<Vec<String>> {
    let mut files = HashSet::new();
    let mut by_content: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for input in inputs {
        let path = project.absolute(input);
        let digest = Content::open(&path).and_then(|content| content.quick_digest()).ok();
        if let Some(digest) = digest.filter(|_| files.insert(canonical(&path).ok())) {
            by_content.entry(digest).or_default().push(path_text(input));
        }
    }
    let mut sets = Vec::from_iter(by_content.into_values().filter(|ids| ids.len() > 1));
    sets.sort();
    sets
}
