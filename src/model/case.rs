//! A test case: what a program is given, and what it must do with that.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::marks::Marking;
use crate::support::extras::Extras;
use crate::support::paths::with_slashes;
use crate::support::text::path_text;

/// All its paths start from the project's root.
#[derive(Debug, Clone)]
pub struct Case {
    pub input: PathBuf,
    /// The file that goes to stdin in place of the input. If it does not exist, stdin is empty.
    pub stdin: Option<PathBuf>,
    /// The case's own words for the program's command line.
    pub arguments: Vec<String>,
    /// Those that its input states, which take the place of the engine.
    pub commands: Vec<StatedCommand>,
    pub expectation: Expectation,
    /// What a pass is worth, if that is declared.
    pub points: Option<f64>,
    pub marking: Marking,
    /// The absolute root of the bundle that declares it, if one does.
    pub bundle: Option<Arc<Path>>,
    /// Each of its results starts with these.
    pub extras: Extras,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StatedCommand {
    /// The line of the input on which it starts.
    pub line: u64,
    pub code: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expectation {
    /// Stdout comes first. A stream that is not here is not judged.
    pub streams: Vec<(Stream, ExpectedFile)>,
    pub exit: ExpectedExit,
    /// The file that `exit` comes from, if that exists.
    pub exit_file: Option<ExpectedFile>,
    /// The folder that the program's own must end up equal to.
    pub folder: Option<ExpectedFile>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The file or folder that says what one part of the program's work must be.
#[derive(Debug, Clone, PartialEq)]
pub enum ExpectedFile {
    Found(PathBuf),
    Absent {
        /// The name that the case's layout would give it.
        path: PathBuf,
        /// A file nearby that may be the answer, under a name that no layout knows.
        possible_answer: Option<PathBuf>,
    },
}

/// The exit code that is right. Being killed by a signal never is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ExpectedExit {
    Code(u8),
    /// From 1 to 125. Higher codes are how a shell or a wrapper reports a signal or an absent command.
    NonZero,
    Any,
}

/// Names a job, which is one engine on one case. Results are keyed by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct JobId<'a> {
    pub engine: &'a str,
    pub case: &'a str,
}

impl Case {
    /// The usual kind of case, which has no arguments and must exit with 0.
    pub fn new(input: PathBuf, stdout: ExpectedFile) -> Self {
        Self::with_streams(input, vec![(Stream::Stdout, stdout)])
    }

    pub fn with_streams(input: PathBuf, streams: Vec<(Stream, ExpectedFile)>) -> Self {
        let streams =
            streams.into_iter().map(|(stream, file)| (stream, file.with_slashes())).collect();
        let expectation =
            Expectation { streams, exit: ExpectedExit::default(), exit_file: None, folder: None };
        Self {
            input: with_slashes(input),
            stdin: None,
            arguments: Vec::new(),
            commands: Vec::new(),
            expectation,
            points: None,
            marking: Marking::default(),
            bundle: None,
            extras: Extras::default(),
        }
    }

    /// Its input, and any file for stdin.
    pub fn given_paths(&self) -> impl Iterator<Item = &Path> {
        [&*self.input].into_iter().chain(self.stdin.as_deref())
    }

    /// Its input, its file for stdin and its expected files, whether or not they exist.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.given_paths().chain(self.expectation.files().map(ExpectedFile::path))
    }

    /// Those of its paths that may be folders.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        [&*self.input].into_iter().chain(self.expectation.folder.iter().map(ExpectedFile::path))
    }

    /// The name by which reports know it.
    pub fn id(&self) -> String {
        path_text(&self.input)
    }
}

impl Expectation {
    pub fn files(&self) -> impl Iterator<Item = &ExpectedFile> {
        self.streams.iter().map(|(_, file)| file).chain(&self.folder).chain(&self.exit_file)
    }

    pub fn file_of(&self, stream: Stream) -> Option<&ExpectedFile> {
        self.streams.iter().find(|(known, _)| *known == stream).map(|(_, file)| file)
    }

    pub fn has_stdout_file(&self) -> bool {
        self.file_of(Stream::Stdout).is_some_and(ExpectedFile::is_found)
    }
}

impl ExpectedFile {
    /// Looks whether there is such a file under `root`.
    pub fn at(path: PathBuf, root: &Path) -> Self {
        if root.join(&path).exists() {
            Self::Found(path)
        } else {
            Self::Absent { path, possible_answer: None }
        }
    }

    fn with_slashes(self) -> Self {
        match self {
            Self::Found(path) => Self::Found(with_slashes(path)),
            Self::Absent { path, possible_answer } => Self::Absent {
                path: with_slashes(path),
                possible_answer: possible_answer.map(with_slashes),
            },
        }
    }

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
        match self {
            Self::Code(right) => code == i32::from(right),
            Self::NonZero => (1..=125).contains(&code),
            Self::Any => true,
        }
    }
}

impl Default for ExpectedExit {
    fn default() -> Self {
        Self::Code(0)
    }
}

impl FromStr for ExpectedExit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(code) => Ok(Self::Code(code)),
            Err(_) if text == "nonzero" => Ok(Self::NonZero),
            Err(_) if text == "any" => Ok(Self::Any),
            Err(_) => {
                Err(format!("`{text}` is neither an exit code from 0 to 255, `nonzero` nor `any`"))
            }
        }
    }
}

impl fmt::Display for ExpectedExit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "{code}"),
            Self::NonZero => f.write_str("nonzero"),
            Self::Any => f.write_str("any"),
        }
    }
}

impl Serialize for ExpectedExit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Code(code) => serializer.serialize_u8(*code),
            Self::NonZero | Self::Any => serializer.collect_str(self),
        }
    }
}
