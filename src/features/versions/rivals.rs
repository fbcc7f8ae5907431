//! The engine that another is compared with, which may be an earlier version of it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::git;
use super::saved::{self, Loaded};
use super::work_tree_guard::WorkTreeGuard;
use crate::config::{PrepareCode, ProgramRef, Settings, SuiteIndex};
use crate::program::{Built, Executable, NamedSource, Program, ProgramCache, Resolver};
use crate::run::Job;
use crate::support::error::{Context, Error, Result, fail};

/// It exports each revision once.
#[derive(Default)]
pub struct Rivals {
    revisions: HashMap<String, git::Revision>,
}

/// A way to name what the engine under test used to be.
pub enum EarlierVersion<'a> {
    Saved(&'a str),
    Git(&'a str),
}

impl ProgramRef {
    pub fn earlier_version(&self) -> Option<EarlierVersion<'_>> {
        match self.text.trim().split_once(':')? {
            ("saved", name) => Some(EarlierVersion::Saved(name)),
            ("git", revision) => Some(EarlierVersion::Git(revision)),
            _ => None,
        }
    }
}

/// Jobs of one engine share its earlier version only if this is the same for them. Each suite may have had a `prepare` of its own.
pub fn preparing_suite(job: &Job, settings: &Settings) -> Option<SuiteIndex> {
    job.judge.rules.invocation.prepare.as_ref().and_then(|_| settings.suite_of(&job.case.input))
}

impl Rivals {
    /// The engine that the job's own is compared with, which must be usable. `saved:NAME` and `git:REV`
    /// name earlier versions of that.
    pub fn of(
        &mut self,
        job: &Job,
        wanted: &ProgramRef,
        near: &Path,
        cache: &mut ProgramCache,
    ) -> Result<Arc<Program>> {
        let Resolver { settings, cancel, .. } = cache.resolver();
        let (current, invocation) = (&*job.judge.engine, &job.judge.rules.invocation);
        let mut reference = wanted.clone();
        let built = match wanted.earlier_version() {
            Some(_) if current.sandbox.is_some() => {
                fail!("{} cannot be confined; give --no-sandbox", wanted.text)
            }
            Some(_) if invocation.suite.as_ref().is_some_and(|suite| suite.setup.is_some()) => {
                fail!(
                    "{} would be given what today's `setup` makes, and so would not be the earlier version; name a copy of that version as an engine of its own",
                    wanted.text
                )
            }
            None => {
                let rival = cache.program(wanted, near)?;
                return rival.require_usable().map(|()| rival);
            }
            Some(EarlierVersion::Saved(name)) => saved::load(
                name, current, invocation, &settings.project, cancel,
            )
            .map(|Loaded { program, build, preparation }| {
                reference.build = build.unwrap_or(wanted.build.clone());
                (program.into(), preparation)
            }),
            Some(EarlierVersion::Git(name)) => self.build_revision(name, job, cache),
        };
        let earlier = built.and_then(|(built, preparation)| {
            let named = NamedSource {
                name: wanted.text.clone(),
                reference,
                source: current.source.clone(),
            };
            let earlier = Arc::new(Program {
                preparation,
                ..Program::new(named, built, current.dependencies.clone())
            });
            if earlier.preparation.is_some() && earlier.can_run() {
                WorkTreeGuard::at(&settings.catalog.folder).check_run(
                    &job.with_engine(earlier.clone()),
                    settings,
                    cancel,
                )?;
            }
            Ok(earlier)
        });
        earlier.map_err(|error| match error {
            Error::Failed(why) => {
                Error::Failed(format!("cannot use {} for {}: {why}", wanted.text, current.name))
            }
            other => other,
        })
    }

    fn build_revision(
        &mut self,
        name: &str,
        job: &Job,
        cache: &mut ProgramCache,
    ) -> Result<(Built, Option<PrepareCode>)> {
        if !self.revisions.contains_key(name) {
            let revision = git::Revision::export(name, &cache.settings().project)?;
            self.revisions.insert(name.into(), revision);
        }
        self.revisions[name].build(job, &mut cache.builder)
    }
}

impl<'a> ProgramCache<'a> {
    /// The engine with a solver moved into a process of its own, to be measured like `rival`.
    /// Against a git revision that is the work tree's build, which this binary may be older than.
    pub fn as_executable(
        &mut self,
        engine: &Program,
        rival: Option<&ProgramRef>,
    ) -> Result<Program> {
        let Built::InProcess(_) = engine.built else { return Ok(engine.clone()) };
        let built = if let Some(EarlierVersion::Git(_)) =
            rival.and_then(ProgramRef::earlier_version)
        {
            git::build_work_tree(&engine.name, &mut self.builder)?
        } else {
            let caserun = std::env::current_exe().context(|| "cannot find caserun's own binary")?;
            Executable::solving(&engine.name, caserun).into()
        };
        Ok(Program { built, ..engine.clone() })
    }
}
