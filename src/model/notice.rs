//! Something that the user must be told, besides the verdicts.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::error::Error;
use crate::support::project::Project;
use crate::support::text::{Printable, path_text};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "StoredNotice", into = "StoredNotice")]
pub struct Notice {
    pub place: Location,
    /// After a file it goes on as a sentence about that file, such as `has no input`.
    pub message: String,
    pub kind: NoticeKind,
    pub level: Level,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// What caserun chose.
    Note,
    /// Every verdict stands, and something probably is not what the user meant. It fails the run
    /// under `--strict`.
    Warning,
    /// A verdict, a score or a count may be wrong, or something declared was not judged. It fails the run.
    Fault,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    /// The command line, or the run as a whole.
    Run,
    /// A file or a folder, which need not exist.
    File(PathBuf),
    /// A file or a folder that may bear on how any case is judged, such as a package's checker.
    Judging(PathBuf),
    /// Something that a file says, with its line if that is known.
    Setting(PathBuf, Option<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    /// caserun could not do a part of what was asked.
    Error,
    /// A case or a file that is declared is not there.
    Absent,
    /// A case is not what its recipe makes.
    Stale,
    /// A recipe could not be carried out.
    NotGenerated,
    /// Something that bears on a verdict is declared, and caserun does not obey it.
    Unobeyed,
    /// The name of something that bears on a verdict is nearly right, so it is not read.
    Misspelt,
    /// Cases lie under a config that was not read.
    UnreadConfig,
    /// Nearly any program would have passed.
    NothingCompared,
    /// What a validator or an accepted solution needs is not installed.
    MissingTool,
    /// A score is unknown, or breaks the rules of its package.
    DoubtfulScore,
    /// A line of the known failures does not hold.
    WronglyListed,
    /// The sandbox lets a program read a case's files.
    OpenCase,
    /// A case fails beside other cases, and passes alone.
    Interference,
    /// One engine is built from another's source.
    BorrowedSource,
    /// A package's data fail its own checks.
    BadData,
    /// A solution does not behave as it is filed.
    NotAsFiled,
    /// A package declares a check of itself that is not made. Only `verify` says so.
    SkippedCheck,

    /// An answer has no input.
    Orphan,
    /// A folder has only some parts of a package, and is run as plain cases.
    HalfPackage,
    /// A package's setting cannot be read.
    BadValue,
    /// A file has no part in any case, by the rules of the layout or of the package's format.
    StrayFile,
    /// A setting applies to nothing, or is one that the package's format does not define.
    IdleSetting,
    /// A part of a package has no effect on how it is checked. Only `verify` says so.
    IdlePart,
    /// A flag or the config takes the place of a package's own setting.
    Override,
    /// An input has a second answer, which says something else.
    RivalAnswer,
    /// A package's validators or its time limit are weaker than a jury would want.
    WeakCheck,
    /// A solution that is not filed as accepted could not be run.
    SkippedSolution,
    /// The two sides of a benchmark were built with different flags.
    UnlikeBuilds,
    /// It is about a file that a command wrote or did not write, or about what it could not find out
    /// once the verdicts were given.
    Housekeeping,

    Choice,

    /// From a summary that gives no kind, or one that is newer than this caserun.
    #[serde(other)]
    Other,
}

impl NoticeKind {
    fn level(self) -> Level {
        use NoticeKind::*;
        match self {
            Error | Absent | Stale | NotGenerated | Unobeyed | Misspelt | UnreadConfig
            | NothingCompared | MissingTool | DoubtfulScore | WronglyListed | OpenCase
            | Interference | BorrowedSource | BadData | NotAsFiled | SkippedCheck => Level::Fault,
            Orphan | HalfPackage | BadValue | StrayFile | IdleSetting | IdlePart | Override
            | RivalAnswer | WeakCheck | SkippedSolution | UnlikeBuilds | Housekeeping | Other => {
                Level::Warning
            }
            Choice => Level::Note,
        }
    }

    /// A notice about the run as a whole, or one whose message names its own place.
    pub fn says(self, message: impl Into<String>) -> Notice {
        Location::Run.notice(self, message)
    }
}

impl Location {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File(path.into())
    }

    pub fn notice(self, kind: NoticeKind, message: impl Into<String>) -> Notice {
        Notice { place: self, message: message.into(), kind, level: kind.level() }
    }

    /// For a file or a setting that takes no part in the run, and by the rules should take none.
    pub fn unused(self, message: impl Into<String>) -> Notice {
        let is_a_file = matches!(self, Self::File(_) | Self::Judging(_));
        self.notice(
            if is_a_file { NoticeKind::StrayFile } else { NoticeKind::IdleSetting },
            message,
        )
    }

    pub fn unverified(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::IdlePart, message)
    }

    pub fn unobeyed(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::Unobeyed, message)
    }

    pub fn absent(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::Absent, message)
    }

    pub fn dangling(self) -> Notice {
        self.absent("is a link to nothing, so what it stands for is absent")
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Run => None,
            Self::File(path) | Self::Judging(path) | Self::Setting(path, _) => Some(path),
        }
    }
}

impl Notice {
    pub fn note(message: impl Into<String>) -> Self {
        NoticeKind::Choice.says(message)
    }

    /// The same, where the circumstances make it more or less grave than its kind is.
    pub fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub fn is_fault(&self) -> bool {
        self.level == Level::Fault
    }

    pub fn is_warning(&self) -> bool {
        self.level == Level::Warning
    }

    /// Whether it matters only to somebody who checks a problem as a whole.
    pub fn is_for_the_jury(&self) -> bool {
        matches!(self.kind, NoticeKind::IdlePart | NoticeKind::SkippedCheck)
    }

    /// As `verify` takes it, for which a package that is not whole is a fault.
    pub fn for_the_jury(self) -> Self {
        use NoticeKind::*;
        match self.kind {
            Orphan | HalfPackage | BadValue => self.at_level(Level::Fault),
            _ => self,
        }
    }

    /// Whether a file that should be there is not.
    pub fn is_of_an_absent_file(&self) -> bool {
        matches!(self.kind, NoticeKind::Absent | NoticeKind::Orphan)
    }

    /// Whether it may change a verdict, and not only which cases there are.
    pub fn bears_on_verdicts(&self) -> bool {
        match self.place {
            Location::Judging(_) => true,
            Location::File(_) => false,
            Location::Run | Location::Setting(..) => {
                !self.is_of_an_absent_file()
                    && !self.is_for_the_jury()
                    && self.kind != NoticeKind::Stale
            }
        }
    }

    /// The file or folder that it is about. Without one, it holds whichever cases are selected.
    pub fn file(&self) -> Option<&Path> {
        match &self.place {
            Location::File(path) => Some(path),
            Location::Run | Location::Judging(_) | Location::Setting(..) => None,
        }
    }

    /// With its paths starting from the project's root, as messages show them.
    pub fn relative_to(mut self, project: &Project) -> Self {
        if let Location::File(path) | Location::Judging(path) | Location::Setting(path, _) =
            &mut self.place
        {
            *path = project.relative(&path);
        }
        Self { message: project.shorten(&self.message), ..self }
    }

    /// Its place and its message, on one line.
    pub fn text(&self) -> Printable {
        self.to_string().into()
    }
}

/// For what is so badly wrong that nothing can be judged without it.
impl From<Notice> for Error {
    fn from(notice: Notice) -> Self {
        Self::Failed(notice.to_string())
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let message = &self.message;
        let path = self.place.path().map(path_text).unwrap_or_default();
        match &self.place {
            Location::Run => f.write_str(message),
            Location::File(_) | Location::Judging(_) => write!(f, "{path} {message}"),
            Location::Setting(_, None) => write!(f, "{path}: {message}"),
            Location::Setting(_, Some(line)) => write!(f, "{path}:{line}: {message}"),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Its message is a whole sentence. Release 3 stored only faults in this form, with no level or kind.
#[derive(Serialize, Deserialize)]
struct StoredNotice {
    level: Option<Level>,
    kind: Option<NoticeKind>,
    file: Option<String>,
    line: Option<usize>,
    message: Printable,
}

impl From<Notice> for StoredNotice {
    fn from(notice: Notice) -> Self {
        let (line, message) = match notice.place {
            Location::Setting(_, line) => (line, Printable::of(&notice.message)),
            Location::Run | Location::File(_) | Location::Judging(_) => (None, notice.text()),
        };
        let file = notice.place.path().map(path_text);
        Self { level: Some(notice.level), kind: Some(notice.kind), file, line, message }
    }
}

impl From<StoredNotice> for Notice {
    fn from(StoredNotice { level, kind, file, line, message }: StoredNotice) -> Self {
        let (place, message) = match file {
            None => (Location::Run, &*message),
            Some(file) => match message.strip_prefix(&format!("{} ", Printable::of(&file))) {
                Some(rest) if line.is_none() => (Location::file(file), rest),
                _ => (Location::Setting(file.into(), line), &*message),
            },
        };
        let notice = place.notice(kind.unwrap_or(NoticeKind::WronglyListed), message);
        notice.at_level(level.unwrap_or(Level::Fault))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_notice_reads_back_as_it_was() {
        for notice in [
            Notice::note("a.cpp is used"),
            Location::file("t/1 a.out").notice(NoticeKind::Orphan, "has no input").for_the_jury(),
            Location::Setting("a.toml".into(), None).absent("2 cases are absent"),
            Location::Setting("a.toml".into(), Some(3)).unused("a.toml is named"),
        ] {
            let stored = serde_json::to_string(&notice).unwrap();
            assert_eq!(serde_json::from_str::<Notice>(&stored).unwrap(), notice);
        }
    }

    #[test]
    fn a_kind_from_a_newer_release_keeps_its_level() {
        let stored = r#"{"level":"fault","kind":"unheard-of","message":"x"}"#;
        assert!(serde_json::from_str::<Notice>(stored).unwrap().is_fault());
    }
}
