//! What a summary says of each package.

use serde::{Deserialize, Serialize};

use super::stored_notices;
use crate::cases::{DescribedBundle, SelectedCases};
use crate::model::summary::{Summary, SummaryPart, drop_repeats};
use crate::model::{Notice, NoticeKind};
use crate::program::Resolver;
use crate::support::error::Result;
use crate::support::project::Project;
use crate::support::text::{Printable, path_text};
use crate::support::units::Nanos;

/// Outside `verify`, only its path, description and time limit are known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageReport {
    pub path: Printable,
    pub description: Printable,
    pub time_limit_ns: Option<Nanos>,
    pub suggested_time_limit_ns: Option<Nanos>,
    /// The longest time of any solution that must keep to the limit.
    pub slowest_accepted_ns: Option<Nanos>,
    /// The least by which a solution that must break the limit does so, as far as it was run.
    pub fastest_slow_ns: Option<Nanos>,
    pub valid_inputs: usize,
    /// The ids of the cases that no wrong solution fails.
    pub idle_cases: Vec<String>,
    /// Sets of cases whose inputs are equal.
    pub duplicates: Vec<Vec<String>>,
    /// Its faults, and notes such as what this run could not check.
    #[serde(flatten, with = "stored_notices")]
    pub notices: Vec<Notice>,
    /// Present in a shard that ran only some of its solutions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<SplitPackage>,
}

/// What a merge needs of a package whose solutions were dealt out to several shards.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SplitPackage {
    /// This shard had no accepted solution. That is a fault, in these words, if no other had one.
    pub lack_of_accepted: Option<Printable>,
    /// Whether one that must keep to the limit had to be stopped, so that no limit can be suggested.
    pub has_untimed_solution: bool,
}

impl PackageReport {
    pub fn faults(&self) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(|notice| notice.is_fault())
    }

    /// Why it could not be verified at all.
    pub fn error(&self) -> Option<&Notice> {
        self.notices.iter().find(|notice| notice.kind == NoticeKind::ERROR)
    }

    pub fn add_fault(&mut self, message: impl Into<String>) {
        self.notices.push(NoticeKind::BAD_DATA.says(message));
    }

    pub fn add_note(&mut self, message: impl Into<String>) {
        self.notices.push(Notice::note(message));
    }

    pub fn of(
        DescribedBundle { bundle, description }: &DescribedBundle,
        project: &Project,
    ) -> Self {
        Self {
            path: Printable::of(path_text(&project.relative(&bundle.root))),
            description: Printable::of(description),
            time_limit_ns: bundle.options.time_limit,
            ..Self::default()
        }
    }
}

pub const PART: SummaryPart = SummaryPart {
    read: |summary| summary.extras.read::<Stored>(),
    identity: |_| serde_json::Value::Null,
    merge,
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    packages: Vec<PackageReport>,
}

impl Summary {
    pub fn packages(&self) -> &[PackageReport] {
        self.extras.get::<Stored>().map_or(&[], |stored| &stored.packages)
    }

    pub fn set_packages(&mut self, packages: Vec<PackageReport>) {
        self.extras.store(Stored { packages });
    }
}

pub fn add_reports(selected: &mut SelectedCases, resolver: Resolver) -> Result<()> {
    let report = |described| PackageReport::of(described, &resolver.settings.project);
    selected.extras.store(Stored { packages: selected.described.iter().map(report).collect() });
    Ok(())
}

fn merge(merged: &mut Summary, shards: &[Summary]) -> Result<()> {
    let mut packages = Vec::from_iter(shards.iter().flat_map(Summary::packages).cloned());
    drop_repeats(&mut packages, |package| package.path.clone());
    merged.set_packages(packages);
    Ok(())
}
