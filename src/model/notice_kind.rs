//! The kinds of notice. A feature adds its own as constants.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// Its name is what a summary stores, and all that tells it from another kind.
#[derive(Debug, Clone, Copy, Eq)]
pub struct NoticeKind {
    pub name: &'static str,
    pub usual_level: Level,
}

impl PartialEq for NoticeKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Hash for NoticeKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state)
    }
}

impl Ord for NoticeKind {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for NoticeKind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl NoticeKind {
    /// caserun could not do a part of what was asked.
    pub const ERROR: Self = Self::fault("error");
    /// A case or a file that is declared is not there.
    pub const ABSENT: Self = Self::fault("absent");

    /// Something that bears on a verdict is declared, and caserun does not obey it.
    pub const UNOBEYED: Self = Self::fault("unobeyed");

    /// Cases lie under a config that was not read.
    pub const UNREAD_CONFIG: Self = Self::fault("unread-config");
    /// Nearly any program would have passed.
    pub const NOTHING_COMPARED: Self = Self::fault("nothing-compared");

    /// A line of the known failures does not hold.
    pub const WRONGLY_LISTED: Self = Self::fault("wrongly-listed");
    /// The sandbox lets a program read a case's files.
    pub const OPEN_CASE: Self = Self::fault("open-case");
    /// A case fails beside other cases, and passes alone.
    pub const INTERFERENCE: Self = Self::fault("interference");

    /// An answer has no input.
    pub const ORPHAN: Self = Self::warning("orphan");
    /// A folder has only some parts of a package, and is run as plain cases.
    pub const HALF_PACKAGE: Self = Self::warning("half-package");

    /// A file has no part in any case, by the rules of the layout or of the package's format.
    pub const STRAY_FILE: Self = Self::warning("stray-file");
    /// A setting applies to nothing, or is one that the package's format does not define.
    pub const IDLE_SETTING: Self = Self::warning("idle-setting");

    /// A line of an input nearly matches an `[[inline]]` rule.
    pub const NEAR_MISS: Self = Self::warning("near-miss");
    /// A flag or the config takes the place of a package's own setting.
    pub const OVERRIDE: Self = Self::warning("override");
    /// An input has a second answer, which says something else.
    pub const RIVAL_ANSWER: Self = Self::warning("rival-answer");

    /// It is about a file that a command wrote or did not write, or about what it could not find out
    /// once the verdicts were given.
    pub const HOUSEKEEPING: Self = Self::warning("housekeeping");
    pub const CHOICE: Self = Self::note("choice");
    /// From a summary that gives no kind.
    pub const OTHER: Self = Self::warning("other");

    pub const fn fault(name: &'static str) -> Self {
        Self { name, usual_level: Level::Fault }
    }

    pub const fn warning(name: &'static str) -> Self {
        Self { name, usual_level: Level::Warning }
    }

    pub const fn note(name: &'static str) -> Self {
        Self { name, usual_level: Level::Note }
    }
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

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
