//! Hands out engines by their spelling, building each once in a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{Announce, Builder};
use super::built::{BuiltEngine, Engine};
use super::command::program::Program;
use super::solver::Solvers;
use super::source::{EngineSource, NamedSource};
use super::versions::git::{self, Revision};
use super::versions::saved;
use crate::config::{EarlierVersion, EngineRef, Settings};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};

/// What tells one engine from another of the same name.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    main_file: Option<PathBuf>,
    through_shell: bool,
    build: Vec<String>,
    why_unusable: Option<String>,
}

fn key(NamedSource { name, source }: &NamedSource) -> Key {
    Key {
        name: name.clone(),
        main_file: source.main_file(),
        through_shell: source.setup().is_some_and(|setup| setup.through_shell),
        build: if let EngineSource::File(file) = source {
            file.language.build.clone()
        } else {
            Vec::new()
        },
        why_unusable: source.why_unusable().map(String::from),
    }
}

/// Builds without a cache and in silence, as a worker thread can.
pub fn build_alone(
    named: &NamedSource,
    settings: &Settings,
    solvers: &Solvers,
    cancel: &Cancel,
) -> Result<Engine> {
    Builder::new(settings, solvers, cancel, Box::new(|_| {})).build(named)
}

pub struct EngineCache<'a> {
    builder: Builder<'a>,
    built: HashMap<Key, Arc<Engine>>,
    revisions: HashMap<String, Revision>,
}

impl<'a> EngineCache<'a> {
    pub fn new(
        settings: &'a Settings,
        solvers: &'a Solvers,
        cancel: &'a Cancel,
        announce: Announce<'a>,
    ) -> Self {
        let builder = Builder::new(settings, solvers, cancel, announce);
        Self { builder, built: HashMap::new(), revisions: HashMap::new() }
    }

    pub fn settings(&self) -> &'a Settings {
        self.builder.settings
    }

    pub fn solvers(&self) -> &'a Solvers {
        self.builder.solvers
    }

    /// `near` is the folder where `auto` starts looking.
    pub fn engine(&mut self, engine: &EngineRef, near: &Path) -> Result<Arc<Engine>> {
        self.build(&NamedSource::resolve(
            engine,
            near,
            self.builder.settings,
            self.builder.solvers,
        )?)
    }

    pub fn build(&mut self, named: &NamedSource) -> Result<Arc<Engine>> {
        match self.built.get(&key(named)) {
            Some(engine) => Ok(engine.clone()),
            None => self.builder.build(named).map(|engine| self.add(named, engine)),
        }
    }

    /// Like [`Self::build`], where a missing compiler must not stop other engines.
    pub fn build_one_of_many(&mut self, named: &NamedSource) -> Result<Arc<Engine>> {
        match self.build(named) {
            Err(Error::Failed(why)) => {
                let unusable =
                    NamedSource::unusable(&named.name, self.settings().project.shorten(&why));
                self.builder.build(&unusable).map(|engine| self.add(named, engine))
            }
            outcome => outcome,
        }
    }

    /// Keeps an engine that has been built from `named`.
    pub fn add(&mut self, named: &NamedSource, engine: Engine) -> Arc<Engine> {
        let engine = Arc::new(engine);
        self.built.insert(key(named), engine.clone());
        engine
    }

    /// Every engine that has been handed out.
    pub fn built(&self) -> impl Iterator<Item = &Arc<Engine>> {
        self.built.values()
    }

    /// Like [`Self::engine`], but `saved:NAME` and `git:REV` name earlier versions of `current`.
    pub fn engine_or_version_of(
        &mut self,
        current: &Engine,
        wanted: &EngineRef,
        near: &Path,
    ) -> Result<Arc<Engine>> {
        let built = match wanted.earlier_version() {
            None => return self.engine(wanted, near),
            Some(EarlierVersion::Saved(name)) => {
                saved::load(name, current, &self.settings().project).map(BuiltEngine::from)
            }
            Some(EarlierVersion::Git(name)) => self.build_revision(name, current),
        };
        let built = built.map_err(|error| match error {
            Error::Failed(why) => {
                Error::Failed(format!("cannot use {} for {}: {why}", wanted.text, current.name))
            }
            other => other,
        })?;
        Ok(Arc::new(Engine { name: wanted.text.clone(), built, ..current.clone() }))
    }

    fn build_revision(&mut self, name: &str, current: &Engine) -> Result<BuiltEngine> {
        if !self.revisions.contains_key(name) {
            self.revisions.insert(name.into(), Revision::export(name, &self.settings().project)?);
        }
        self.revisions[name].build(current, &mut self.builder)
    }

    /// The engine with a solver moved into a process of its own, to be measured like `rival`.
    /// Against a git revision that is the work tree's build, which this binary may be older than.
    pub fn as_program(&mut self, engine: &Engine, rival: Option<&EngineRef>) -> Result<Engine> {
        let BuiltEngine::InProcess(_) = engine.built else { return Ok(engine.clone()) };
        let built = if let Some(EarlierVersion::Git(_)) = rival.and_then(EngineRef::earlier_version)
        {
            git::build_work_tree(&engine.name, &mut self.builder)?
        } else {
            let caserun = std::env::current_exe().context(|| "cannot find caserun's own binary")?;
            Program::solving(&engine.name, caserun).into()
        };
        Ok(Engine { built, ..engine.clone() })
    }
}
