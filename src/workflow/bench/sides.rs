//! Setting up the two sides of each case so that they are measured alike.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::EngineRef;
use crate::engine::{Engine, EngineCache};
use crate::judge::{CaseJudge, Outcome};
use crate::os::Usage;
use crate::run::{Job, Observer, RunPlan};
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::units::Nanos;

/// The two ways in which one job is run.
pub struct Sides {
    pub candidate: CaseJudge,
    pub base: Option<CaseJudge>,
    pub clock: Clock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// The kernel's account of the whole process.
    Process,
    /// A built-in's own, over repeated solving, which leaves process start-up out.
    Own,
}

/// An engine and its base, both as programs.
struct EnginePair {
    candidate: Arc<Engine>,
    base: Option<Arc<Engine>>,
    clock: Clock,
}

impl Clock {
    /// A smaller difference than this is noise.
    pub fn floor(self) -> Nanos {
        match self {
            Self::Process => Nanos(1_000_000),
            Self::Own => Nanos(2_000),
        }
    }

    /// Puts this clock's time in a passing outcome.
    pub fn read(self, outcome: &mut Outcome) -> Result<()> {
        if self == Self::Own && outcome.ruling.verdict.is_pass() {
            let Ok(time) = String::from_utf8_lossy(&outcome.stderr.end).trim().parse().map(Nanos)
            else {
                fail!("a built-in did not report its time");
            };
            // Its memory is mostly that of the binary that hosts it.
            outcome.usage = Some(Usage { cpu: time, wall: time, peak_memory: None });
        }
        Ok(())
    }
}

/// One for each job.
pub fn arrange(
    plan: &mut RunPlan,
    base: Option<&EngineRef>,
    engines: &mut EngineCache,
    observer: &mut dyn Observer,
) -> Result<Vec<Sides>> {
    let mut pairs = BTreeMap::new();
    let mut all_sides = Vec::new();
    for job in &plan.jobs {
        let name = &job.judge.engine.name;
        if !pairs.contains_key(name) {
            let pair = EnginePair::of(job, base, engines)?;
            if pair.is_one_program() {
                observer.note(&format!(
                    "{name} and its base are the same program, so any difference is noise"
                ));
            }
            pairs.insert(name.clone(), pair);
        }
        let EnginePair { candidate, base, clock } = &pairs[name];
        let judge_of = |engine: &Arc<Engine>| job.judge.with_engine(engine.clone());
        all_sides.push(Sides {
            candidate: judge_of(candidate),
            base: base.as_ref().map(judge_of),
            clock: *clock,
        });
    }
    for pair in pairs.values() {
        pair.base.iter().chain([&pair.candidate]).for_each(|engine| plan.note_failed_build(engine));
    }
    Ok(all_sides)
}

impl EnginePair {
    fn of(job: &Job, named_base: Option<&EngineRef>, engines: &mut EngineCache) -> Result<Self> {
        let candidate = &job.judge.engine;
        let near = paths::folder_of(&job.case.input);
        let base = named_base
            .map(|named| {
                engines.engine_or_version_of(
                    candidate,
                    &job.judge.rules.invocation.engine(named.clone()),
                    near,
                )
            })
            .transpose()?;
        let are_solvers = base.iter().chain([candidate]).all(|engine| engine.solver().is_some());
        let mut as_program = |engine: &Engine| -> Result<_> {
            let engine = engines.as_program(engine, named_base)?;
            Ok(Arc::new(if are_solvers { engine.self_timed() } else { engine }))
        };
        Ok(Self {
            candidate: as_program(candidate)?,
            base: base.as_deref().map(as_program).transpose()?,
            clock: if are_solvers { Clock::Own } else { Clock::Process },
        })
    }

    fn is_one_program(&self) -> bool {
        let base = self.base.as_ref().and_then(|base| base.program());
        self.candidate.program().zip(base).is_some_and(|(new, old)| new.is_identical(old))
    }
}
