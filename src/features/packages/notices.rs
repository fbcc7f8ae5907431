//! The kinds of notice that only packages have.

use crate::model::{Location, Notice, NoticeKind};

impl NoticeKind {
    /// The name of something that bears on a verdict is nearly right, so it is not read.
    pub const MISSPELT: Self = Self::fault("misspelt");

    /// A package's data fail its own checks.
    pub const BAD_DATA: Self = Self::fault("bad-data");

    /// A package declares a check of itself that is not made. Only `verify` says so.
    pub const SKIPPED_CHECK: Self = Self::fault("skipped-check");

    /// A package's setting cannot be read.
    pub const BAD_VALUE: Self = Self::warning("bad-value");

    /// A part of a package has no effect on how it is checked. Only `verify` says so.
    pub const IDLE_PART: Self = Self::warning("idle-part");
}

impl Location {
    pub fn unverified(self, message: impl Into<String>) -> Notice {
        self.notice(NoticeKind::IDLE_PART, message)
    }
}

impl Notice {
    /// Whether it matters only to somebody who checks a problem as a whole.
    pub fn is_for_the_jury(&self) -> bool {
        [NoticeKind::IDLE_PART, NoticeKind::SKIPPED_CHECK].contains(&self.kind)
    }
}
