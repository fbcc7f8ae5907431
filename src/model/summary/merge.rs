//! Joining the summaries of shards into the summary of the whole run.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::record::ShardInfo;
use super::store::{SpecialRun, SummaryPart};
use super::{JobResult, Summary};
use crate::support::error::{Result, fail};
use crate::support::paths::{Shown, natural_key};
use crate::support::seams::Seams;
use crate::support::units::counted;

const MISSING_SHARDS_NAMED: usize = 10;

/// Each part comes with the file that it was read from, for messages.
pub fn merge(parts: Vec<(PathBuf, Summary)>, seams: Seams) -> Result<Summary> {
    check_same_run(&parts, seams)?;
    check_nothing_twice(&parts)?;
    check_no_shard_missing(&parts)?;
    let mut shards = Vec::from_iter(parts.into_iter().map(|(_, shard)| shard));
    check_job_count(&shards, seams)?;
    if shards.len() == 1 {
        let whole = Summary { shard: None, ..shards.remove(0) };
        return Ok(if whole.solutions.is_empty() { whole.with_solutions() } else { whole });
    }
    let mut merged = join(&mut shards).with_solutions();
    merged.solutions.sort_by_cached_key(|solution| natural_key(Path::new(&*solution.engine)));
    seams.all::<SummaryPart>().try_for_each(|part| (part.merge)(&mut merged, &shards))?;
    drop_repeats(&mut merged.notices, Clone::clone);
    merged.sort_faults();
    drop_repeats(&mut merged.failed_builds, Clone::clone);
    Ok(merged)
}

fn join(shards: &mut [Summary]) -> Summary {
    let folder = shards[0].folder.clone();
    for shard in shards.iter_mut().filter(|shard| shard.folder != folder) {
        for result in shard.results.iter_mut().filter(|result| result.folder.is_none()) {
            result.folder = shard.folder.clone();
        }
    }
    let mut merged = Summary { folder, ..Summary::of(take_results_in_order(shards)) };
    for shard in shards {
        // Shards run side by side.
        merged.wall_ns = merged.wall_ns.max(shard.wall_ns);
        merged.interrupted |= shard.interrupted;
        merged.partial |= shard.partial;
        merged.excluded = merged.excluded.max(shard.excluded);
        merged.strict |= shard.strict;
        merged.rerun_flags = shard.rerun_flags.clone();
        merged.kind = shard.kind;
        merged.left_out.append(&mut shard.left_out);
        merged.notices.append(&mut shard.notices);
        merged.failed_builds.append(&mut shard.failed_builds);
        merged.solutions.append(&mut shard.solutions);
    }
    merged
}

/// In the order that one run would have given them, which in a bundle is not the natural one.
fn take_results_in_order(shards: &mut [Summary]) -> Vec<JobResult> {
    let mut placed = Vec::new();
    for Summary { results, shard, .. } in shards {
        for (turn, result) in results.drain(..).enumerate() {
            let in_turn =
                |shard: &ShardInfo| turn.saturating_mul(shard.count).saturating_add(shard.index);
            let place = shard
                .as_ref()
                .map_or(0, |shard| shard.places.get(turn).copied().unwrap_or(in_turn(shard)));
            placed.push((place, result));
        }
    }
    placed.sort_by_cached_key(|(place, result)| {
        (*place, natural_key(Path::new(&result.id)), result.id.clone())
    });
    placed.into_iter().map(|(_, result)| result).collect()
}

/// Keeps the first of those that have one key.
pub fn drop_repeats<T, Key: Eq + Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> Key) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
}

fn check_same_run(parts: &[(PathBuf, Summary)], seams: Seams) -> Result<()> {
    let identity = |summary: &Summary| {
        let shard = summary.shard.as_ref().map(|shard| (shard.count, shard.suite.clone()));
        let of_parts =
            Vec::from_iter(seams.all::<SummaryPart>().map(|part| (part.identity)(summary)));
        (shard, summary.kind.expects_passes(), of_parts)
    };
    let [(first_path, first), others @ ..] = parts else { fail!("no summary was given") };
    if let Some((path, _)) = others.iter().find(|(_, other)| identity(other) != identity(first)) {
        let why = "their cases, options, shard counts or --balance differ";
        fail!("{} and {} are not shards of one run: {why}", first_path.shown(), path.shown());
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
            fail!("shard {index}/{count} is given twice, as {} and {}", twin.shown(), path.shown());
        }
        for result in &part.results {
            if let Some(twin) = job_files.insert(result.job(), path) {
                fail!("{} is in both {} and {}", result.id, twin.shown(), path.shown());
            }
        }
    }
    Ok(())
}

fn check_no_shard_missing(parts: &[(PathBuf, Summary)]) -> Result<()> {
    let Some(whole) = &parts[0].1.shard else { return Ok(()) };
    let given: Vec<usize> =
        parts.iter().filter_map(|(_, part)| Some(part.shard.as_ref()?.index)).collect();
    let missing =
        (1..=whole.count).filter(|index| !given.contains(index)).take(MISSING_SHARDS_NAMED);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{}", whole.count)).collect();
    if !missing.is_empty() {
        fail!("missing shard {}; give `report` the summary of every shard", missing.join(", "));
    }
    Ok(())
}

fn check_job_count(shards: &[Summary], seams: Seams) -> Result<()> {
    let special = SpecialRun::of(shards[0].kind, seams);
    if special.is_some_and(|run| shards.iter().any(run.may_lack_jobs)) {
        return Ok(());
    }
    let held: usize = shards.iter().map(|shard| shard.results.len()).sum();
    if let Some(whole) = shards[0].shard.as_ref().filter(|whole| whole.suite_cases != held) {
        fail!(
            "the shards hold {}, but their suite has {}",
            counted(held, "case"),
            whole.suite_cases
        );
    }
    Ok(())
}
