//! What the flags and the config say of a class's submissions.

use std::path::PathBuf;

use serde::Deserialize;

use super::options::words::CommandLine;

pub const SUBMISSION_KEYS: [&str; 3] = ["build", "run", "main"];

/// The `[submission]` table. What it leaves out is worked out for each submission.
#[derive(Clone, Default, Deserialize)]
pub struct SubmissionTable {
    pub build: Option<CommandLine>,
    pub run: Option<CommandLine>,
    pub main: Option<PathBuf>,
}

/// The submissions that take the place of the engines.
pub struct ClassSettings {
    /// A folder or a zip. It is absolute.
    pub download: PathBuf,
    /// The names or ids of the students to grade. With none, all are graded.
    pub students: Vec<String>,
}
