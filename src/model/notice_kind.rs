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
    /// A case is not what its recipe makes.
    pub const STALE: Self = Self::fault("stale");
    /// A recipe could not be carried out.
    pub const NOT_GENERATED: Self = Self::fault("not-generated");
    /// Something that bears on a verdict is declared, and caserun does not obey it.
    pub const UNOBEYED: Self = Self::fault("unobeyed");
    /// The name of something that bears on a verdict is nearly right, so it is not read.
    pub const MISSPELT: Self = Self::fault("misspelt");
    /// Cases lie under a config that was not read.
    pub const UNREAD_CONFIG: Self = Self::fault("unread-config");
    /// Nearly any program would have passed.
    pub const NOTHING_COMPARED: Self = Self::fault("nothing-compared");
    /// What a validator or an accepted solution needs is not installed.
    pub const MISSING_TOOL: Self = Self::fault("missing-tool");
    /// A score is unknown, or breaks the rules of its package.
    pub const DOUBTFUL_SCORE: Self = Self::fault("doubtful-score");
    /// A line of the known failures does not hold.
    pub const WRONGLY_LISTED: Self = Self::fault("wrongly-listed");
    /// The sandbox lets a program read a case's files.
    pub const OPEN_CASE: Self = Self::fault("open-case");
    /// A case fails beside other cases, and passes alone.
    pub const INTERFERENCE: Self = Self::fault("interference");
    /// One engine is built from another's source.
    pub const BORROWED_SOURCE: Self = Self::fault("borrowed-source");
    /// A package's data fail its own checks.
    pub const BAD_DATA: Self = Self::fault("bad-data");
    /// A solution does not behave as it is filed.
    pub const NOT_AS_FILED: Self = Self::fault("not-as-filed");
    /// A package declares a check of itself that is not made. Only `verify` says so.
    pub const SKIPPED_CHECK: Self = Self::fault("skipped-check");
    /// An answer has no input.
    pub const ORPHAN: Self = Self::warning("orphan");
    /// A folder has only some parts of a package, and is run as plain cases.
    pub const HALF_PACKAGE: Self = Self::warning("half-package");
    /// A package's setting cannot be read.
    pub const BAD_VALUE: Self = Self::warning("bad-value");
    /// A file has no part in any case, by the rules of the layout or of the package's format.
    pub const STRAY_FILE: Self = Self::warning("stray-file");
    /// A setting applies to nothing, or is one that the package's format does not define.
    pub const IDLE_SETTING: Self = Self::warning("idle-setting");
    /// A part of a package has no effect on how it is checked. Only `verify` says so.
    pub const IDLE_PART: Self = Self::warning("idle-part");
    /// A flag or the config takes the place of a package's own setting.
    pub const OVERRIDE: Self = Self::warning("override");
    /// An input has a second answer, which says something else.
    pub const RIVAL_ANSWER: Self = Self::warning("rival-answer");
    /// A package's validators or its time limit are weaker than a jury would want.
    pub const WEAK_CHECK: Self = Self::warning("weak-check");
    /// A solution that is not filed as accepted could not be run.
    pub const SKIPPED_SOLUTION: Self = Self::warning("skipped-solution");
    /// The two sides of a benchmark were built with different flags.
    pub const UNLIKE_BUILDS: Self = Self::warning("unlike-builds");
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
