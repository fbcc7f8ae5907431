//! Building many engines at once.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::job_list::{Assignment, JobList};
use super::observer::Observer;
use super::pool::WorkerPool;
use crate::program::{
    Executor, HeaderUse, NamedSource, ProgramCache, Resolver, build_alone,
    could_use_precompiled_header,
};
use crate::support::error::Result;

/// Precompiling costs about as much as it saves on this many.
const SOURCES_WORTH_A_HEADER: usize = 4;

impl JobList {
    /// The engines that have a job, and their checkers and validators.
    pub fn programs(&self, cache: &mut ProgramCache) -> Result<Vec<Arc<NamedSource>>> {
        let used: BTreeSet<usize> = self.jobs.iter().map(|(_, index)| *index).collect();
        let mut programs = Vec::new();
        for Assignment { engine, rules, folder, .. } in used.iter().map(|&at| &self.assignments[at])
        {
            for helper in rules.judging.programs().chain(&rules.validator) {
                programs.push(cache.resolve(helper, folder)?);
            }
            programs.extend(engine.clone());
        }
        Ok(programs)
    }
}

/// Fills the cache, but for programs with a build step of their own, which may be a shared one.
pub fn build_in_parallel(
    mut programs: Vec<Arc<NamedSource>>,
    cache: &mut ProgramCache,
    pool: &WorkerPool,
    observer: &mut dyn Observer,
) -> Result<()> {
    let mut seen = HashSet::new();
    programs.retain(|program| {
        !program.source.has_own_build_step() && !cache.has(program) && seen.insert(program.id())
    });
    let (mut users, others): (Vec<_>, Vec<_>) =
        programs.into_iter().partition(|program| could_use_precompiled_header(&program.source));
    let header =
        if users.len() >= SOURCES_WORTH_A_HEADER { HeaderUse::Shared } else { HeaderUse::Own };
    // The first may have to make the header, so its other users come last and do not wait for it.
    let later_users = users.split_off(users.len().min(1));
    let programs = [users, others, later_users].concat();
    let interrupt = cache.resolver().cancel;
    let cancel = interrupt.child();
    let resolver = Resolver { cancel: &cancel, ..cache.resolver() };
    let build = |_: &mut Executor, index: usize| build_alone(&programs[index], header, resolver);
    observer.begin("building", Some(programs.len() as u64));
    pool.try_each(programs.len(), &cancel, build, |engine| {
        observer.advance(1);
        cache.add(engine);
    })?;
    interrupt.check()
}
