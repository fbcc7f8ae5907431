//! Building many engines at once.

use std::collections::HashSet;
use std::sync::Arc;

use super::{JobList, Observer, WorkerPool};
use crate::engine::{EngineCache, Executor, NamedSource, build_alone};
use crate::support::cancel::Cancel;
use crate::support::error::Result;

impl JobList {
    /// The engines that have a job, and their checkers, each once.
    pub fn programs(&self, engines: &EngineCache) -> Vec<Arc<NamedSource>> {
        let mut seen = HashSet::new();
        let used: HashSet<usize> = self.jobs.iter().map(|(_, index)| *index).collect();
        let mut programs = Vec::new();
        for assignment in (0..self.assignments.len())
            .filter(|index| used.contains(index))
            .map(|index| &self.assignments[index])
        {
            for helper in
                assignment.rules.judging.programs().filter(|helper| seen.insert(&helper.text))
            {
                let source = NamedSource::resolve(
                    helper,
                    &assignment.folder,
                    engines.settings(),
                    engines.solvers(),
                );
                programs.extend(source.map(Arc::new));
            }
            programs.extend(
                assignment.engine.iter().filter(|engine| seen.insert(&engine.name)).cloned(),
            );
        }
        programs
    }
}

/// Fills the cache. A program that cannot be built here is left for whoever asks for it, who knows
/// whether that is an error.
pub fn build_in_parallel(
    mut programs: Vec<Arc<NamedSource>>,
    engines: &mut EngineCache,
    pool: &WorkerPool,
    interrupt: &Cancel,
    observer: &mut dyn Observer,
) -> Result<()> {
    programs.retain(|program| !program.source.has_own_build_step());
    let settings = engines.settings();
    let solvers = engines.solvers();
    let cancel = interrupt.child();
    let build = |_: &mut Executor, index: usize| {
        Ok((index, build_alone(&programs[index], settings, solvers, &cancel).ok()))
    };
    observer.begin("building", Some(programs.len() as u64));
    pool.try_each(programs.len(), &cancel, build, |(index, engine)| {
        observer.advance(1);
        if let Some(engine) = engine {
            engines.add(&programs[index], engine);
        }
    })?;
    interrupt.check()
}
