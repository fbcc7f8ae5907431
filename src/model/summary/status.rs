//! The exit code.

use crate::model::{Notice, NoticeKind};

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Passed = 0,
    /// A case did not pass, there is a fault, or a search found a disagreement.
    Failed = 1,
    /// The tool could not do what was asked.
    Broken = 2,
    Slower = 3,
    NoCases = 4,
    Interrupted = 130,
}

impl Status {
    /// That of a command to which nothing else has happened.
    pub fn after<'a>(notices: impl IntoIterator<Item = &'a Notice>, is_strict: bool) -> Self {
        let failing = Vec::from_iter(notices.into_iter().filter(|notice| fails(notice, is_strict)));
        if failing.iter().any(|notice| notice.kind == NoticeKind::ERROR) {
            Self::Broken
        } else if failing.is_empty() {
            Self::Passed
        } else {
            Self::Failed
        }
    }
}

pub fn fails(notice: &Notice, is_strict: bool) -> bool {
    notice.is_fault() || is_strict && notice.is_warning()
}
