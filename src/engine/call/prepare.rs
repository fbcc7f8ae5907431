//! `--prepare`: the user's own step before each run of a case.

use std::fs::File;

use super::execution::{Call, Execution, broken_limit};
use crate::model::Verdict;
use crate::os::{Ending, RunRecord};
use crate::support::text::Content;

pub enum Preparation {
    /// With a lock on the folder, to be kept until the program has run. Another case that shares
    /// the folder would replace what has just been made.
    Done(Option<File>),
    /// As the whole of the case's execution, with what the step printed.
    Failed(Box<Execution>),
}

impl Preparation {
    /// For a step that has run under this lock.
    pub(super) fn of(record: RunRecord, output: Content, call: &Call, lock: File) -> Self {
        let how = match broken_limit(&record, output.len(), &call.limits.for_preparing()) {
            Some(limit) => limit.message,
            None if record.ending == Ending::Exited(0) => return Self::Done(Some(lock)),
            None => record.ending.to_string(),
        };
        let ruling = Verdict::BuildFailed.because(format!("prepare {how}"));
        Self::Failed(Execution::new(record, output, Some(ruling)).into())
    }
}

/// The execution of a program that `--prepare` should have made, if it could not start.
pub(super) fn if_not_made(call: &Call, record: &RunRecord) -> Option<Execution> {
    let (Ending::NotStarted(why), Some(_)) = (&record.ending, &call.invocation.prepare) else {
        return None;
    };
    let why = format!("prepare succeeded, but {} could not start: {why}", call.engine.name);
    Some(Execution::failed(Ending::Exited(0), record.usage, Verdict::BuildFailed.because(why)))
}
