//! Built programs, kept by a digest of all that went into them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::cancel::Cancel;
use crate::error::{Context, Result};
use crate::files;

const UNUSED_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// One build's folder, locked against other runs for as long as this lives.
pub struct Slot {
    pub folder: PathBuf,
    /// Stands in for the cache in a read-only checkout.
    pub temporary: Option<Arc<TempDir>>,
    _lock: File,
}

impl Slot {
    pub fn open(key: &str, cancel: &Cancel) -> Result<Self> {
        let usual = files::state_path("build").map(|root| files::absolute(&root));
        let (root, temporary) = match usual
            .and_then(|root| files::check_writable(&root.join("probe")).map(|()| root))
        {
            Ok(root) => (root, None),
            Err(_) => files::scratch_folder()
                .map(|folder| (folder.path().to_owned(), Some(Arc::new(folder))))?,
        };
        let folder = root.join(key);
        Ok(Self {
            _lock: files::lock(&folder.with_extension("lock"), Some(cancel))?,
            folder,
            temporary,
        })
    }

    /// Whether a build finished here, and nothing has damaged it since.
    pub fn is_sealed(&self) -> bool {
        let seal = fs::read_to_string(self.folder.with_extension("seal"));
        seal.is_ok_and(|seal| self.contents().is_ok_and(|contents| contents == seal))
    }

    pub fn empty(&self) -> Result<()> {
        self.remove_unused_neighbours();
        let _ = fs::remove_file(self.folder.with_extension("seal"));
        let _ = fs::remove_dir_all(&self.folder).or_else(|_| fs::remove_file(&self.folder));
        fs::create_dir_all(&self.folder)
            .context(|| format!("cannot make {}", self.folder.display()))
    }

    pub fn seal(&self) -> Result<()> {
        let contents = self.contents()?;
        files::replace(&self.folder.with_extension("seal"), |out| {
            out.write_all(contents.as_bytes())
        })
    }

    fn contents(&self) -> Result<String> {
        let mut parts = Vec::new();
        for file in files::files_under(&self.folder)? {
            parts.push(
                format!("{:?} {}", file.strip_prefix(&self.folder), files::is_executable(&file))
                    .into_bytes(),
            );
            parts.push(fs::read(&file).context(|| format!("cannot read {}", file.display()))?);
        }
        Ok(digest(parts))
    }

    /// Taking a lock rewrites its file, so that file's age is the time since the build was last used.
    fn remove_unused_neighbours(&self) {
        let is_unused = |lock: &Path| {
            let age = lock.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
            files::extension(lock) == "lock" && matches!(age, Ok(Ok(age)) if age > UNUSED_LIFETIME)
        };
        let entries = fs::read_dir(files::folder_of(&self.folder)).into_iter().flatten().flatten();
        for lock in entries.map(|entry| entry.path()).filter(|path| is_unused(path)) {
            let _ = fs::remove_dir_all(lock.with_extension(""));
            let _ = fs::remove_file(lock.with_extension("seal"));
            let _ = fs::remove_file(lock);
        }
    }
}
