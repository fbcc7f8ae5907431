//! Layouts that keep inputs under one folder, such as `in`, and answers under another beside it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::layout::{Role, answer_word, role_of};
use crate::files;

/// A folder that is `in` or `out`, or is at some depth inside one.
pub struct Half<'a> {
    pub role: Role,
    top: &'a Path,
    below: &'a Path,
}

impl<'a> Half<'a> {
    pub fn of(folder: &'a Path) -> Option<Self> {
        let half = |top: &'a Path| {
            Some(Self {
                role: role_of(top.file_name()?.as_bytes())?,
                top,
                below: folder.strip_prefix(top).ok()?,
            })
        };
        // Further up, the name alone is too weak a sign.
        folder.ancestors().filter_map(half).find(|half| {
            half.top == folder
                || half.tops().any(|(role, _)| (role == Role::Input) != (half.role == Role::Input))
        })
    }

    /// Equal for the halves that belong together.
    pub fn place(&self) -> (&'a Path, &'a Path) {
        (files::folder_of(self.top), self.below)
    }

    /// The folders that exist at this place, this one included.
    pub fn all(&self) -> Vec<PathBuf> {
        self.tops().map(|(_, top)| self.inside(top)).filter(|folder| folder.is_dir()).collect()
    }

    /// Where this half's answers are, or would be.
    pub fn answer_folder(&self) -> PathBuf {
        let existing =
            self.tops().filter(|(role, _)| *role != Role::Input).map(|(_, top)| top).min();
        let word = answer_word(self.top.file_name().unwrap_or_default().as_bytes());
        self.inside(existing.unwrap_or_else(|| self.top.with_file_name(word)))
    }

    fn inside(&self, mut top: PathBuf) -> PathBuf {
        top.extend(self.below);
        top
    }

    fn tops(&self) -> impl Iterator<Item = (Role, PathBuf)> {
        let names = std::fs::read_dir(files::folder_of(self.top))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        names
            .filter_map(|name| Some((role_of(name.as_bytes())?, self.top.with_file_name(name))))
            .filter(|(_, top)| top.is_dir())
    }
}

pub fn folder_role(folder: &Path) -> Option<Role> {
    Half::of(folder).map(|half| half.role)
}
