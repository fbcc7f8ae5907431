//! Joining the summaries of shards into the summary of their suite.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{BenchTotals, Summary};
use crate::discover::natural_key;
use crate::error::{Result, fail};
use crate::units::counted;

pub fn merge(mut parts: Vec<(PathBuf, Summary)>) -> Result<Summary> {
    check_belong_together(&parts)?;
    if parts.len() == 1 {
        return Ok(Summary { shard: None, ..parts.remove(0).1 });
    }
    let folder = parts[0].1.folder.clone();
    for (_, part) in parts.iter_mut().filter(|(_, part)| part.folder != folder) {
        for case in &mut part.cases {
            case.folder = case.folder.take().or_else(|| part.folder.clone());
        }
    }
    let mut cases: Vec<_> =
        parts.iter_mut().flat_map(|(_, part)| std::mem::take(&mut part.cases)).collect();
    cases.sort_by_cached_key(|case| (natural_key(Path::new(&case.id)), case.id.clone()));
    let mut merged = Summary { folder, ..Summary::of(cases) };
    for (_, part) in parts {
        // Shards run side by side.
        merged.wall_ns = merged.wall_ns.max(part.wall_ns);
        merged.interrupted |= part.interrupted;
        merged.partial |= part.partial;
        merged.strict |= part.strict;
        merged.rerun_flags = part.rerun_flags;
        add_new(&mut merged.warnings, part.warnings);
        add_new(&mut merged.failed_builds, part.failed_builds);
        merged.bench = part
            .bench
            .map(|bench| BenchTotals::of(&merged.cases, bench.base, bench.threshold_percent));
    }
    Ok(merged)
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !known.contains(item));
    known.extend(more);
}

fn check_belong_together(parts: &[(PathBuf, Summary)]) -> Result<()> {
    let kind = |summary: &Summary| {
        let shard = summary.shard.as_ref().map(|shard| (shard.count, shard.suite.clone()));
        (shard, summary.bench.as_ref().map(|bench| (bench.base.clone(), bench.threshold_percent)))
    };
    let [(first_path, first), ..] = parts else { fail!("no summary was given") };
    let (mut shards, mut owners) = (HashMap::new(), HashMap::new());
    for (path, part) in parts {
        let (first_path, name) = (first_path.display(), path.display());
        if kind(part) != kind(first) {
            fail!(
                "{first_path} and {name} are not shards of one run: their cases, options or shard counts differ"
            );
        }
        if let Some(shard) = &part.shard
            && let Some(twin) = shards.insert(shard.index, path)
        {
            fail!(
                "shard {}/{} is given twice, as {} and {name}",
                shard.index,
                shard.count,
                twin.display()
            );
        }
        for case in &part.cases {
            if let Some(twin) = owners.insert(&case.id, path) {
                fail!("{} is in both {} and {name}", case.id, twin.display());
            }
        }
    }
    let Some(shard) = &first.shard else { return Ok(()) };
    let missing = (1..=shard.count).filter(|index| !shards.contains_key(index)).take(10);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{}", shard.count)).collect();
    if !missing.is_empty() {
        fail!("missing shard {}; give `report` the summary of every shard", missing.join(", "));
    }
    if owners.len() != shard.suite_cases {
        fail!(
            "the shards hold {}, but their suite has {}",
            counted(owners.len(), "case"),
            shard.suite_cases
        );
    }
    Ok(())
}
