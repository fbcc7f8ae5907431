//! Measuring what a confined program has written.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rustix::process::Pid;
use walkdir::WalkDir;

use crate::os::Confinement;
use crate::support::files::entries_of;

/// Whether the folders hold too much, with the files that the processes have open and removed.
pub fn is_exceeded(folders: &[PathBuf], processes: &[Pid]) -> bool {
    let mut sizes = HashMap::new();
    let entries = folders.iter().flat_map(WalkDir::new);
    let named = entries.map(|entry| entry?.path().symlink_metadata());
    let nameless = processes.iter().flat_map(nameless_files).map(io::Result::Ok);
    for (count, found) in named.chain(nameless).enumerate() {
        match found {
            _ if count > Confinement::MOST_SCRATCH_FILES => return true,
            Ok(file) => sizes.insert((file.dev(), file.ino()), file.len()),
            Err(error) if is_passing(&error) => continue,
            // A folder that is locked, or too deep to name, could hide any amount.
            Err(_) => return true,
        };
    }
    sizes.into_values().fold(0, u64::saturating_add) > Confinement::LARGEST_SCRATCH.0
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
