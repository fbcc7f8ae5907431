//! Setting up the two sides of each case so that they are measured alike.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::method::Side;
use super::options::BenchSettings;
use super::series::amount;
use super::stats;
use super::timing::Measure;
use crate::config::ProgramRef;
use crate::features::versions::{Rivals, preparing_suite};
use crate::model::{Notice, NoticeKind};
use crate::os::Usage;
use crate::program::{Built, Execution, Executor, Program, ProgramCache, TIMED_FLAG};
use crate::run::{Finished, Job, Observer, RunPlan};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::units::{ByteSize, Nanos};

/// How many empty programs are started to learn how much start-up varies.
const START_UP_RUNS: usize = 15;

/// The two ways in which one job is run.
pub struct Sides {
    candidate: Job,
    base: Option<Job>,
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
    candidate: Arc<Program>,
    base: Option<Arc<Program>>,
}

impl Clock {
    pub fn for_engines<'a>(mut engines: impl Iterator<Item = &'a Arc<Program>>) -> Self {
        if engines.all(|engine| engine.solver().is_some()) { Self::Own } else { Self::Process }
    }

    pub fn check_gates(self, gates: &[Measure], engine: &Program) -> Result<()> {
        if self == Self::Own && gates.contains(&Measure::Memory) {
            fail!(
                "--measure memory cannot gate the built-in {}, whose memory is mostly caserun's own",
                engine.name
            );
        }
        Ok(())
    }
}

impl Sides {
    /// The engines of both jobs must be programs already.
    pub fn of(candidate: Job, base: Option<Job>) -> Self {
        let clock =
            Clock::for_engines(base.iter().chain([&candidate]).map(|job| &job.judge.engine));
        Self { candidate, base, clock }
    }

    pub fn job(&self, side: Side) -> &Job {
        self.base.as_ref().filter(|_| side == Side::Base).unwrap_or(&self.candidate)
    }

    /// The job by which this side is timed.
    pub fn timed_job(&self, side: Side) -> Job {
        let job = self.job(side);
        match self.clock {
            Clock::Process => job.clone(),
            Clock::Own => job.with_engine(Arc::new((*job.judge.engine).clone().self_timed())),
        }
    }

    /// What a run of such a job used, by this pair's clock, if it passed. Its result gets the same figures.
    pub fn usage(
        &self,
        Finished { result, execution, .. }: &mut Finished,
    ) -> Result<Option<Usage>> {
        let Some(Execution { record, .. }) =
            execution.as_ref().filter(|_| result.verdict.is_pass())
        else {
            return Ok(None);
        };
        if self.clock == Clock::Process {
            return Ok(Some(record.usage));
        }
        let Ok(time) = String::from_utf8_lossy(&record.stderr.end).trim().parse().map(Nanos) else {
            fail!("a built-in did not report its time");
        };
        // Its memory is mostly that of the binary that hosts it.
        (result.cpu_ns, result.wall_ns, result.peak_memory_bytes) = (Some(time), Some(time), None);
        result.stderr.clear();
        Ok(Some(Usage { cpu: Some(time), wall: time, peak_memory: None }))
    }
}

/// How much the start of a process varies on this machine, now. Two copies of one program can
/// differ by that much for good, through where their files happen to lie in memory.
pub fn start_up_noise(executor: &mut Executor, cancel: &Cancel) -> Result<Usage> {
    let runs = (0..START_UP_RUNS).map(|_| executor.start_up(cancel)).collect::<Result<Vec<_>>>()?;
    let noise = |measure| {
        let amounts = runs.iter().filter_map(|&usage| amount(usage, measure));
        stats::spread(&Vec::from_iter(amounts.map(|one| one as f64))) as u64
    };
    Ok(Usage {
        cpu: Some(Nanos(noise(Measure::Cpu))),
        wall: Nanos(noise(Measure::Wall)),
        peak_memory: Some(ByteSize(noise(Measure::Memory))),
    })
}

/// One for each job. This builds the base.
pub fn arrange(
    plan: &mut RunPlan,
    base: Option<&ProgramRef>,
    cache: &mut ProgramCache,
    observer: &mut dyn Observer,
) -> Result<Vec<Sides>> {
    let mut rivals = Rivals::default();
    let mut pairs = Vec::new();
    let mut places = HashMap::new();
    let mut all_sides = Vec::new();
    for job in &plan.jobs {
        let Program { name, id, .. } = &*job.judge.engine;
        let near = paths::folder_of(&job.case.input);
        // The base is built by the case's own rules, and `auto` finds it from the case's folder.
        let base = base.map(|named| job.judge.rules.invocation.engine(named.clone()));
        let prepare = preparing_suite(job, cache.settings());
        let key = (
            id,
            prepare,
            base.clone(),
            base.as_ref().is_some_and(ProgramRef::is_auto).then_some(near),
        );
        let place = *places.entry(key).or_insert(pairs.len());
        if place == pairs.len() {
            let pair = EnginePair::of(job, base.as_ref(), near, &mut rivals, cache)?;
            if pair.is_one_program(cache.resolver().cancel) {
                observer.note(&format!(
                    "{name} and its base are the same program, so any difference is noise"
                ));
            }
            plan.preamble.notices.extend(pair.unlike_builds());
            pairs.push(pair);
        }
        let EnginePair { candidate, base } = &pairs[place];
        let job_of = |engine: &Arc<Program>| job.with_engine(engine.clone());
        all_sides.push(Sides::of(job_of(candidate), base.as_ref().map(job_of)));
    }
    plan.note_failed_builds(
        pairs.iter().flat_map(|pair| pair.base.iter().chain([&pair.candidate])),
    );
    Ok(all_sides)
}

impl EnginePair {
    fn of(
        job: &Job,
        named_base: Option<&ProgramRef>,
        near: &Path,
        rivals: &mut Rivals,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        let candidate = &job.judge.engine;
        let base = named_base.map(|named| rivals.of(job, named, near, cache)).transpose()?;
        if base.is_some() {
            Clock::for_engines(base.iter().chain([candidate]))
                .check_gates(&BenchSettings::of(cache.settings()).gates, candidate)?;
        }
        let mut as_executable =
            |engine: &Program| cache.as_executable(engine, named_base).map(Arc::new);
        Ok(Self {
            candidate: as_executable(candidate)?,
            base: base.as_deref().map(as_executable).transpose()?,
        })
    }

    /// A saved base may have been built for another suite.
    fn unlike_builds(&self) -> Option<Notice> {
        let base = self.base.as_ref()?;
        let [old, new] = [base, &self.candidate].map(|engine| &engine.reference.build);
        let name = &self.candidate.name;
        let cause = format!("{} was built with {old}, and {name} with {new}", base.name);
        (old != new).then(|| NoticeKind::UNLIKE_BUILDS.says(cause))
    }

    fn is_one_program(&self, cancel: &Cancel) -> bool {
        let base = self
            .base
            .as_ref()
            .filter(|base| base.preparation.is_none())
            .and_then(|base| base.executable());
        self.candidate
            .executable()
            .zip(base)
            .is_some_and(|(new, old)| new.is_identical(old, cancel))
    }
}

impl Program {
    /// For a solver that runs as a program: makes it report its own time.
    pub fn self_timed(mut self) -> Self {
        if let Built::Executable(program) = &mut self.built {
            program.argv.push(TIMED_FLAG.into());
        }
        self
    }
}

impl NoticeKind {
    /// The two sides of a benchmark were built with different flags.
    pub const UNLIKE_BUILDS: Self = Self::warning("unlike-builds");
}
