//! Building many engines at once.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::job_list::{Assignment, JobList};
use super::observer::Observer;
use super::pool::WorkerPool;
use crate::engine::{EngineCache, Executor, NamedSource, Resolver, build_alone};
use crate::support::error::Result;

impl JobList {
    /// The engines that have a job, and their checkers and validators.
    pub fn programs(&self, engines: &mut EngineCache) -> Result<Vec<Arc<NamedSource>>> {
        let used: BTreeSet<usize> = self.jobs.iter().map(|(_, index)| *index).collect();
        let mut programs = Vec::new();
        for Assignment { engine, rules, folder, .. } in used.iter().map(|&at| &self.assignments[at])
        {
            for helper in rules.judging.programs().chain(&rules.validator) {
                programs.push(engines.resolve(helper, folder)?);
            }
            programs.extend(engine.clone());
        }
        Ok(programs)
    }
}

/// Fills the cache, but for programs with a build step of their own, which may be a shared one.
pub fn build_in_parallel(
    mut programs: Vec<Arc<NamedSource>>,
    engines: &mut EngineCache,
    pool: &WorkerPool,
    observer: &mut dyn Observer,
) -> Result<()> {
    let mut seen = HashSet::new();
    programs.retain(|program| !program.source.has_own_build_step() && seen.insert(program.id()));
    let interrupt = engines.resolver().cancel;
    let cancel = interrupt.child();
    let resolver = Resolver { cancel: &cancel, ..engines.resolver() };
    let build = |_: &mut Executor, index: usize| build_alone(&programs[index], resolver);
    observer.begin("building", Some(programs.len() as u64));
    pool.try_each(programs.len(), &cancel, build, |engine| {
        observer.advance(1);
        engines.add(engine);
    })?;
    interrupt.check()
}
