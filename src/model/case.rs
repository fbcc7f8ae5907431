//! A test case: what a program is given, and what it must do with that.

use std::path::{Path, PathBuf};

use crate::support::text::path_text;

/// All its paths start from the project's root.
#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub input: PathBuf,
    /// The case's own words for the program's command line.
    pub arguments: Vec<String>,
    pub expectation: Expectation,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expectation {
    pub stdout: ExpectedFile,
    /// Absent where stderr is not judged.
    pub stderr: Option<Box<ExpectedFile>>,
    pub exit: ExpectedExit,
}

/// The file that says what one of the program's streams must hold.
#[derive(Debug, Clone, PartialEq)]
pub enum ExpectedFile {
    Found(PathBuf),
    Absent {
        /// The name that the case's layout would give it.
        path: PathBuf,
        /// A file nearby that may be the answer, under a name that no layout knows.
        lookalike: Option<PathBuf>,
    },
}

/// The exit code that is right. Being killed by a signal never is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ExpectedExit(pub i32);

/// Names a job, which is one engine on one case. Results are keyed by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct JobId<'a> {
    pub engine: &'a str,
    pub case: &'a str,
}

impl Case {
    /// The usual kind of case, which has no arguments and must exit with 0.
    pub fn new(input: PathBuf, stdout: ExpectedFile) -> Self {
        let expectation = Expectation { stdout, stderr: None, exit: ExpectedExit::default() };
        Self { input, arguments: Vec::new(), expectation }
    }

    /// The name by which reports know it.
    pub fn id(&self) -> String {
        path_text(&self.input)
    }
}

impl Expectation {
    pub fn files(&self) -> impl Iterator<Item = &ExpectedFile> {
        [&self.stdout].into_iter().chain(self.stderr.as_deref())
    }
}

impl ExpectedFile {
    pub fn path(&self) -> &Path {
        match self {
            Self::Found(path) | Self::Absent { path, .. } => path,
        }
    }

    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }
}

impl ExpectedExit {
    pub fn allows(self, code: i32) -> bool {
        self.0 == code
    }
}
