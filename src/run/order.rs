//! The order in which jobs start. Their results are always in the plan's order.

use std::cmp::Reverse;

use super::history::History;
use super::job::Job;
use crate::support::project::Project;

/// With more jobs than this the tail is short anyway, and asking for every size would cost more.
const SIZES_WORTH_ASKING: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Natural,
    /// So that no long case starts when the others are done.
    SlowestFirst,
    FailuresFirst,
}

impl Order {
    /// The jobs' indices, in this order.
    pub fn queue(self, jobs: &[Job], project: &Project) -> Vec<usize> {
        let mut queue = Vec::from_iter(0..jobs.len());
        if self == Self::Natural {
            return queue;
        }
        let history = History::load(project).unwrap_or_default();
        let knows_sizes = jobs.len() <= SIZES_WORTH_ASKING;
        if knows_sizes || history.knows_slow_cases() || self == Self::FailuresFirst {
            queue.sort_by_cached_key(|&index| {
                let Job { case, judge, .. } = &jobs[index];
                let id = case.id();
                let has_failed =
                    self == Self::FailuresFirst && history.has_failed(&judge.engine.name, &id);
                let size =
                    || project.absolute(&case.input).metadata().map_or(0, |found| found.len());
                Reverse((has_failed, history.time_if_slow(&id), knows_sizes.then(size)))
            });
        }
        queue
    }
}
