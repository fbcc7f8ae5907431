//! Joining the summaries of shards into the summary of the whole run.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::package::join_shards;
use super::{BenchTotals, Explanation, JobResult, Summary};
use crate::model::NoticeKind;
use crate::support::error::{Result, fail};
use crate::support::paths::natural_key;
use crate::support::units::counted;

const MISSING_SHARDS_NAMED: usize = 10;

/// Each part comes with the file that it was read from, for messages.
pub fn merge(mut parts: Vec<(PathBuf, Summary)>) -> Result<Summary> {
    check_same_run(&parts)?;
    check_nothing_twice(&parts)?;
    check_nothing_missing(&parts)?;
    if parts.len() == 1 {
        let whole = Summary { shard: None, ..parts.remove(0).1 };
        return Ok(if whole.solutions.is_empty() { whole.with_solutions() } else { whole });
    }
    let folder = parts[0].1.folder.clone();
    for (_, part) in parts.iter_mut().filter(|(_, part)| part.folder != folder) {
        for result in part.results.iter_mut().filter(|result| result.folder.is_none()) {
            result.folder = part.folder.clone();
        }
    }
    let results = take_results_in_order(&mut parts);
    let mut merged = Summary { folder, for_students: true, ..Summary::of(results) };
    let mut explanations = Vec::new();
    for (_, part) in parts {
        // Shards run side by side.
        merged.wall_ns = merged.wall_ns.max(part.wall_ns);
        merged.interrupted |= part.interrupted;
        merged.partial |= part.partial;
        merged.some_students |= part.some_students;
        merged.for_students &= part.for_students;
        merged.excluded = merged.excluded.max(part.excluded);
        merged.strict |= part.strict;
        merged.rerun_flags = part.rerun_flags;
        merged.notices.extend(part.notices);
        merged.failed_builds.extend(part.failed_builds);
        explanations.extend(part.bench.as_ref().and_then(|bench| bench.explanation.clone()));
        merged.bench = part.bench;
        merged.kind = part.kind;
        merged.score_groups = part.score_groups;
        merged.packages.extend(part.packages);
        merged.solutions.extend(part.solutions);
    }
    if merged.score_groups.iter().any(|group| group.grader_arguments.is_some()) {
        let why = "no score is known, since a merge does not run the package's own grader";
        merged.notices.push(NoticeKind::DOUBTFUL_SCORE.says(why));
    }
    drop_repeats(&mut merged.notices, Clone::clone);
    merged.sort_faults();
    drop_repeats(&mut merged.failed_builds, Clone::clone);
    if merged.kind.has_expectations() {
        // A shard runs whole solutions, so what it found of each stands.
        join_shards(&mut merged);
        merged.rank_solutions();
        return Ok(merged);
    }
    drop_repeats(&mut merged.packages, |package| package.path.clone());
    let explanation = of_largest_change(explanations, &merged.results);
    merged.bench =
        merged.bench.take().map(|bench| BenchTotals { explanation, ..bench }.of(&merged));
    let mut merged = merged.with_solutions();
    merged.solutions.sort_by_cached_key(|solution| natural_key(Path::new(&*solution.engine)));
    merged.rank_solutions();
    Ok(merged)
}

/// In the order that one run would have given them, which in a package is not the natural one.
fn take_results_in_order(parts: &mut [(PathBuf, Summary)]) -> Vec<JobResult> {
    let mut placed = Vec::new();
    let mut case_places = HashMap::new();
    for (_, part) in parts {
        for (turn, result) in part.results.drain(..).enumerate() {
            let next = case_places.len();
            let place = match &part.shard {
                // Each of these shards has all the cases of the solutions that it ran.
                _ if part.kind.has_expectations() => {
                    *case_places.entry(result.id.clone()).or_insert(next)
                }
                Some(shard) => turn.saturating_mul(shard.count).saturating_add(shard.index),
                None => 0,
            };
            placed.push((place, result));
        }
    }
    placed.sort_by_cached_key(|(place, result)| {
        (*place, natural_key(Path::new(&result.id)), result.id.clone())
    });
    placed.into_iter().map(|(_, result)| result).collect()
}

/// Each shard has explained its own largest change.
fn of_largest_change(explanations: Vec<Explanation>, results: &[JobResult]) -> Option<Explanation> {
    let with_result = |own: Explanation| {
        let result =
            results.iter().find(|result| result.id == own.id && result.engine == own.engine)?;
        Some((own, result))
    };
    let largest =
        explanations.into_iter().filter_map(with_result).max_by(|a, b| a.1.compare_changes(b.1));
    largest.map(|(explanation, _)| explanation)
}

/// Keeps the first of those that have one key.
fn drop_repeats<T, Key: Eq + Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> Key) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
}

fn check_same_run(parts: &[(PathBuf, Summary)]) -> Result<()> {
    let identity = |summary: &Summary| {
        let shard = summary.shard.as_ref().map(|shard| (shard.count, shard.suite.clone()));
        let bench = summary
            .bench
            .as_ref()
            .map(|bench| (bench.base.clone(), bench.threshold_percent, bench.gates.clone()));
        (shard, bench, summary.kind.has_expectations(), summary.score_groups.clone())
    };
    let [(first_path, first), others @ ..] = parts else { fail!("no summary was given") };
    if let Some((path, _)) = others.iter().find(|(_, other)| identity(other) != identity(first)) {
        let why = "their cases, options or shard counts differ";
        fail!("{} and {} are not shards of one run: {why}", first_path.display(), path.display());
    }
    Ok(())
}

fn check_nothing_twice(parts: &[(PathBuf, Summary)]) -> Result<()> {
    let mut shard_files = HashMap::new();
    let mut job_files = HashMap::new();
    for (path, part) in parts {
        if let Some(shard) = &part.shard
            && let Some(twin) = shard_files.insert(shard.index, path)
        {
            let (index, count) = (shard.index, shard.count);
            fail!(
                "shard {index}/{count} is given twice, as {} and {}",
                twin.display(),
                path.display()
            );
        }
        for result in &part.results {
            if let Some(twin) = job_files.insert(result.job(), path) {
                fail!("{} is in both {} and {}", result.id, twin.display(), path.display());
            }
        }
    }
    Ok(())
}

fn check_nothing_missing(parts: &[(PathBuf, Summary)]) -> Result<()> {
    let Some(whole) = &parts[0].1.shard else { return Ok(()) };
    let given: Vec<usize> =
        parts.iter().filter_map(|(_, part)| Some(part.shard.as_ref()?.index)).collect();
    let missing =
        (1..=whole.count).filter(|index| !given.contains(index)).take(MISSING_SHARDS_NAMED);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{}", whole.count)).collect();
    if !missing.is_empty() {
        fail!("missing shard {}; give `report` the summary of every shard", missing.join(", "));
    }
    let held: usize = parts.iter().map(|(_, part)| part.results.len()).sum();
    // A package that could not be verified has no results, and its error fails the merge.
    let has_error =
        parts.iter().flat_map(|(_, part)| &part.packages).any(|own| own.error().is_some());
    if held != whole.suite_cases && !has_error {
        fail!(
            "the shards hold {}, but their suite has {}",
            counted(held, "case"),
            whole.suite_cases
        );
    }
    Ok(())
}
