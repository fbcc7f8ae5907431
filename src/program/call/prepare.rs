//! What came of `--prepare`, the user's own step before each run of a case.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::execution::{Call, Execution, broken_limit};
use crate::model::Verdict;
use crate::os::files::{FILE_CLOCK_STEP, Stamp};
use crate::os::{Ending, RunRecord};
use crate::program::command::placeholders::{VARIABLES, is_used_in};
use crate::program::command::shell;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::text::Content;

pub enum Preparation {
    Done(Prepared),
    /// As the whole of the case's execution, with what the step printed.
    Failed(Box<Execution>),
}

#[derive(Default)]
pub struct Prepared {
    /// To be kept until the program has run. Another case that shares the folder would replace what
    /// has just been made.
    _lock: Option<File>,
    /// The files of the engine's command that the step wrote, from the folder where it ran.
    pub made: Vec<PathBuf>,
}

/// The folder as it was before the step.
pub struct FolderBefore<'a> {
    folder: &'a Path,
    lock: File,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl<'a> FolderBefore<'a> {
    /// `files` are those that the engine's command may name there.
    pub fn of(folder: &'a Path, files: Vec<PathBuf>, lock: File) -> Result<Self> {
        let stamped = |file: PathBuf| {
            let stamp = Stamp::of(&folder.join(&file));
            (file, stamp)
        };
        let stamps = Vec::from_iter(files.into_iter().map(stamped));
        for stamp in stamps.iter().filter_map(|(_, stamp)| stamp.as_ref()) {
            // A file that is written twice within one tick would look unchanged.
            if !stamp.is_older_than(&Stamp::now()?) {
                std::thread::sleep(FILE_CLOCK_STEP);
            }
        }
        Ok(Self { folder, lock, stamps })
    }

    /// For the step `code`, which has now run.
    pub fn after(self, code: &str, record: RunRecord, output: Content, call: &Call) -> Preparation {
        let how = match broken_limit(&record, output.len(), &call.limits.for_preparing()) {
            Some(limit) => limit.message,
            None if record.ending == Ending::Exited(0) => match self.prepared(code, call) {
                Ok(prepared) => return Preparation::Done(prepared),
                Err(older) => format!(
                    "names {} but did not write it, and the one that is there is older",
                    older.shown()
                ),
            },
            None => record.ending.to_string(),
        };
        // As a known failure or as a student's, a missing compiler would pass for a verdict.
        let ruling = if matches!(record.ending, Ending::NotStarted(_)) {
            Verdict::JudgeError.because(format!("prepare {how}"))
        } else if record.ending == Ending::Exited(shell::NOT_FOUND_EXIT_CODE) {
            Verdict::JudgeError.because("a command in prepare was not found")
        } else {
            Verdict::BuildFailed.because(format!("prepare {how}"))
        };
        Preparation::Failed(Execution::new(record, output, Some(ruling)).into())
    }

    /// The error is a file of the engine's that the step should have written, and did not.
    fn prepared(self, code: &str, call: &Call) -> Result<Prepared, PathBuf> {
        let is_made = |(file, before): &(PathBuf, Option<Stamp>)| {
            Stamp::of(&self.folder.join(file)).is_some_and(|now| Some(now) != *before)
        };
        let (made, untouched): (Vec<_>, Vec<_>) = self.stamps.into_iter().partition(is_made);
        let program = call.program.executable();
        let paths_from = program.and_then(|program| program.workdir.paths_from());
        let is_for_one_case =
            VARIABLES.iter().any(|(placeholder, _)| is_used_in(code, placeholder));
        let is_stale = |file: &&PathBuf| {
            let exists = paths_from.is_some_and(|from| from.join(file).is_file());
            exists && is_for_one_case && shell::may_write(code, file)
        };
        // Where something was made, the other files of the command are its tools.
        let stale =
            untouched.iter().map(|(file, _)| file).find(is_stale).filter(|_| made.is_empty());
        if let Some(file) = stale {
            return Err(file.clone());
        }
        Ok(Prepared {
            _lock: Some(self.lock),
            made: made.into_iter().map(|(file, _)| file).collect(),
        })
    }
}

/// The execution of a program that `--prepare` should have made, if it could not start.
pub fn if_not_made(call: &Call, record: &RunRecord) -> Option<Execution> {
    let (Ending::NotStarted(why), Some(_)) = (&record.ending, &call.invocation.prepare) else {
        return None;
    };
    let why = format!("prepare succeeded, but {} could not start: {why}", call.program.name);
    Some(Execution::failed(Ending::Exited(0), record.usage, Verdict::BuildFailed.because(why)))
}
