//! Building a program from a copy of its files, so that the originals are never written to.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cache_entry::CacheEntry;
use crate::config::{Constants, with_constants};
use crate::os;
use crate::program::built::Built;
use crate::program::command::dependencies::Dependencies;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::search::{files_under, is_hidden};
use crate::support::text::Printable;
use crate::support::units::ByteSize;
use crate::support::{digest::digest, files, paths};

/// What a program's files may come to once its constants are filled in.
const LARGEST: ByteSize = ByteSize::mib(256);

/// The files of a copy that has not been written yet, by their paths within it.
#[derive(Default)]
pub struct Draft {
    pub files: BTreeMap<PathBuf, DraftFile>,
    /// Whether a constant has been filled in anywhere.
    pub has_constants: bool,
    bytes: u64,
}

#[derive(Clone)]
pub struct DraftFile {
    pub original: PathBuf,
    pub text: Vec<u8>,
}

pub struct SourceCopy {
    pub folder: PathBuf,
    /// By the paths within the folder.
    originals: BTreeMap<PathBuf, PathBuf>,
    /// Keeps the copy in being, if it is not in the cache.
    temporary_folder: Option<Arc<TempDir>>,
}

impl Draft {
    /// Adds a file, or what a folder holds, in place of any files of the same names.
    pub fn lay(&mut self, path: &Path, constants: &Constants, cancel: &Cancel) -> Result<()> {
        let top = if path.is_dir() { path } else { paths::folder_of(path) };
        for original in files_under(path, cancel)? {
            let name = paths::path_between(top, &original);
            // A hidden folder may be the cache that the copy itself goes to.
            if name.parent().is_some_and(|folders| folders.iter().any(is_hidden)) {
                continue;
            }
            let cannot_read = || format!("cannot read {}", original.shown());
            let room = LARGEST.0 - self.bytes;
            let fits = original.metadata().context(cannot_read)?.len() <= room;
            let raw = fits.then(|| fs::read(&original)).transpose().context(cannot_read)?;
            let Some(text) = raw.as_ref().and_then(|raw| with_constants(raw, constants, room))
            else {
                fail!("{} is larger than {LARGEST} with its constants filled in", path.shown());
            };
            self.has_constants |= raw.as_ref() != Some(&text);
            self.bytes += text.len() as u64;
            self.files.insert(name, DraftFile { original, text });
        }
        Ok(())
    }

    /// The copy keeps its path from run to run, so that its build is kept too.
    pub fn keep(self, project: &Project, cancel: &Cancel) -> Result<SourceCopy> {
        let files = self.files.iter();
        let parts =
            files.flat_map(|(name, file)| [name.as_os_str().as_encoded_bytes(), &file.text]);
        let entry = CacheEntry::open(&digest(parts), project, cancel)?;
        let folder = entry.kept_or_made(|folder| self.write(folder))?;
        Ok(self.written_to(folder, entry.temporary))
    }

    /// For a program whose own script builds it in place every time. That must not rewrite a
    /// program that another run is using.
    pub fn in_scratch(self) -> Result<SourceCopy> {
        let folder = os::files::scratch_folder()?;
        self.write(folder.path())?;
        Ok(self.written_to(folder.path().into(), Some(Arc::new(folder))))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        for (name, DraftFile { original, text }) in &self.files {
            let copy = folder.join(name);
            files::create(&copy, &|out| out.write_all(text))?;
            original
                .metadata()
                .and_then(|found| fs::set_permissions(&copy, found.permissions()))
                .context(|| format!("cannot write {}", copy.shown()))?;
        }
        Ok(())
    }

    fn written_to(self, folder: PathBuf, temporary_folder: Option<Arc<TempDir>>) -> SourceCopy {
        let originals = self.files.into_iter().map(|(name, file)| (name, file.original)).collect();
        SourceCopy { folder, originals, temporary_folder }
    }
}

impl SourceCopy {
    /// Makes what was built from the copy speak of the originals.
    pub fn hand_over(self, built: &mut Built, dependencies: &mut Dependencies, project: &Project) {
        match built {
            Built::Executable(program) => {
                program.copy = Some(self.folder.clone());
                program.temporary_folders.extend(self.temporary_folder)
            }
            Built::Failed(log) => {
                *log = log.iter().map(|line| self.with_real_names(line, project)).collect()
            }
            Built::InProcess(_) | Built::Unusable(_) => {}
        }
        // An edit to an original makes a new copy, so the copy itself is not worth watching.
        dependencies.known.retain(|path| !path.starts_with(&self.folder));
        dependencies.of_build.accesses.retain(|access| !access.path.starts_with(&self.folder));
        dependencies.known.extend(self.originals.into_values());
        dependencies.surroundings.clear();
    }

    fn with_real_names(&self, line: &str, project: &Project) -> Printable {
        let mut line = line.to_owned();
        for (name, original) in &self.originals {
            let copy = paths::resolve(&self.folder, name);
            for spelling in [copy.clone(), project.relative(&copy)] {
                line = line.replace(
                    &*spelling.to_string_lossy(),
                    &project.relative(original).to_string_lossy(),
                );
            }
        }
        line.into()
    }
}
