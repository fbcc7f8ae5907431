//! Writing files without ever leaving half of one, copying them, and locking them.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::IS_WINDOWS;
use super::cancel::Cancel;
use super::error::{Context, Result};
use super::paths::{self, Shown, folder_of};
use super::search::files_under;

const LOCK_POLL: Duration = Duration::from_millis(10);
const LONGEST_SCAN: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
pub enum Creation {
    Created,
    AlreadyThere,
}

/// Writes a file's contents.
pub type Fill<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Creates `path` in one step, unless something already has that name.
pub fn create(path: &Path, fill: Fill) -> Result<Creation> {
    let attempt = || {
        let draft = draft_for(path)?;
        write_buffered(draft.as_file(), fill)?;
        match draft.persist_noclobber(paths::of_any_length(path)).map_err(|failure| failure.error) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Ok(Creation::AlreadyThere)
            }
            outcome => outcome.map(|_| Creation::Created),
        }
    };
    attempt().context(|| format!("cannot write {}", path.shown()))
}

/// Finds out now whether `path` can be written later.
pub fn check_writable(path: &Path) -> Result<()> {
    let outcome = match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(found) if !found.is_file() => Ok(()),
        _ => draft_for(path).map(drop),
    };
    outcome.context(|| format!("cannot write {}", path.shown()))
}

/// A new file beside `path`, to be given that name once it is whole.
pub fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    let path = paths::of_any_length(path);
    let folder = folder_of(&path);
    // Hidden, so that a draft left by a kill is never taken for a case.
    tempfile::Builder::new().prefix(".caserun-").make_in(folder, |draft| File::create_new(draft))
}

pub fn write_buffered(file: &File, fill: Fill) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    fill(&mut writer)?;
    writer.flush()
}

/// Windows refuses while a file in the way is open, as a virus scanner has each new one for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(_) if IS_WINDOWS && from.exists() && began.elapsed() < LONGEST_SCAN => {
                std::thread::sleep(LOCK_POLL)
            }
            outcome => return outcome,
        }
    }
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).context(|| format!("cannot make {}", folder.shown()))
}

/// Waits for other runs to let go of `path`. The lock lasts as long as the returned file.
pub fn lock(path: &Path, cancel: &Cancel) -> Result<File> {
    let doing = || format!("cannot lock {}", path.shown());
    fs::create_dir_all(folder_of(path)).context(doing)?;
    wait_for_lock(File::create(path).context(doing)?, path, cancel)
}

pub fn wait_for_lock(file: File, path: &Path, cancel: &Cancel) -> Result<File> {
    let doing = || format!("cannot lock {}", path.shown());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).context(doing),
            Err(TryLockError::WouldBlock) => cancel.check()?,
        }
        std::thread::sleep(LOCK_POLL);
    }
}

/// The entries of a folder, or none if it cannot be read.
pub fn entries_of(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Copies a file, or a folder with all that is in it.
pub fn copy_tree(from: &Path, to: &Path, cancel: &Cancel) -> Result<()> {
    for file in files_under(from, cancel)? {
        let copy = paths::resolve(to, file.strip_prefix(from).unwrap_or(&file));
        fs::create_dir_all(folder_of(&copy))
            .and_then(|()| fs::copy(&file, &copy))
            .context(|| format!("cannot copy {} to {}", file.shown(), copy.shown()))?;
    }
    Ok(())
}
