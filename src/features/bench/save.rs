//! `bench --save`

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::features::versions::Draft;
use crate::model::summary::Summary;
use crate::program::{Executor, ProgramCache};
use crate::run::{ReadLog, RunPlan};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};

/// Keeps every engine of a run under `name`, once its copy has passed a case that it passed.
pub fn save(
    name: &str,
    plan: &RunPlan,
    summary: &Summary,
    cache: &mut ProgramCache,
    interrupt: &Cancel,
) -> Result<()> {
    let project = &cache.settings().project;
    let mut draft = Draft::new(project, interrupt)?;
    let mut executor = Executor::new(project, 1);
    let mut by_build: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (job, result) in plan.jobs.iter().zip(&summary.results) {
        let engine = &job.judge.engine;
        let prepare = job.judge.rules.invocation.prepare.as_ref().map(|code| &code.text);
        by_build
            .entry((engine.full_name(), &engine.reference.build, prepare))
            .or_default()
            .push((job, result));
    }
    for ((engine, ..), jobs) in by_build {
        let passed = jobs.into_iter().filter(|(_, result)| result.verdict.is_pass());
        let log = ReadLog::default();
        for (job, _) in passed.clone().filter(|(job, _)| job.judge.engine.solver().is_none()) {
            log.add(job.observe(&mut executor, interrupt)?.1);
        }
        let Some((quickest, _)) = passed.min_by_key(|(_, result)| result.time()) else {
            fail!("cannot keep {engine}: it passed no case");
        };
        let copy = draft.add(
            &cache.as_executable(&quickest.judge.engine, None)?,
            &quickest.judge.rules.invocation,
            &log.take(),
        )?;
        let verdict = quickest.with_engine(Arc::new(copy)).run(&mut executor, interrupt)?.verdict();
        if !verdict.is_pass() {
            let what = format!("away from this folder it gets {verdict} on {}", quickest.case.id());
            let advice = "give -e the binary or the source file";
            fail!(
                "cannot keep {engine}: {what}, so it needs files that its command does not name; {advice}"
            );
        }
    }
    draft.keep(name)
}
