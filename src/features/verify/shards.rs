//! Dealing a contest's solutions out to shards. A finding on a solution needs all of its cases, so
//! a solution is never split.

use std::collections::{HashMap, HashSet};

use super::problem::ProblemToVerify;
use super::timed_runs::must_derive_limit;
use crate::config::{Settings, Shard};
use crate::features::packages::SplitPackage;
use crate::model::JobId;
use crate::model::summary::{ShardInfo, drop_repeats};
use crate::run::{Timings, deal, describe_shard};
use crate::support::error::Result;

/// What the shards have in common. `problems` are those of the whole run.
pub fn describe(shard: Shard, problems: &[&ProblemToVerify], settings: &Settings) -> ShardInfo {
    let names_of = |problem: &ProblemToVerify| {
        Vec::from_iter(problem.solutions.iter().map(|solution| &*solution.engine.text)).join("\n")
    };
    let names = Vec::from_iter(problems.iter().map(|problem| names_of(problem)));
    let mut assignments = Vec::new();
    let mut cases = Vec::new();
    for (problem, names) in problems.iter().zip(&names) {
        for group in &problem.selected.groups {
            cases.extend(group.cases.iter().map(|case| (case.id(), assignments.len())));
            assignments.push((&**names, &group.rules));
        }
    }
    let jobs = |problem: &&ProblemToVerify| {
        let engines: HashSet<_> =
            problem.solutions.iter().map(|solution| &solution.engine.text).collect();
        engines.len() * problem.selected.groups.iter().map(|group| group.cases.len()).sum::<usize>()
    };
    let info = describe_shard(shard, cases.into_iter(), assignments.into_iter(), &settings.project);
    ShardInfo { suite_cases: problems.iter().map(jobs).sum(), ..info }
}

/// A limit that is derived would differ from shard to shard, and the verdicts with it.
fn stays_whole(problem: &ProblemToVerify, settings: &Settings) -> bool {
    problem.solutions.is_empty() || must_derive_limit(problem.package.as_deref(), settings)
}

/// One for each of its solutions, or one for the whole. With no timings, all are alike.
fn times_of_pieces(
    problem: &ProblemToVerify,
    timings: Option<&Timings>,
    settings: &Settings,
) -> Vec<u64> {
    let mut engines =
        Vec::from_iter(problem.solutions.iter().map(|solution| &*solution.engine.text));
    drop_repeats(&mut engines, |engine| *engine);
    let pieces = if stays_whole(problem, settings) {
        vec![&engines[..]]
    } else {
        engines.chunks(1).collect()
    };
    let time = |engines: &[&str], timings: &Timings| {
        let ids =
            problem.selected.groups.iter().flat_map(|group| &group.cases).map(|case| case.id());
        let of_case = |case: String| {
            Vec::from_iter(engines.iter().map(|engine| timings.of(JobId { engine, case: &case })))
        };
        ids.flat_map(of_case).fold(0, u64::saturating_add)
    };
    pieces.into_iter().map(|engines| timings.map_or(1, |timings| time(engines, timings))).collect()
}

/// Hands out one thing after another.
pub struct Dealer {
    shard: Shard,
    /// The shard of each thing that is still to come.
    dealt: std::vec::IntoIter<usize>,
}

impl Dealer {
    /// `problems` are all that it will be asked about, in that order. One that is absent could not be read.
    pub fn new<'a>(
        shard: Shard,
        problems: impl Iterator<Item = Option<&'a ProblemToVerify>>,
        settings: &Settings,
    ) -> Result<Self> {
        let timings = Timings::to_balance(settings)?;
        let times = problems.flat_map(|problem| {
            problem.map_or(vec![1], |problem| times_of_pieces(problem, timings.as_ref(), settings))
        });
        Ok(Self { shard, dealt: deal(&Vec::from_iter(times), shard.count).into_iter() })
    }

    pub fn dealt(&self) -> &[usize] {
        self.dealt.as_slice()
    }

    pub fn is_next_ours(&mut self) -> bool {
        self.dealt.next() == Some(self.shard.index)
    }

    /// This shard's part of the problem, if it has one. The data go with the first solution.
    pub fn share_of(
        &mut self,
        mut problem: ProblemToVerify,
        settings: &Settings,
    ) -> Option<ProblemToVerify> {
        if stays_whole(&problem, settings) {
            return self.is_next_ours().then_some(problem);
        }
        let mut is_ours = HashMap::new();
        for solution in &problem.solutions {
            is_ours.entry(solution.engine.text.clone()).or_insert_with(|| self.is_next_ours());
        }
        problem.scope.checks_data &= is_ours[&problem.solutions[0].engine.text];
        problem.solutions.retain(|solution| is_ours[&solution.engine.text]);
        problem.report.split = is_ours.values().any(|is| !is).then(SplitPackage::default);
        (!problem.solutions.is_empty()).then_some(problem)
    }
}
