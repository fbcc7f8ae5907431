//! `bench --save`

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::saved::Draft;
use crate::engine::{EngineCache, Executor};
use crate::model::summary::Summary;
use crate::run::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};

/// Keeps every engine of a run under `name`, once its copy has passed a case that it passed.
pub fn save(
    name: &str,
    plan: &RunPlan,
    summary: &Summary,
    engines: &mut EngineCache,
    interrupt: &Cancel,
) -> Result<()> {
    let project = &engines.settings().project;
    let mut draft = Draft::new(project)?;
    let mut executor = Executor::new(project, 1);
    for engine in BTreeSet::from_iter(plan.jobs.iter().map(|job| &job.judge.engine.name)) {
        let own = plan
            .jobs
            .iter()
            .zip(&summary.results)
            .filter(|(job, _)| job.judge.engine.name == *engine);
        let passed = own.filter(|(_, result)| result.verdict.is_pass());
        let Some((quickest, _)) = passed.min_by_key(|(_, result)| result.cpu_ns) else {
            fail!("cannot keep {engine}: it passed no case");
        };
        let copy = draft.add(&engines.as_program(&quickest.judge.engine, None)?)?;
        let judge = quickest.judge.with_engine(Arc::new(copy));
        let verdict = judge.judge_case(&mut executor, &quickest.case, interrupt)?.ruling.verdict;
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
