//! What a program has left on the disk, where that bears on its verdict.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::config::IoFiles;
use crate::model::{ExpectedExit, Ruling, Verdict};
use crate::os::{self, Ending, FolderContents, RunRecord};
use crate::program::call::execution::{Call, broken_limit};
use crate::program::command::script::LAST_IS_DUE;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::paths::{self, Shown};
use crate::support::search::files_under;
use crate::support::text::{Content, path_text};

/// For a program that has failed, and may have done so because it could not write in this folder.
pub fn check_room(folder: &Path) -> Result<()> {
    if os::files::is_disk_nearly_full(folder) { Err(no_room(folder)) } else { Ok(()) }
}

fn no_room(folder: &Path) -> Error {
    Error::Machine(format!(
        "no space is left in {}; free some, or set {}",
        folder.shown(),
        os::files::TEMP_VARIABLE
    ))
}

/// What a program wrote to its named file. If it wrote none, its `stdout` and the ruling.
pub fn output_file(
    folder: &Path,
    names: &IoFiles,
    stdout: Content,
) -> Result<(Content, Option<Ruling>)> {
    // A program that could not write is not at fault, and what it did write is no answer.
    if os::files::is_disk_full(folder) {
        return Err(no_room(folder));
    }
    let ruling =
        || Verdict::WrongAnswer.because(format!("the program did not write {}", names.output));
    Ok(match Content::open(&folder.join(&names.output)) {
        Ok(output) => (output, None),
        Err(_) => (stdout, Some(ruling())),
    })
}

/// No tool gives a file this time of its own accord, as some do with the epoch itself.
const TIME_OF_BROUGHT_FILES: Duration = Duration::from_secs(1_000_000_007);

/// What a program has left in its folder, without the files that it brought, or the ruling if that cannot be compared.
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
            let why = paths::without_folder(&why, folder).replace(&path_text(folder), "it");
            Ok(Err(Verdict::WrongAnswer
                .because(format!("the program's folder cannot be compared: {why}"))))
        }
        read => read.map(|mut files| {
            let is_brought = |path: &PathBuf| {
                folder
                    .join(path)
                    .symlink_metadata()
                    .and_then(|found| found.modified())
                    .is_ok_and(|time| time == SystemTime::UNIX_EPOCH + TIME_OF_BROUGHT_FILES)
            };
            files.0.retain(|path, _| !is_brought(path));
            Ok(files)
        }),
    }
}

/// What a script has said in this file, unless it began its last command. Any other program has no such file.
pub fn commands_left(file: &Path) -> Option<usize> {
    if file.as_os_str().is_empty() {
        return None;
    }
    match fs::read_to_string(file).unwrap_or_default().trim() {
        "0" => None,
        LAST_IS_DUE => Some(0),
        // If it has said nothing, it has not begun.
        count => Some(count.parse().unwrap_or(usize::MAX)),
    }
}

/// Gives the files that a program brings along a time by which they can be told from those that it writes.
pub fn mark_as_brought(folder: &Path, cancel: &Cancel) -> Result<()> {
    let mark = |path: &PathBuf| {
        os::files::open_to_set_times(path)
            .and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH + TIME_OF_BROUGHT_FILES))
            .context(|| format!("cannot mark {}", path.shown()))
    };
    files_under(folder, cancel)?.iter().try_for_each(mark)
}

/// The ruling on a script that did not reach its last command. Only that one may fail as expected.
pub fn ended_early(record: &RunRecord, printed: u64, call: &Call) -> Ruling {
    let is_plainly_wrong =
        record.ending != Ending::Exited(0) && call.exit == ExpectedExit::default();
    let rest = if is_plainly_wrong { "" } else { " before its last command" };
    broken_limit(record, printed, &call.limits)
        .unwrap_or_else(|| Verdict::RuntimeError.because(format!("{}{rest}", record.ending)))
}
