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

impl SubmissionTable {
    /// Whether one of its paths starts in a folder of this name, as `app/*.java` and `app.main` do.
    pub fn names_folder(&self, name: &str) -> bool {
        let commands = self.build.iter().chain(&self.run).flat_map(|command| &command.words);
        let paths =
            commands.map(String::as_str).chain(self.main.iter().filter_map(|main| main.to_str()));
        let mut rests = paths.filter_map(|path| path.trim_start_matches("./").strip_prefix(name));
        rests.any(|rest| rest.starts_with('/') || rest == ".main" || rest == ".Main")
    }
}

/// The submissions that take the place of the engines.
pub struct ClassSettings {
    /// A folder or a zip. It is absolute.
    pub download: PathBuf,
    /// The names or ids of the students to grade. With none, all are graded.
    pub students: Vec<String>,
}
