//! What `generate` did, or would do.

use std::collections::HashMap;
use std::path::PathBuf;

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
    /// One may stand for many cases, and may have several lines.
    pub faults: Vec<String>,
    /// By the root of each recipe that has any.
    pub first_faults: HashMap<PathBuf, String>,
    pub warnings: Vec<String>,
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
    pub fn count(&self, wanted: Change) -> usize {
        self.changes.iter().filter(|(_, change)| *change == wanted).count()
    }

    pub fn has_changed_nothing(&self) -> bool {
        self.count(Change::Unchanged) == self.changes.len()
    }
}
