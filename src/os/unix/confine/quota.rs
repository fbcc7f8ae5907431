//! Measuring what a confined program has written.

use std::collections::HashMap;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use rustix::process::Pid;
use walkdir::{DirEntry, WalkDir};

use crate::os::Confinement;
use crate::support::files::entries_of;

/// Whether the folders hold too much, with the files that the processes have open and removed.
pub fn is_exceeded(folders: &[PathBuf], processes: &[Pid]) -> bool {
    let mut sizes = HashMap::new();

    let entries = folders.iter().flat_map(WalkDir::new).flat_map(with_locked_folder_opened);
    let named = entries.map(|entry| entry?.path().symlink_metadata());
    let nameless = processes.iter().flat_map(nameless_files).map(io::Result::Ok);
    for (count, found) in named.chain(nameless).enumerate() {
        match found {
            _ if count > Confinement::MOST_SCRATCH_FILES => return true,
            Ok(file) => sizes.insert((file.dev(), file.ino()), file.len()),
            Err(error) if is_passing(&error) => continue,
            // A folder that stays locked, or is too deep to name, could hide any amount.
            Err(_) => return true,
        };
    }
    sizes.into_values().fold(0, u64::saturating_add) > Confinement::LARGEST_SCRATCH.0
}

/// A program may lock a folder of its own by mistake.
fn with_locked_folder_opened(
    step: Result<DirEntry, walkdir::Error>,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let is_locked = |error: &&walkdir::Error| {
        error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::PermissionDenied)
    };
    let locked = step.as_ref().err().filter(is_locked).and_then(walkdir::Error::path);
    let opened = locked.filter(|folder| {
        !folder.is_symlink() && fs::set_permissions(folder, Permissions::from_mode(0o700)).is_ok()
    });
    let inner = opened.map(WalkDir::new);
    inner.is_none().then_some(step).into_iter().chain(inner.into_iter().flatten())
}

/// The program goes on removing and replacing files while they are measured.
fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Its stdin is such a file too, but is not of its making.
fn nameless_files(process: &Pid) -> impl Iterator<Item = Metadata> + use<> {
    let open = entries_of(format!("/proc/{}/fd", process.as_raw_pid()).as_ref());
    let open = open.filter(|entry| entry.file_name() != "0");
    let files = open.filter_map(|entry| fs::metadata(entry.path()).ok());
    files.filter(|file| file.is_file() && file.nlink() == 0)
}
