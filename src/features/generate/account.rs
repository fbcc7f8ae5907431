//! What `generate` did, or would do.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::model::{Notice, NoticeKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    /// Makes every case afresh, and writes none.
    Check,
}

#[derive(Default)]
pub struct Account {
    /// A case is known by its input. The paths start from the project's root.
    pub changes: Vec<(PathBuf, Change)>,
    /// A fault may stand for many cases, and may have several lines.
    pub notices: Vec<Notice>,
    /// By the root of each recipe that has any.
    pub first_faults: HashMap<PathBuf, Notice>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Change {
    Unchanged,
    Created,
    Replaced,
    Removed,
    Failed,
}

impl Account {
    pub fn faults(&self) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(|notice| notice.is_fault())
    }

    pub fn add_fault(&mut self, why: impl ToString) {
        self.notices.push(NoticeKind::NOT_GENERATED.says(why.to_string()));
    }

    pub fn count(&self, wanted: Change) -> usize {
        self.changes.iter().filter(|(_, change)| *change == wanted).count()
    }

    pub fn has_changed_nothing(&self) -> bool {
        self.count(Change::Unchanged) == self.changes.len()
    }
}

impl NoticeKind {
    /// A case is not what its recipe makes.
    pub const STALE: Self = Self::fault("stale");

    /// A recipe could not be carried out.
    pub const NOT_GENERATED: Self = Self::fault("not-generated");

    /// What a validator or an accepted solution needs is not installed.
    pub const MISSING_TOOL: Self = Self::fault("missing-tool");
}
