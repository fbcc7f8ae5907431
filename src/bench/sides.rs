//! Setting up the two sides of each case so that they are measured alike, and keeping one for later.

use std::collections::HashMap;
use std::sync::Arc;

use crate::cancel::Cancel;
use crate::config::Spec;
use crate::engine::saved::Draft;
use crate::engine::{Body, Caller, Engine, Workshop};
use crate::error::{Result, fail};
use crate::files;
use crate::judge::{Outcome, Plan};
use crate::runner::{Observer, Selection, Task};
use crate::summary::Summary;
use crate::units::Nanos;

#[derive(Clone)]
pub struct Contest {
    pub candidate: Arc<Plan>,
    pub base: Option<Arc<Plan>>,
    pub clock: Clock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// The kernel's account of the whole process.
    Process,
    /// A built-in's own, over repeated solving, which leaves process start-up out.
    Own,
}

impl Clock {
    pub fn floor(self) -> Nanos {
        match self {
            Self::Process => Nanos(1_000_000),
            Self::Own => Nanos(2_000),
        }
    }

    /// Puts this clock's time in a passing outcome.
    pub fn read(self, outcome: &mut Outcome) -> Result<()> {
        if let (Self::Own, true, Some(usage)) =
            (self, outcome.ruling.verdict.is_pass(), &mut outcome.usage)
        {
            let Ok(time) = String::from_utf8_lossy(&outcome.stderr).trim().parse().map(Nanos)
            else {
                fail!("a built-in did not report its time");
            };
            // Its memory is mostly that of the binary that hosts it.
            (usage.cpu, usage.wall, usage.peak_memory) = (time, time, None);
        }
        Ok(())
    }
}

/// One contest for each task.
pub fn arrange(
    selection: &mut Selection,
    base: Option<&Spec>,
    workshop: &mut Workshop,
    observer: &mut dyn Observer,
) -> Result<Vec<Contest>> {
    let (mut rivals, mut contests) = (HashMap::new(), Vec::new());
    for Task { case, plan, .. } in &selection.tasks {
        if !rivals.contains_key(&plan.engine.name) {
            let rival = base
                .map(|spec| workshop.counterpart(spec, &plan.engine, files::folder_of(&case.input)))
                .transpose()?;
            let is_own = plan.engine.builtin().is_some()
                && rival.as_ref().is_none_or(|rival| rival.builtin().is_some());
            let clock = if is_own { Clock::Own } else { Clock::Process };
            let mut side = |engine: &Engine| -> Result<_> {
                let engine = workshop.as_program(engine, base)?;
                Ok(Arc::new(if is_own { engine.self_timed() } else { engine }))
            };
            let (candidate, rival) = (side(&plan.engine)?, rival.as_deref().map(side).transpose()?);
            if let (Body::Program(new), Some(Body::Program(old))) =
                (&candidate.body, rival.as_ref().map(|rival| &rival.body))
                && new.is_identical(old)
            {
                observer.note(&format!(
                    "{} and its base are the same program, so any difference is noise",
                    candidate.name
                ));
            }
            rivals.insert(plan.engine.name.clone(), (candidate, rival, clock));
        }
        let (candidate, rival, clock) = &rivals[&plan.engine.name];
        let planned = |engine: &Arc<Engine>| Arc::new(plan.with_engine(engine.clone()));
        contests.push(Contest {
            candidate: planned(candidate),
            base: rival.as_ref().map(planned),
            clock: *clock,
        });
    }
    for (candidate, rival, _) in rivals.values() {
        rival.iter().chain([candidate]).for_each(|engine| selection.note_failed_build(engine));
    }
    Ok(contests)
}

/// Keeps every engine of a run under `name`, once its copy has passed a case that it passed.
pub fn save(
    name: &str,
    selection: &Selection,
    summary: &Summary,
    workshop: &mut Workshop,
) -> Result<()> {
    let (mut draft, mut caller, mut engines) = (Draft::new()?, Caller::alone(), Vec::new());
    for task in &selection.tasks {
        let engine = &task.plan.engine;
        if engines.contains(&&engine.name) {
            continue;
        }
        engines.push(&engine.name);
        let results = selection.tasks.iter().zip(&summary.cases);
        let passed = results.filter(|(task, result)| {
            task.plan.engine.name == engine.name && result.verdict.is_pass()
        });
        let Some((proof, _)) = passed.min_by_key(|(_, result)| result.cpu_ns) else {
            fail!("cannot keep {}: it passed no case", engine.name);
        };
        let copy = draft.add(&workshop.as_program(engine, None)?)?;
        let ruling = proof
            .plan
            .with_engine(Arc::new(copy))
            .judge_case(&mut caller, &proof.case, &Cancel::default())?
            .outcome
            .ruling;
        if !ruling.verdict.is_pass() {
            let (id, verdict) = (proof.case.id(), ruling.verdict);
            fail!(
                "cannot keep {}: away from this folder it gets {verdict} on {id}, so it needs files that its command does not name; give -e the binary or the source file",
                engine.name
            );
        }
    }
    draft.keep(name)
}
