//! What a program has left on the disk, where that bears on its verdict.

use std::fs;
use std::path::Path;

use super::execution::{Call, broken_limit};
use crate::config::IoFiles;
use crate::model::{ExpectedExit, Ruling, Verdict};
use crate::os::FolderContents;
use crate::os::{self, Ending, RunRecord};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::text::{Content, path_text};

/// For a program that has failed, and may have done so because it could not write in this folder.
pub fn check_room(folder: &Path) -> Result<()> {
    if os::files::is_disk_nearly_full(folder) { Err(no_room(folder)) } else { Ok(()) }
}

fn no_room(folder: &Path) -> Error {
    Error::Machine(format!("no space is left in {}; free some, or set TMPDIR", folder.display()))
}

/// What a program wrote to its named file, and the ruling if it wrote none.
pub fn output_file(folder: &Path, names: &IoFiles) -> Result<(Content, Option<Ruling>)> {
    // A program that could not write is not at fault, and what it did write is no answer.
    if os::files::is_disk_full(folder) {
        return Err(no_room(folder));
    }
    let ruling =
        || Verdict::WrongAnswer.because(format!("the program did not write {}", names.output));
    Ok(match Content::open(&folder.join(&names.output)) {
        Ok(output) => (output, None),
        Err(_) => (Content::default(), Some(ruling())),
    })
}

/// What a program has left in its folder, or the ruling if that cannot be compared.
pub fn files_left_in(folder: &Path, cancel: &Cancel) -> Result<Result<FolderContents, Ruling>> {
    if os::files::is_disk_full(folder) {
        return Err(no_room(folder));
    }
    if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(
            Err(Verdict::WrongAnswer.because("the program removed the folder where it ran")),
        );
    }
    match FolderContents::read(folder, cancel) {
        Err(Error::Failed(why)) => {
            let why =
                why.replace(&path_text(&folder.join("")), "").replace(&path_text(folder), "it");
            Ok(Err(Verdict::WrongAnswer
                .because(format!("the program's folder cannot be compared: {why}"))))
        }
        read => read.map(Ok),
    }
}

/// What a script of several commands has said in this file. Any other program has none left.
pub fn commands_left(file: &Path) -> usize {
    if file.as_os_str().is_empty() {
        return 0;
    }
    // If it has said nothing, it has not begun.
    fs::read_to_string(file).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(usize::MAX)
}

/// The ruling on a script that did not reach its last command. Only that one may fail as expected.
pub fn ended_early(record: &RunRecord, printed: u64, call: &Call) -> Ruling {
    let is_plainly_wrong =
        record.ending != Ending::Exited(0) && call.exit == ExpectedExit::default();
    let rest = if is_plainly_wrong { "" } else { " before its last command" };
    broken_limit(record, printed, &call.limits)
        .unwrap_or_else(|| Verdict::RuntimeError.because(format!("{}{rest}", record.ending)))
}
