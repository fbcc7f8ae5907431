//! Something that the user must be told, besides the verdicts.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::notice_kind::{Level, NoticeKind};
use crate::support::error::Error;
use crate::support::name::Name;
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

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    /// The command line, or the run as a whole.
    Run,
    /// A file or a folder, which need not exist.
    File(PathBuf),
    /// A file or a folder that may bear on how any case is judged, such as a checker.
    Judging(PathBuf),
    /// Something that a file says, with its line if that is known.
    Setting(PathBuf, Option<usize>),
}

impl NoticeKind {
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
        Notice { place: self, message: message.into(), kind, level: kind.usual_level }
    }

    /// For a file or a setting that takes no part in the run, and by the rules should take none.
    pub fn unused(self, message: impl Into<String>) -> Notice {
        let is_a_file = matches!(self, Self::File(_) | Self::Judging(_));
        self.notice(
            if is_a_file { NoticeKind::STRAY_FILE } else { NoticeKind::IDLE_SETTING },
            message,
        )
    }

    pub fn unobeyed(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::UNOBEYED, message)
    }

    pub fn absent(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::ABSENT, message)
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
        NoticeKind::CHOICE.says(message)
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

    /// Whether a file that should be there is not.
    pub fn is_of_an_absent_file(&self) -> bool {
        [NoticeKind::ABSENT, NoticeKind::ORPHAN].contains(&self.kind)
    }

    /// Whether it may change a verdict, and not only which cases there are.
    pub fn bears_on_verdicts(&self) -> bool {
        match self.place {
            Location::Judging(_) => true,
            Location::File(_) => false,
            Location::Run | Location::Setting(..) => !self.is_of_an_absent_file(),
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

/// Its message is a whole sentence. Release 3 stored only faults in this form, with no level or kind.
#[derive(Serialize, Deserialize)]
struct StoredNotice {
    level: Option<Level>,
    kind: Option<Name>,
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
        Self { level: Some(notice.level), kind: Some(Name(notice.kind.name)), file, line, message }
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
        let usual_level = level.unwrap_or(Level::Fault);
        let kind = kind.map(|Name(name)| NoticeKind { name, usual_level });
        place.notice(kind.unwrap_or(NoticeKind::WRONGLY_LISTED), message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_notice_reads_back_as_it_was() {
        for notice in [
            Notice::note("a.cpp is used"),
            Location::file("t/1 a.out")
                .notice(NoticeKind::ORPHAN, "has no input")
                .at_level(Level::Fault),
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
