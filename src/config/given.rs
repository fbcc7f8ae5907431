//! A feature's options, as the flags and the config give them.

use std::any::Any;
use std::path::{Path, PathBuf};

use super::options::from_root;
use super::options::program_ref::ProgramRef;
use super::settings::Settings;

/// A flag beats the config.
pub struct Given<'a, T> {
    /// Absent in a command that does not take these flags.
    pub typed: Option<&'a T>,
    pub configured: Option<&'a T>,
    settings: &'a Settings,
}

impl Settings {
    /// `T` is that of an [`OptionGroup`](super::OptionGroup).
    pub fn options<T: Any>(&self) -> Given<'_, T> {
        Given { typed: self.typed_options.get(), configured: self.extras.get(), settings: self }
    }
}

impl<T> Given<'_, T> {
    pub fn value<V>(&self, field: impl Fn(&T) -> Option<V>) -> Option<V> {
        self.with_folder(field).map(|(value, _)| value)
    }

    /// From the project's root.
    pub fn path(&self, field: impl Fn(&T) -> Option<PathBuf>) -> Option<PathBuf> {
        self.with_folder(field)
            .map(|(path, folder)| from_root(path, folder, &self.settings.project))
    }

    /// The same, as it was typed and as the config has it.
    pub fn both_paths(&self, field: impl Fn(&T) -> Option<PathBuf>) -> [Option<PathBuf>; 2] {
        [
            Self { configured: None, ..*self }.path(&field),
            Self { typed: None, ..*self }.path(&field),
        ]
    }

    pub fn program(&self, field: impl Fn(&T) -> Option<ProgramRef>) -> Option<ProgramRef> {
        self.with_folder(field).map(|(named, folder)| ProgramRef { folder: folder.into(), ..named })
    }

    /// With the folder that its paths start from.
    pub fn with_folder<V>(&self, field: impl Fn(&T) -> Option<V>) -> Option<(V, &Path)> {
        let Settings { project, catalog, .. } = self.settings;
        let typed = self.typed.and_then(&field).map(|value| (value, project.root()));
        typed.or_else(|| Some((field(self.configured?)?, &*catalog.folder)))
    }
}
