//! What many confined builds would each compile, compiled once.
//!
//! No student's code has a part in making it, and each build gets a copy. So none can change what
//! another is built from.

use std::fs;
use std::path::Path;

use super::cache_entry::CacheEntry;
use super::steps::StepRunner;
use crate::os;
use crate::support::digest::digest;
use crate::support::error::{Context, Result};
use crate::support::paths::{self, Shown, folder_of};
use crate::support::search::files_under;

/// Copies the cache that has this key to `copy`. If there is none yet, `fill` makes it in the folder that it is given.
pub fn lend(
    key: &[&[u8]],
    copy: &Path,
    steps: &mut StepRunner,
    fill: impl FnOnce(&Path, &mut StepRunner) -> Result<()>,
) -> Result<()> {
    let entry = CacheEntry::open(&digest(key), steps.project(), steps.cancel)?;
    let cache = entry.kept_or_made(|folder| fill(folder, steps))?;
    for file in files_under(&cache, steps.cancel)? {
        let new = copy.join(paths::path_between(&cache, &file));
        let attempt = || {
            fs::create_dir_all(folder_of(&new))?;
            fs::copy(&file, &new)?;
            // Cargo goes by which of two files is the older.
            os::files::open_to_set_times(&new)?.set_modified(file.metadata()?.modified()?)
        };
        attempt().context(|| format!("cannot copy {}", file.shown()))?;
    }
    Ok(())
}
