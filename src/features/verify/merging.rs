//! Joining what the shards of a verification have found.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::check::{ExpectationCheck, VERIFY};
use crate::features::packages::PackageReport;
use crate::model::summary::{JobResult, SpecialRun, Summary, SummaryPart};
use crate::model::{Notice, Verdict};
use crate::support::error::Result;

pub const RUN: SpecialRun = SpecialRun {
    kind: VERIFY,
    // A package that could not be verified has no results, and its error fails the merge.
    may_lack_jobs: |shard| shard.packages().iter().any(|report| report.error().is_some()),
};

pub const PART: SummaryPart = SummaryPart {
    read: |summary| {
        summary
            .solutions
            .iter_mut()
            .try_for_each(|solution| solution.extras.read_if::<ExpectationCheck>("expected"))
    },
    identity: |_| serde_json::Value::Null,
    merge,
};

fn merge(merged: &mut Summary, shards: &[Summary]) -> Result<()> {
    if merged.kind != VERIFY {
        return Ok(());
    }
    let reports = shards.iter().flat_map(Summary::packages);
    let mut by_path: BTreeMap<PathBuf, PackageReport> = BTreeMap::new();
    for report in reports.cloned() {
        match by_path.get_mut(Path::new(&*report.path)) {
            Some(known) => known.add(report),
            None => drop(by_path.insert(PathBuf::from(&*report.path), report)),
        }
    }
    let package_of: HashMap<_, _> = merged
        .solutions
        .iter()
        .filter_map(|solution| Some((&solution.engine, &solution.check()?.package)))
        .collect();
    // Each shard has all the cases of the solutions that it ran, in their package's order.
    let first_places: HashMap<_, _> = merged
        .results
        .iter()
        .enumerate()
        .rev()
        .map(|(place, result)| (result.id.clone(), place))
        .collect();
    merged.results.sort_by_cached_key(|result| {
        (package_of.get(&result.engine).copied(), first_places[&result.id])
    });
    let mut results: HashMap<_, Vec<_>> = HashMap::new();
    for result in &merged.results {
        results.entry(package_of.get(&result.engine).copied()).or_default().push(result);
    }
    for package in by_path.values_mut() {
        let Some(split) = package.split.take().filter(|_| !merged.interrupted) else { continue };
        split.lack_of_accepted.iter().for_each(|lack| package.add_fault(&**lack));
        package.suggested_time_limit_ns.take_if(|_| split.has_untimed_solution);
        let results = results.get(&Some(&package.path)).map_or(&[][..], Vec::as_slice);
        package.idle_cases =
            if merged.partial { Vec::new() } else { idle_cases(results.iter().copied()) };
    }
    merged.set_packages(by_path.into_values().collect());
    Ok(())
}

impl PackageReport {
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
        if let (Some(split), Some(other)) = (&mut self.split, other.split) {
            split.lack_of_accepted = other.lack_of_accepted.and(split.lack_of_accepted.take());
            split.has_untimed_solution |= other.has_untimed_solution;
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
