//! Hands out engines by their spelling, building each once in a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::builder::Builder;
use super::build::precompiled::HeaderUse;
use super::build::steps::Announce;
use super::built::{BuiltEngine, Engine};
use super::command::program::Program;
use super::source::named::{EngineId, NamedSource};
use super::source::resolver::Resolver;
use super::submission::building;
use super::versions::{git, saved};
use crate::config::{EarlierVersion, EngineRef, Settings};
use crate::engine::source::named::EngineSource;
use crate::support::error::{Context, Error, Result, fail};

/// Builds without a cache and in silence, as a worker thread can.
pub fn build_alone(
    named: &NamedSource,
    header_use: HeaderUse,
    resolver: Resolver,
) -> Result<Engine> {
    build(named, &mut Builder { header_use, ..Builder::new(resolver, Box::new(|_| {})) })
}

fn build(named: &NamedSource, builder: &mut Builder) -> Result<Engine> {
    match &named.reference.submission {
        Some(submission) => building::build(submission, named, builder),
        None if matches!(named.source, EngineSource::Submission) => {
            building::build_folder(named, builder)
        }
        None => builder.build(named),
    }
}

pub struct EngineCache<'a> {
    builder: Builder<'a>,
    /// What `auto` stands for depends on the folder, so it is never here.
    resolved: HashMap<EngineRef, Arc<NamedSource>>,
    built: HashMap<EngineId, Arc<Engine>>,
    revisions: HashMap<String, git::Revision>,
}

impl<'a> EngineCache<'a> {
    pub fn new(resolver: Resolver<'a>, announce: Announce<'a>) -> Self {
        Self {
            builder: Builder::new(resolver, announce),
            resolved: HashMap::new(),
            built: HashMap::new(),
            revisions: HashMap::new(),
        }
    }

    pub fn resolver(&self) -> Resolver<'a> {
        self.builder.resolver
    }

    pub fn settings(&self) -> &'a Settings {
        self.resolver().settings
    }

    /// `near` is the folder where `auto` starts looking.
    pub fn resolve(&mut self, engine: &EngineRef, near: &Path) -> Result<Arc<NamedSource>> {
        if let Some(known) = self.resolved.get(engine) {
            return Ok(known.clone());
        }
        let named = Arc::new(self.resolver().resolve(engine, near)?);
        if !engine.is_auto() {
            self.resolved.insert(engine.clone(), named.clone());
        }
        Ok(named)
    }

    /// Resolves an engine, and builds it.
    pub fn engine(&mut self, engine: &EngineRef, near: &Path) -> Result<Arc<Engine>> {
        let named = self.resolve(engine, near)?;
        self.build(&named)
    }

    pub fn build(&mut self, named: &NamedSource) -> Result<Arc<Engine>> {
        match self.built.get(&named.id()) {
            Some(engine) => Ok(engine.clone()),
            None => build(named, &mut self.builder).map(|engine| self.add(engine)),
        }
    }

    pub fn has(&self, named: &NamedSource) -> bool {
        self.built.contains_key(&named.id())
    }

    pub fn add(&mut self, engine: Engine) -> Arc<Engine> {
        let engine = Arc::new(engine);
        self.built.insert(engine.id.clone(), engine.clone());
        engine
    }

    /// Every engine that has been handed out.
    pub fn built(&self) -> impl Iterator<Item = &Arc<Engine>> {
        self.built.values()
    }

    /// The config, and the files that those engines are known to be made from.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        let Resolver { settings, cancel, .. } = self.resolver();
        self.built()
            .flat_map(|engine| engine.files_read(cancel))
            .chain(settings.catalog.file.clone())
    }

    /// The engine that `current` is compared with, which must be usable. `saved:NAME` and `git:REV`
    /// name earlier versions of `current`.
    pub fn rival_of(
        &mut self,
        current: &Engine,
        wanted: &EngineRef,
        near: &Path,
    ) -> Result<Arc<Engine>> {
        let Resolver { settings, cancel, .. } = self.resolver();
        let mut reference = wanted.clone();
        let built = match wanted.earlier_version() {
            Some(_) if current.sandbox.is_some() => {
                fail!("{} cannot be confined; give --no-sandbox", wanted.text)
            }
            Some(_) if current.reference.has_prepare_step => fail!(
                "{} would be given what today's `prepare` makes, and so would not be the earlier version; name a copy of that version as an engine of its own",
                wanted.text
            ),
            None => {
                let rival = self.engine(wanted, near)?;
                return rival.require_usable().map(|()| rival);
            }
            Some(EarlierVersion::Saved(name)) => {
                saved::load(name, current, &settings.project, cancel).map(|(program, build)| {
                    reference.build = build.unwrap_or(wanted.build.clone());
                    program.into()
                })
            }
            Some(EarlierVersion::Git(name)) => self.build_revision(name, current),
        };
        let built = built.map_err(|error| match error {
            Error::Failed(why) => {
                Error::Failed(format!("cannot use {} for {}: {why}", wanted.text, current.name))
            }
            other => other,
        })?;
        let source = current.source.clone();
        let named = NamedSource { name: wanted.text.clone(), reference, source };
        Ok(Arc::new(Engine::new(named, built, current.dependencies.clone())))
    }

    fn build_revision(&mut self, name: &str, current: &Engine) -> Result<BuiltEngine> {
        if !self.revisions.contains_key(name) {
            let revision = git::Revision::export(name, &self.settings().project)?;
            self.revisions.insert(name.into(), revision);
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
