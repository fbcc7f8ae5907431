//! Layouts that keep inputs under one folder, such as `in`, and answers under another beside it.

use std::path::{Path, PathBuf};

use crate::cases::layout::{FileRole, answer_word, folder_role};
use crate::support::{files, paths};

/// A folder that is `in` or `out`, or is at some depth inside one.
pub struct SplitFolder<'a> {
    pub role: FileRole,
    /// Among folders of answers, the lowest wins.
    pub rank: usize,
    /// The project's root, which the other paths start from.
    root: &'a Path,
    /// The folder that has the name, and the way down from it.
    top: &'a Path,
    below: &'a Path,
}

impl<'a> SplitFolder<'a> {
    pub fn of(root: &'a Path, folder: &'a Path) -> Option<Self> {
        let half = |top: &'a Path| {
            let (role, rank) = role_of(top)?;
            Some(Self { role, rank, root, top, below: folder.strip_prefix(top).ok()? })
        };
        // Further up, the name alone is too weak a sign.
        let has_other_half = |half: &Self| {
            half.siblings().any(|top| role_of(&top).is_some_and(|(role, _)| role != half.role))
        };
        folder.ancestors().filter_map(half).find(|half| half.top == folder || has_other_half(half))
    }

    /// Equal for the halves that belong together.
    pub fn place(&self) -> (&'a Path, &'a Path) {
        (paths::folder_of(self.top), self.below)
    }

    /// The halves that exist at this place, this one included.
    pub fn all(&self) -> Vec<PathBuf> {
        let tops = self.siblings().filter(|top| role_of(top).is_some());
        tops.map(|top| self.inside(top)).filter(|folder| self.root.join(folder).is_dir()).collect()
    }

    /// The folders beside this half whose names give them no role.
    pub fn unrelated_siblings(&self) -> Vec<PathBuf> {
        self.siblings().filter(|top| role_of(top).is_none()).map(|top| self.inside(top)).collect()
    }

    /// Where this half's answers are, or would be.
    pub fn answer_folder(&self) -> PathBuf {
        let is_for_answers =
            |top: &PathBuf| role_of(top).is_some_and(|(role, _)| role == FileRole::Answer);
        let existing = self.siblings().filter(is_for_answers).min();
        let word = answer_word(self.top.file_name().unwrap_or_default().as_encoded_bytes());
        self.inside(existing.unwrap_or_else(|| self.top.with_file_name(word)))
    }

    fn inside(&self, mut top: PathBuf) -> PathBuf {
        top.extend(self.below);
        top
    }

    /// The folders beside the top, and the top itself.
    fn siblings(&self) -> impl Iterator<Item = PathBuf> {
        let entries = files::entries_of(&self.root.join(paths::folder_of(self.top)));
        let not_files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
        not_files
            .map(|entry| self.top.with_file_name(entry.file_name()))
            .filter(|top| self.root.join(top).is_dir())
    }
}

fn role_of(folder: &Path) -> Option<(FileRole, usize)> {
    folder_role(folder.file_name()?.as_encoded_bytes())
}
