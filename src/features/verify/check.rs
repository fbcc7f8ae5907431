//! Whether a solution did what was expected of it, as a summary holds that.

use serde::{Deserialize, Serialize};

use crate::model::summary::{RunKind, Solution};
use crate::model::{Level, Notice, NoticeKind};
use crate::support::name::Name;
use crate::support::text::Printable;

/// The kind of run in which a solution is right if it behaves as it was filed.
pub const VERIFY: RunKind = RunKind::Special(Name("verify"));

impl Solution {
    pub fn check(&self) -> Option<&ExpectationCheck> {
        self.extras.get()
    }

    pub fn as_expected(&self) -> Option<bool> {
        self.check()?.as_expected
    }

    /// `filed as WA, but no case is WA`
    pub fn unmet_expectation(&self) -> Option<String> {
        let check = self.check().filter(|check| check.as_expected == Some(false))?;
        let filed_as = check.expected.strip_prefix("as ").unwrap_or(&check.expected);
        Some(format!("filed as {filed_as}, but {}", check.remark.as_deref().unwrap_or_default()))
    }
}

/// Whether a solution did what was expected of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExpectationCheck {
    /// The path of its package.
    pub package: Printable,
    pub expected: Printable,
    /// Absent if it was not run, or nothing was said of it.
    pub as_expected: Option<bool>,
    /// Why not.
    pub remark: Option<Printable>,
    /// The id of the case that shows it, if one does.
    pub counterexample: Option<String>,
}

impl NoticeKind {
    /// A solution does not behave as it is filed.
    pub const NOT_AS_FILED: Self = Self::fault("not-as-filed");

    /// A package's validators or its time limit are weaker than a jury would want.
    pub const WEAK_CHECK: Self = Self::warning("weak-check");

    /// A solution that is not filed as accepted could not be run.
    pub const SKIPPED_SOLUTION: Self = Self::warning("skipped-solution");
}

impl Notice {
    /// As `verify` takes it, for which a package that is not whole is a fault.
    pub fn for_the_jury(self) -> Self {
        let kinds = [NoticeKind::ORPHAN, NoticeKind::HALF_PACKAGE, NoticeKind::BAD_VALUE];
        if kinds.contains(&self.kind) { self.at_level(Level::Fault) } else { self }
    }
}
