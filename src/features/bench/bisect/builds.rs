//! Today's jobs, with the engines of earlier commits.

use std::collections::HashMap;
use std::sync::Arc;

use super::history::Commit;
use crate::config::{ProgramRef, SuiteIndex};
use crate::features::bench::explain::asking_for_lines;
use crate::features::bench::sides::Sides;
use crate::features::versions::{Rivals, preparing_suite};
use crate::program::{Dependencies, Executable, NamedSource, Program, ProgramCache, ProgramId};
use crate::run::{Job, JobList, Observer, RunPlan};
use crate::support::error::{Error, Result};
use crate::support::paths;
use crate::support::text::Printable;

const ONLY_TRACKED_FILES: &str =
    "\nonly the files that git tracks are copied; keep a driver of your own outside the repository";

/// The commit, the engine, and the suite whose `prepare` it has.
type BuildKey = (Commit, ProgramId, Option<SuiteIndex>);

pub struct Builds<'a> {
    pub cache: ProgramCache<'a>,
    rivals: Rivals,
    /// The error says why there is no program.
    built: HashMap<BuildKey, Result<Arc<Program>, BuildFailure>>,
}

#[derive(Clone)]
pub struct BuildFailure {
    pub why: String,
    pub log: Vec<Printable>,
}

impl<'a> Builds<'a> {
    pub fn new(cache: ProgramCache<'a>) -> Self {
        Self { cache, rivals: Rivals::default(), built: HashMap::new() }
    }

    /// Its engines are only named. Building them would write in the work tree, whose version never runs.
    pub fn plan(&mut self, list: JobList) -> Result<RunPlan> {
        let named = list.assignments.iter().flat_map(|assignment| &assignment.engine);
        for named in named.filter(|named| named.source.setup().is_some()) {
            self.cache.add(unbuilt(named));
        }
        RunPlan::prepare(list, &mut self.cache)
    }

    /// The same job, whose builds will have line numbers if they can.
    pub fn with_line_numbers(&mut self, job: &Job) -> Result<Job> {
        let Some(named) = asking_for_lines(&job.judge.engine) else { return Ok(job.clone()) };
        Ok(job.with_engine(
            unbuilt(&*self.cache.resolve(&named, paths::folder_of(&job.case.input))?).into(),
        ))
    }

    /// The same jobs as that commit would run them. Each engine is built only once.
    pub fn at<'j>(
        &mut self,
        commit: &Commit,
        jobs: impl IntoIterator<Item = &'j Job>,
        observer: &mut dyn Observer,
    ) -> Result<Result<Vec<Job>, BuildFailure>> {
        let mut earlier = Vec::new();
        for job in jobs {
            let prepare = preparing_suite(job, self.cache.settings());
            let key = (commit.clone(), job.judge.engine.id.clone(), prepare);
            if !self.built.contains_key(&key) {
                observer.begin(&format!("building {commit}"), Some(1));
                let built = self.build(commit, job)?;
                self.built.insert(key.clone(), built);
            }
            match &self.built[&key] {
                Ok(engine) => earlier.push(job.with_engine(engine.clone())),
                Err(failure) => return Ok(Err(failure.clone())),
            }
        }
        Ok(Ok(earlier))
    }

    /// For a commit that the search cannot do without.
    pub fn required_at<'j>(
        &mut self,
        commit: &Commit,
        jobs: impl IntoIterator<Item = &'j Job>,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Job>> {
        self.at(commit, jobs, observer)?.map_err(|BuildFailure { why, log }| {
            let log = String::from_iter(log.iter().map(|line| format!("\n{line}")));
            let advice = if log.is_empty() { "" } else { ONLY_TRACKED_FILES };
            Error::Failed(format!("at {commit}, {why}{log}{advice}"))
        })
    }

    /// Each job as `bench` would compare it, with the first commit for the base.
    pub fn sides(
        &mut self,
        [base, new]: [&Commit; 2],
        jobs: &[Job],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Sides>> {
        let (of_base, of_new) =
            (self.required_at(base, jobs, observer)?, self.required_at(new, jobs, observer)?);
        Ok(of_new.into_iter().zip(of_base).map(|(new, base)| Sides::of(new, Some(base))).collect())
    }

    fn build(&mut self, commit: &Commit, job: &Job) -> Result<Result<Arc<Program>, BuildFailure>> {
        let wanted = job.judge.rules.invocation.engine(format!("git:{}", commit.0).into());
        let built =
            self.rivals.of(job, &wanted, paths::folder_of(&job.case.input), &mut self.cache);
        self.cache.resolver().cancel.check()?;
        Ok(match built {
            Ok(engine) => match engine.build_log() {
                Some(log) => Err(BuildFailure { why: "it does not build".into(), log: log.into() }),
                None => Ok(engine),
            },
            Err(Error::Failed(why)) => Err(BuildFailure {
                why: self
                    .cache
                    .settings()
                    .project
                    .shorten(&why)
                    .replace(&commit.0, &commit.to_string()),
                log: Vec::new(),
            }),
            Err(error) => return Err(error),
        })
    }
}

/// As messages name it.
pub fn as_base(commit: &Commit) -> ProgramRef {
    format!("git:{commit}").into()
}

fn unbuilt(named: &NamedSource) -> Program {
    Program::new(
        named.clone(),
        Executable::in_scratch(Vec::new(), Vec::new()).into(),
        Dependencies::default(),
    )
}
