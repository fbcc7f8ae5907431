//! Noticing a config that lies above some of the cases, and was not read.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::config::{ConfigSearch, Settings};
use crate::model::{Case, Level, Location, Notice, NoticeKind};
use crate::support::paths::{folder_of, real_path};

pub struct UnreadConfigs<'a> {
    settings: &'a Settings,
    search: ConfigSearch<'a>,
}

impl<'a> UnreadConfigs<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, search: ConfigSearch::new(&settings.project, settings.seams) }
    }

    pub fn above(mut self, cases: &[Case]) -> BTreeSet<Notice> {
        let mut seen = HashSet::new();
        let folders = cases
            .iter()
            .flat_map(|case| case.paths().map(|file| (folder_of(file), case.bundle.is_none())));
        let project = &self.settings.project;
        let new = folders.filter(|(folder, _)| seen.insert(folder.as_os_str()));
        new.filter_map(|(folder, is_loose)| self.at(&project.absolute(folder), is_loose)).collect()
    }

    /// `folder` is absolute. `is_loose` says that its cases are in no bundle.
    pub fn at(&mut self, folder: &Path, is_loose: bool) -> Option<Notice> {
        let Settings { project, catalog, selection, .. } = self.settings;
        let nearest = selection.looks_for_configs.then(|| self.search.for_cases_in(folder))?;
        let notice = |file: &Path, cause| {
            Location::Judging(project.relative(file)).notice(NoticeKind::UNREAD_CONFIG, cause)
        };
        if let Some(file) = nearest.of_another_owner {
            let cause = "is not read, since another user owns it; --config reads it";
            return Some(notice(&file, cause).at_level(Level::Warning));
        }
        let is_in_use = |file: &PathBuf| {
            catalog.file.as_ref().is_some_and(|read| real_path(read) == real_path(file))
        };
        let file = nearest.file.filter(|file| !is_in_use(file))?;
        let cause = "is not read, though it lies above some of the cases; run caserun in its folder, or give --config";
        // With no rules from anywhere else, these cases are judged by none of those that they were given.
        let level = if catalog.file.is_none() && is_loose { Level::Fault } else { Level::Warning };
        Some(notice(&file, cause).at_level(level))
    }
}
