//! Unpacking a zip that a stranger made.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::support::archive::{Allowance, LeftOut};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::folder_of;

/// Writes the entries that are wanted under `folder`, which holds no link. If they are too many or too
/// large, or one would lie outside, nothing is written. An error does not name the zip.
pub fn unpack(
    zip: &Path,
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    allowance: &mut Allowance,
    cancel: &Cancel,
) -> Result<LeftOut> {
    let file = File::open(zip).context(|| "it cannot be opened")?;
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut left_out = LeftOut::default();
    let mut wanted = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        // Some zips from Windows have its own separator.
        let name = entry.name().map_err(damaged)?.replace('\\', "/");
        let path = inner_path(&name)?;
        if !is_wanted(&path) {
            continue;
        }
        allowance.spend(entry.size())?;
        if entry.is_symlink() {
            left_out.links.push(path);
        } else {
            wanted.push((index, path, name.ends_with('/')));
        }
    }
    for (index, path, is_folder) in wanted {
        cancel.check()?;
        let target = folder.join(&path);
        let doing = || format!("cannot unpack {}", path.display());
        let mut write = || {
            fs::create_dir_all(if is_folder { &target } else { folder_of(&target) })
                .context(doing)?;
            if is_folder {
                return Ok(());
            }
            let entry = archive.by_index(index).map_err(damaged)?;
            let declared = entry.size();
            // It was counted at the size that it claims, so no more is taken than that.
            let mut within = entry.take(declared.saturating_add(1));
            let written =
                File::create(&target).and_then(|mut file| io::copy(&mut within, &mut file));
            if written.context(doing)? > declared {
                fail!("{} is larger than the zip says", path.display());
            }
            Ok(())
        };
        match write() {
            Err(Error::Failed(why)) => left_out.damaged.push((path, why)),
            outcome => outcome?,
        }
    }
    Ok(left_out)
}

fn damaged(error: ZipError) -> Error {
    Error::Failed(error.to_string())
}

fn inner_path(name: &str) -> Result<PathBuf> {
    let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
    if !parts.clone().all(|part| matches!(part, Component::Normal(_))) {
        fail!("its entry {name} leads out of its folder");
    }
    Ok(parts.collect())
}
