//! Finding the config that governs a folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::file::{CONFIG_NAMES, SHARED_NAME};
use super::text::ConfigText;
use crate::os;
use crate::support::error::{Result, fail};
use crate::support::paths::{Shown, folder_of, real_path};
use crate::support::project::Project;
use crate::support::seams::Seams;

/// It remembers each folder that it has looked in, since the folders of a suite share most of their way up.
pub struct ConfigSearch<'a> {
    project: &'a Project,
    seams: Seams,
    home: Option<PathBuf>,
    known: HashMap<PathBuf, Nearest>,
}

/// Both paths are absolute.
#[derive(Clone, Default)]
pub struct Nearest {
    pub file: Option<PathBuf>,
    /// A nearer one that another user owns. A config can run any command, so that one is not taken.
    pub of_another_owner: Option<PathBuf>,
}

impl<'a> ConfigSearch<'a> {
    pub fn new(project: &'a Project, seams: Seams) -> Self {
        let home = std::env::home_dir().map(|home| real_path(&home));
        Self { project, seams, home, known: HashMap::new() }
    }

    /// What there is in this absolute folder or above it, up to the root of a repository or the home folder.
    pub fn from(&mut self, folder: &Path) -> Nearest {
        if let Some(known) = self.known.get(folder) {
            return known.clone();
        }
        let nearest = match self.config_in(folder) {
            // Whoever runs caserun in a folder has chosen that folder's config.
            Some(file) if folder == self.project.root() || os::files::is_own(&file) => {
                Nearest { file: Some(file), of_another_owner: None }
            }
            of_another_owner => {
                let is_top = folder.join(".git").exists() || self.home.as_deref() == Some(folder);
                let parent = folder.parent().filter(|_| !is_top);
                let above = parent.map(|parent| self.from(parent)).unwrap_or_default();
                Nearest { of_another_owner: of_another_owner.or(above.of_another_owner), ..above }
            }
        };
        self.known.insert(folder.into(), nearest.clone());
        nearest
    }

    /// The same for a folder of cases, which may have been reached through a link.
    pub fn for_cases_in(&mut self, folder: &Path) -> Nearest {
        let has_no_way_back = !folder.iter().any(|name| name == "..");
        let by_name = if has_no_way_back { self.from(folder) } else { Nearest::default() };
        if by_name.file.is_some() { by_name } else { self.from(&real_path(folder)) }
    }

    /// The one config of the cases at these paths, if they have any.
    pub fn of_cases(&mut self, paths: &[PathBuf]) -> Result<Option<PathBuf>> {
        let project = self.project;
        let folder_at = |path: PathBuf| if path.is_dir() { path } else { folder_of(&path).into() };
        let folders =
            BTreeSet::from_iter(paths.iter().map(|path| folder_at(project.absolute(path))));
        let mut files = folders.iter().filter_map(|folder| self.for_cases_in(folder).file);
        let Some(first) = files.next() else { return Ok(None) };
        if let Some(other) = files.find(|other| real_path(other) != real_path(&first)) {
            fail!(
                "some of these cases are under {} and some under {}; run them apart, or choose one with --config",
                project.relative(first).shown(),
                project.relative(other).shown()
            );
        }
        Ok(Some(first))
    }

    fn config_in(&self, folder: &Path) -> Option<PathBuf> {
        // A link to nothing counts, so that it is an error and not a run with no config.
        let mut files = CONFIG_NAMES.iter().map(|name| folder.join(name));
        let file = files.find(|file| file.symlink_metadata().is_ok())?;
        let is_another_tools = || {
            let text = ConfigText::read(&file, self.project);
            text.map_or(folder != self.project.root(), |text| text.is_another_tools(self.seams))
        };
        (!file.ends_with(SHARED_NAME) || !is_another_tools()).then_some(file)
    }
}
