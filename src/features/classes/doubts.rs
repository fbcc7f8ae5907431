//! Entries of a download that may not be one student's own work.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::entry::Entry;
use crate::config::{Catalog, is_header};
use crate::support::archive::{can_unpack, without_ending};
use crate::support::paths::real_path;

/// Canvas's ids of students are longer than this, where its numbers of uploads are this long.
const LONGEST_TASK_NUMBER: usize = 2;
const SMALLEST_STUDENT_NUMBER: u64 = 10_000;

/// What is known of all the entries of one download.
pub struct Doubts<'a> {
    catalog: &'a Catalog,
    real_folder: std::path::PathBuf,
    /// The names of the programs that follow no service's spelling, by their stems in lower case.
    namesakes: HashMap<String, BTreeSet<String>>,
}

impl<'a> Doubts<'a> {
    /// `folder` is the one that holds the entries.
    pub fn among(entries: &[Entry], folder: &Path, catalog: &'a Catalog) -> Self {
        let mut doubts =
            Self { catalog, real_folder: real_path(folder), namesakes: HashMap::new() };
        for entry in entries {
            if let Some(stem) = doubts.stem_of(entry) {
                doubts.namesakes.entry(stem).or_default().insert(entry.spelling.name.clone());
            }
        }
        doubts
    }

    /// Why the entries that seem to be one student's cannot be graded as that, if they cannot.
    pub fn about(&self, entries: &[Entry]) -> Option<String> {
        let advice = "give each student a folder of their own";
        let name_of =
            |entry: &Entry| entry.path.file_name().unwrap_or_default().display().to_string();
        if let Some(link) = entries.iter().find(|entry| self.leads_to_another(&entry.path)) {
            return Some(format!("{} is a link into another student's entry", name_of(link)));
        }
        let namesakes = self.stem_of(&entries[0]).map(|stem| &self.namesakes[&stem]);
        let names = match namesakes.filter(|names| names.len() > 1) {
            Some(names) => Vec::from_iter(names.iter().take(2).cloned()),
            None if may_be_numbered_by_student(entries) => {
                entries.iter().take(2).map(name_of).collect()
            }
            None => return None,
        };
        Some(format!("{} may be from one student or from two; {advice}", names.join(" and ")))
    }

    fn stem_of(&self, Entry { path, spelling }: &Entry) -> Option<String> {
        let is_code =
            can_unpack(path) || is_header(path) || self.catalog.language_of(path).is_some();
        let shorter = without_ending(path);
        let stem =
            if path.is_dir() { path.file_name() } else { shorter.file_name().filter(|_| is_code) };
        let is_plain = path.file_name().is_some_and(|name| *name == *spelling.name);
        Some(stem.filter(|_| is_plain)?.to_string_lossy().to_lowercase())
    }

    fn leads_to_another(&self, path: &Path) -> bool {
        let target = real_path(path);
        let inside = target.strip_prefix(&self.real_folder).ok().filter(|_| path.is_symlink());
        // A hidden folder is no student's, so staff may keep the entries' targets there.
        inside.is_some_and(|inside| !inside.to_string_lossy().starts_with('.'))
    }
}

/// `lab_3_20261234_main.py` has the shape of Canvas's names, with the student where the upload's number
/// would be. Canvas never gives one student the same name of a file twice.
fn may_be_numbered_by_student(entries: &[Entry]) -> bool {
    let spellings =
        || entries.iter().map(|entry| &entry.spelling).filter(|spelling| spelling.upload.is_some());
    let uploads: BTreeSet<u64> = spellings().filter_map(|spelling| spelling.upload).collect();
    let files: HashSet<&str> = spellings().map(|spelling| &*spelling.file).collect();
    let has_a_short_id =
        entries[0].spelling.id.as_ref().is_some_and(|id| id.len() <= LONGEST_TASK_NUMBER);
    let has_long_numbers =
        uploads.len() > 1 && uploads.iter().all(|&number| number >= SMALLEST_STUDENT_NUMBER);
    files.len() < spellings().count() || has_a_short_id && has_long_numbers
}
