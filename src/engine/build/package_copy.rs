//! Copying a package's program, so that the package itself is never written to.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cache_entry::CacheEntry;
use crate::config::{Constants, with_constants};
use crate::os;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::project::Project;
use crate::support::search::files_under;
use crate::support::units::ByteSize;
use crate::support::{digest::digest, files, paths};

/// What a program's files may come to once its constants are filled in.
const LARGEST: ByteSize = ByteSize::mib(256);

pub struct PackageCopy {
    pub path: PathBuf,
    pub originals: Vec<PathBuf>,
    /// Keeps the copy in being, if it is not in the cache.
    pub temporary_folder: Option<Arc<TempDir>>,
}

/// There is no copy of a program that neither uses a constant nor builds itself in place.
pub fn make(
    program: &Path,
    constants: &Constants,
    project: &Project,
    cancel: &Cancel,
) -> Result<Option<PackageCopy>> {
    let builds_itself = program.join("build").is_file();
    if !builds_itself && constants.is_empty() || !program.exists() {
        return Ok(None);
    }
    let originals = files_under(program, cancel)?;
    let mut has_constants = false;
    let mut room = LARGEST.0;
    let mut texts = Vec::new();
    for path in &originals {
        let original = fs::read(path).context(|| format!("cannot read {}", path.display()))?;
        let Some(text) = with_constants(&original, constants, room) else {
            fail!("{} is larger than {LARGEST} with its constants filled in", program.display());
        };
        has_constants |= text != original;
        room -= text.len() as u64;
        texts.push(text);
    }
    if !builds_itself && !has_constants {
        return Ok(None);
    }
    let write_to = |folder: &Path| write_copy(program, &originals, &texts, folder);
    let (folder, temporary_folder) = if builds_itself {
        // Its script runs every time, and must not rewrite a program that another run is using.
        let folder = os::files::scratch_folder()?;
        write_to(folder.path())?;
        (folder.path().to_owned(), Some(Arc::new(folder)))
    } else {
        // The copy keeps its path from run to run, so that its build is kept too.
        let names = originals.iter().map(|path| path.as_os_str().as_encoded_bytes());
        let key = digest(names.chain(texts.iter().map(Vec::as_slice)));
        let entry = CacheEntry::open(&key, project, cancel)?;
        (entry.kept_or_made(write_to)?, entry.temporary)
    };
    let path = folder.join(program.file_name().unwrap_or_default());
    Ok(Some(PackageCopy { path, originals, temporary_folder }))
}

fn write_copy(
    program: &Path,
    originals: &[PathBuf],
    texts: &[Vec<u8>],
    folder: &Path,
) -> Result<()> {
    for (original, text) in originals.iter().zip(texts) {
        let copy = folder.join(paths::path_between(paths::folder_of(program), original));
        files::create(&copy, &|out| out.write_all(text))?;
        original
            .metadata()
            .and_then(|found| fs::set_permissions(&copy, found.permissions()))
            .context(|| format!("cannot write {}", copy.display()))?;
    }
    Ok(())
}
