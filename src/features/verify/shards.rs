//! Dealing a contest's solutions out to shards. A finding on a solution needs all of its cases, so
//! a solution is never split.

use std::collections::{HashMap, HashSet};

use super::problem::ProblemToVerify;
use super::timed_runs::must_derive_limit;
use crate::config::{Settings, Shard};
use crate::features::packages::SplitPackage;
use crate::model::summary::ShardInfo;
use crate::run::describe_shard;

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

/// Hands out one thing after another, to each shard in turn.
pub struct Dealer {
    shard: Shard,
    dealt: usize,
}

impl Dealer {
    pub fn new(shard: Shard) -> Self {
        Self { shard, dealt: 0 }
    }

    pub fn is_next_ours(&mut self) -> bool {
        self.dealt += 1;
        (self.dealt - 1) % self.shard.count == self.shard.index - 1
    }

    /// This shard's part of the problem, if it has one. The data go with the first solution.
    pub fn share_of(
        &mut self,
        mut problem: ProblemToVerify,
        settings: &Settings,
    ) -> Option<ProblemToVerify> {
        // A limit that is derived would differ from shard to shard, and the verdicts with it.
        if problem.solutions.is_empty() || must_derive_limit(problem.package.as_deref(), settings) {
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
