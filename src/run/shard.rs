//! Dealing jobs to shards, and what the shards of one run have in common, by which a merge knows that they belong together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use crate::config::{Rules, Settings, Shard};
use crate::model::JobId;
use crate::model::summary::{ShardInfo, Summary};
use crate::support::digest::digest;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::units::Nanos;

/// About what a job costs beyond its program's own time.
const UNTIMED_PART: Nanos = Nanos(100_000);

/// Each job is a text that names its case, with the place of its engine's name and rules among the `assignments`.
pub fn describe<'a>(
    Shard { index, count }: Shard,
    jobs: impl ExactSizeIterator<Item = (String, usize)>,
    assignments: impl Iterator<Item = (&'a str, &'a Rules)>,
    project: &Project,
) -> ShardInfo {
    // Shards may be checked out anywhere, on any system, and a command may name its program by a full path.
    let checkout = json(&project.root());
    let without_checkout = |text: String| {
        text.replace(r"\\", "/").replace(&checkout.trim_matches('"').replace(r"\\", "/"), "")
    };
    let digests =
        Vec::from_iter(assignments.map(|assignment| digest([without_checkout(json(&assignment))])));
    let suite_cases = jobs.len();
    let suite = digest(jobs.map(|(case, at)| format!("{case} {}", digests[at])));
    ShardInfo { index, count, suite, suite_cases, places: Vec::new() }
}

/// How long each job took in an earlier run.
pub struct Timings {
    /// By case, and then by engine.
    times: HashMap<String, BTreeMap<String, u64>>,
    /// What a case that is not among them is taken to need.
    mean: u64,
}

impl Timings {
    /// Those of the summary that `--balance` names, if it names one.
    pub fn to_balance(settings: &Settings) -> Result<Option<Self>> {
        let Some(path) = &settings.selection.balance else { return Ok(None) };
        let summary = Summary::read(path, settings.seams)?;
        if summary.shard.as_ref().is_some_and(|shard| shard.count > 1) {
            fail!(
                "--balance needs the summary of a whole run, and {} is one shard's; `caserun report --json` merges them",
                path.shown()
            );
        }
        let timed = Vec::from_iter(
            summary.results.iter().filter_map(|result| Some((result, result.wall_ns?.0))),
        );
        let mean = mean_of(timed.iter().map(|(_, time)| *time)).unwrap_or(0);
        let mut times: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for (result, time) in timed {
            times.entry(result.id.clone()).or_default().insert(result.engine.to_string(), time);
        }
        Ok(Some(Self { times, mean }))
    }

    pub fn has(&self, case: &str) -> bool {
        self.times.contains_key(case)
    }

    /// In nanoseconds. An engine that is new is taken to be like the others.
    pub fn of(&self, JobId { engine, case }: JobId) -> u64 {
        let of_case = self.times.get(case);
        let known = of_case.and_then(|times| {
            times.get(engine).copied().or_else(|| mean_of(times.values().copied()))
        });
        known.unwrap_or(self.mean).saturating_add(UNTIMED_PART.0)
    }
}

fn mean_of(times: impl ExactSizeIterator<Item = u64>) -> Option<u64> {
    let count = times.len() as u64;
    times.fold(0, u64::saturating_add).checked_div(count)
}

/// The shard, from 1, for each piece of work. The longest that is left goes to the shard that has
/// least, so pieces of one length are dealt in turn.
pub fn deal(times: &[u64], shards: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..times.len());
    order.sort_by_key(|&piece| Reverse(times[piece]));
    let mut loads =
        BinaryHeap::from_iter((1..=shards.min(times.len())).map(|shard| Reverse((0_u64, shard))));
    let mut dealt = vec![0; times.len()];
    for piece in order {
        let Some(mut least) = loads.peek_mut() else { break };
        let Reverse((load, shard)) = &mut *least;
        *load = load.saturating_add(times[piece]);
        dealt[piece] = *shard;
    }
    dealt
}

/// The same for jobs, each with its suite if that is serial. The cases of such a suite build on each
/// other, so they are one piece of work.
pub fn deal_jobs(jobs: impl Iterator<Item = (u64, Option<usize>)>, shards: usize) -> Vec<usize> {
    let (mut times, mut piece_of_suite) = (Vec::new(), HashMap::new());
    let pieces = Vec::from_iter(jobs.map(|(time, suite)| {
        let piece =
            suite.map_or(times.len(), |suite| *piece_of_suite.entry(suite).or_insert(times.len()));
        times.resize(times.len().max(piece + 1), 0_u64);
        times[piece] = times[piece].saturating_add(time);
        piece
    }));
    let dealt = deal(&times, shards);
    pieces.into_iter().map(|piece| dealt[piece]).collect()
}

impl ShardInfo {
    /// Shards that were balanced by different timings would have some jobs twice, and lack others.
    pub fn dealt_as(self, dealt: &[usize]) -> Self {
        let is_in_turn =
            dealt.iter().enumerate().all(|(place, &shard)| shard == place % self.count + 1);
        if is_in_turn { self } else { Self { suite: digest([self.suite, json(&dealt)]), ..self } }
    }
}

/// A path that is not UTF-8 cuts the text short, which is the same in every shard.
fn json(value: &impl serde::Serialize) -> String {
    let mut text = Vec::new();
    let _ = serde_json::to_writer(&mut text, value);
    String::from_utf8_lossy(&text).into_owned()
}
