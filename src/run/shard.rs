//! Dealing jobs to shards, and what the shards of one run have in common, by which a merge knows that they belong together.

use std::collections::HashMap;

use crate::config::{Rules, Shard};
use crate::model::summary::ShardInfo;
use crate::support::digest::digest;
use crate::support::project::Project;

/// Each job is a text that names its case, with the place of its engine's name and rules among the `assignments`.
pub fn describe<'a>(
    Shard { index, count }: Shard,
    jobs: impl ExactSizeIterator<Item = (String, usize)>,
    assignments: impl Iterator<Item = (&'a str, &'a Rules)>,
    project: &Project,
) -> ShardInfo {
    // Shards may be checked out anywhere, and a command may name its program by a full path.
    let checkout = json(&project.root());
    let without_checkout = |text: String| text.replace(checkout.trim_matches('"'), "");
    let digests =
        Vec::from_iter(assignments.map(|assignment| digest([without_checkout(json(&assignment))])));
    let suite_cases = jobs.len();
    let suite = digest(jobs.map(|(case, at)| format!("{case} {}", digests[at])));
    ShardInfo { index, count, suite, suite_cases, places: Vec::new() }
}

/// The places, from 1, of the jobs that this shard gets. Each job comes with its suite, if that is serial.
/// They are dealt in turn, but the cases of a serial suite build on each other, so they follow its first.
pub fn deal(shard: Shard, serial_suites: impl Iterator<Item = Option<usize>>) -> Vec<usize> {
    let mut shard_of_suite = HashMap::new();
    let is_ours = |&(place, suite): &(usize, Option<usize>)| {
        let in_turn = (place - 1) % shard.count + 1;
        suite.map_or(in_turn, |suite| *shard_of_suite.entry(suite).or_insert(in_turn))
            == shard.index
    };
    (1..).zip(serial_suites).filter(is_ours).map(|(place, _)| place).collect()
}

/// A path that is not UTF-8 cuts the text short, which is the same in every shard.
fn json(value: &impl serde::Serialize) -> String {
    let mut text = Vec::new();
    let _ = serde_json::to_writer(&mut text, value);
    String::from_utf8_lossy(&text).into_owned()
}
