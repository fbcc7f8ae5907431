//! Built programs, kept from one run to the next.
//!
//! A key has a lock file, a record of its latest build, and a folder for each build. A rebuild
//! gets a new folder, since another run may still be using the old one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::os;
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::{Context, Result};
use crate::support::files;
use crate::support::paths::{Shown, with_slashes};
use crate::support::project::Project;
use crate::support::search::files_under;

const UNUSED_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
const SUPERSEDED_LIFETIME: Duration = Duration::from_secs(24 * 3600);

static IS_SWEPT: AtomicBool = AtomicBool::new(false);

/// One key's place in the cache, locked against other runs for as long as this lives.
pub struct CacheEntry {
    root: PathBuf,
    key: String,
    /// Stands in for the cache in a read-only checkout.
    pub temporary: Option<Arc<TempDir>>,
    cancel: Cancel,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Record<Note> {
    folder_name: PathBuf,
    /// A digest of the folder's files.
    contents: String,
    note: Note,
}

impl CacheEntry {
    pub fn open(key: &str, project: &Project, cancel: &Cancel) -> Result<Self> {
        let usual = project.writable_state_path("build");
        let writable =
            usual.and_then(|root| files::check_writable(&root.join("probe")).map(|()| root));
        let (root, temporary) = match writable {
            Ok(root) => (root, None),
            Err(_) => {
                let folder = os::files::scratch_folder()?;
                (folder.path().to_owned(), Some(Arc::new(folder)))
            }
        };
        let _lock = files::lock(&root.join(format!("{key}.lock")), cancel)?;
        Ok(Self { root, key: key.into(), temporary, cancel: cancel.clone(), _lock })
    }

    /// The latest build's folder and the note that was kept with it, unless it has been damaged.
    pub fn kept<Note: DeserializeOwned>(&self) -> Option<(PathBuf, Note)> {
        let record: Record<Note> = serde_json::from_slice(&fs::read(self.record()).ok()?).ok()?;
        let folder = with_slashes(self.root.join(record.folder_name));
        (contents_of(&folder, &self.cancel).ok()? == record.contents)
            .then_some((folder, record.note))
    }

    /// The folder of something that depends on the key alone. `fill` makes it if need be.
    pub fn kept_or_made(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if let Some((folder, ())) = self.kept() {
            return Ok(folder);
        }
        let folder = self.new_folder()?;
        fill(&folder)?;
        self.keep(&folder, ()).map(|()| folder)
    }

    /// An empty folder to build in.
    pub fn new_folder(&self) -> Result<PathBuf> {
        // Going through the cache for each build of a class would cost the square of its size.
        if !IS_SWEPT.swap(true, Ordering::Relaxed) || self.record().exists() {
            self.remove_stale_entries();
        }
        let _ = fs::remove_file(self.record());
        let made =
            tempfile::Builder::new().prefix(&format!("{}.", self.key)).tempdir_in(&self.root);
        Ok(with_slashes(
            made.context(|| format!("cannot make a folder in {}", self.root.shown()))?.keep(),
        ))
    }

    /// A folder that outlasts each build, for a tool that keeps a cache of its own.
    pub fn lasting_folder(&self) -> PathBuf {
        self.root.join(&self.key)
    }

    pub fn keep(&self, folder: &Path, note: impl Serialize) -> Result<()> {
        let folder_name = folder.file_name().unwrap_or_default().into();
        let record = Record { folder_name, contents: contents_of(folder, &self.cancel)?, note };
        // JSON cannot hold a path that is not UTF-8, so such a build is made again each time.
        let Ok(json) = serde_json::to_vec(&record) else { return Ok(()) };
        os::files::replace(&self.record(), &|out| out.write_all(&json))
    }

    fn record(&self) -> PathBuf {
        self.root.join(format!("{}.json", self.key))
    }

    /// Taking a lock rewrites its file, so that file's age is the time since its key was last used.
    fn remove_stale_entries(&self) {
        let is_older = |path: &Path, lifetime| {
            let changed = path.metadata().and_then(|found| found.modified());
            changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > lifetime))
        };
        let is_stale = |path: &PathBuf| {
            let is_superseded = path.file_stem().is_some_and(|key| *key == *self.key)
                && path.is_dir()
                && is_older(path, SUPERSEDED_LIFETIME);
            is_superseded || is_older(&path.with_extension("lock"), UNUSED_LIFETIME)
        };
        let entries = files::entries_of(&self.root);
        let stale: Vec<_> = entries.map(|entry| entry.path()).filter(is_stale).collect();
        for path in stale {
            let _ = os::files::remove_tree(&path);
        }
    }
}

fn contents_of(folder: &Path, cancel: &Cancel) -> Result<String> {
    let mut parts = Vec::new();
    for file in files_under(folder, cancel)? {
        let name = file.strip_prefix(folder).unwrap_or(&file);
        parts.push(name.as_os_str().as_encoded_bytes().to_vec());
        parts.push(vec![u8::from(os::files::is_executable(&file))]);
        parts.push(fs::read(&file).context(|| format!("cannot read {}", file.shown()))?);
    }
    Ok(digest(parts))
}
