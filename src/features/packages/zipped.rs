//! A package that is named as a zip. It is run from a copy in the state folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::formats::{is_description, is_package};
use crate::features::archives;
use crate::os;
use crate::support::archive::{Allowance, LeftOut, can_unpack, without_ending};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::files;
use crate::support::paths::{Shown, path_under};
use crate::support::project::Project;
use crate::support::units::ByteSize;

const ALLOWANCE: Allowance = Allowance::new(ByteSize::mib(8 << 10), 1_000_000);

/// The folder to read in place of `path`, if that is an archive of packages.
pub fn open(path: &Path, project: &Project, cancel: &Cancel) -> Result<Option<PathBuf>> {
    let archive = project.absolute(path);
    let Some(stamp) = os::files::Stamp::of(&archive)
        .filter(|_| can_unpack(path) && archive.is_file() && describes_a_package(&archive, cancel))
    else {
        return Ok(None);
    };
    let home = path_under(&project.writable_state_path("unpacked")?, &project.relative(path));
    let folder = home.join(without_ending(path).file_name().unwrap_or_default());
    let (record, stamp) =
        (folder.with_added_extension("json"), serde_json::to_vec(&stamp).unwrap_or_default());
    let _lock = files::lock(&folder.with_added_extension("lock"), cancel)?;
    if !folder.is_dir() || fs::read(&record).ok().as_ref() != Some(&stamp) {
        let _ = fs::remove_file(&record);
        os::files::make_empty(&folder)?;
        unpack(&archive, &folder, cancel).map_err(|error| match error {
            Error::Failed(why) => Error::Failed(format!("cannot unpack {}: {why}", path.shown())),
            other => other,
        })?;
        fs::write(&record, stamp).context(|| format!("cannot write {}", record.shown()))?;
    }
    let inner = Vec::from_iter(
        files::entries_of(&folder).map(|entry| entry.path()).filter(|path| is_package(path)),
    );
    Ok(match &inner[..] {
        _ if is_package(&folder) => Some(folder),
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(folder),
    }
    .map(|root| project.relative(root)))
}

/// Any other archive, such as a student's among the engines, is left packed.
fn describes_a_package(archive: &Path, cancel: &Cancel) -> bool {
    let is_wanted = |path: &Path| path.iter().count() <= 2 && is_description(path);
    os::files::scratch_folder().is_ok_and(|folder| {
        let _ = archives::unpack(archive, folder.path(), is_wanted, &mut { ALLOWANCE }, cancel);
        files::entries_of(folder.path()).next().is_some()
    })
}

fn unpack(archive: &Path, folder: &Path, cancel: &Cancel) -> Result<()> {
    let is_wanted = |path: &Path| !path.starts_with("__MACOSX");
    let LeftOut { links, damaged } =
        archives::unpack(archive, folder, is_wanted, &mut { ALLOWANCE }, cancel)?;
    if let Some((_, why)) = damaged.first() {
        fail!("{why}");
    }
    if let Some(link) = links.first() {
        fail!("{} is a link; unpack the package yourself", link.shown());
    }
    Ok(())
}
