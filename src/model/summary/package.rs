//! What `verify` found of a package, and how the findings of its shards are joined.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::stored_notices;
use super::{JobResult, Summary};
use crate::model::{Notice, NoticeKind, Verdict};
use crate::support::paths::natural_key;
use crate::support::text::Printable;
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
    #[serde(flatten, with = "stored_notices::of_a_package")]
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

    /// Adds what another shard found of the same package.
    fn add(&mut self, other: Self) {
        self.suggested_time_limit_ns =
            self.suggested_time_limit_ns.max(other.suggested_time_limit_ns);
        self.time_limit_ns = self.time_limit_ns.max(other.time_limit_ns);
        self.slowest_accepted_ns = self.slowest_accepted_ns.max(other.slowest_accepted_ns);
        self.fastest_slow_ns = self.fastest_slow_ns.into_iter().chain(other.fastest_slow_ns).min();
        self.valid_inputs += other.valid_inputs;
        self.duplicates.extend(other.duplicates);
        let known: HashSet<Notice> = self.notices.iter().cloned().collect();
        self.notices.extend(other.notices.into_iter().filter(|notice| !known.contains(notice)));
        if let (Some(own), Some(other)) = (&mut self.split, other.split) {
            own.lack_of_accepted = other.lack_of_accepted.and(own.lack_of_accepted.take());
            own.has_untimed_solution |= other.has_untimed_solution;
        }
    }
}

/// The cases that no wrong solution fails. A case that some solution skipped cannot be called idle,
/// and no case can if every solution is right.
pub fn idle_cases<'a>(results: impl Iterator<Item = &'a JobResult> + Clone) -> Vec<String> {
    let is_caught = |verdict: Verdict| verdict.blames_engine() || verdict == Verdict::Skipped;
    let caught = results.clone().filter(|result| is_caught(result.verdict));
    let useful: HashSet<_> = caught.map(|result| &result.id).collect();
    let mut seen = HashSet::new();
    let ids = results.map(|result| &result.id).filter(|id| seen.insert(*id));
    ids.filter(|id| !useful.is_empty() && !useful.contains(id)).cloned().collect()
}

/// For a merged summary, which has all its shards' packages and solutions one after another.
pub fn join_shards(summary: &mut Summary) {
    let mut by_path: BTreeMap<PathBuf, PackageReport> = BTreeMap::new();
    for package in summary.packages.drain(..) {
        match by_path.get_mut(Path::new(&*package.path)) {
            Some(known) => known.add(package),
            None => drop(by_path.insert(PathBuf::from(&*package.path), package)),
        }
    }
    summary.solutions.sort_by_cached_key(|solution| natural_key(Path::new(&*solution.engine)));
    let checks =
        summary.solutions.iter().filter_map(|own| Some((&own.engine, own.check.as_ref()?)));
    let packages: HashMap<_, _> = checks.map(|(engine, check)| (engine, &check.package)).collect();
    let mut results: HashMap<_, Vec<_>> = HashMap::new();
    for result in &summary.results {
        results.entry(packages.get(&result.engine).copied()).or_default().push(result);
    }
    for mut package in by_path.into_values() {
        if let Some(split) = package.split.take().filter(|_| !summary.interrupted) {
            if let Some(lack) = split.lack_of_accepted {
                package.add_fault(&*lack);
            }
            package.suggested_time_limit_ns.take_if(|_| split.has_untimed_solution);
            let own = results.get(&Some(&package.path)).map_or(&[][..], Vec::as_slice);
            package.idle_cases =
                if summary.partial { Vec::new() } else { idle_cases(own.iter().copied()) };
        }
        summary.packages.push(package);
    }
}
