//! The engine that another is compared with, which may be an earlier version of it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{git, saved};
use crate::config::EngineRef;
use crate::engine::{BuiltEngine, Engine, EngineCache, NamedSource, Program, Resolver};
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

impl EngineRef {
    pub fn earlier_version(&self) -> Option<EarlierVersion<'_>> {
        match self.text.trim().split_once(':')? {
            ("saved", name) => Some(EarlierVersion::Saved(name)),
            ("git", revision) => Some(EarlierVersion::Git(revision)),
            _ => None,
        }
    }
}

impl Rivals {
    /// The engine that `current` is compared with, which must be usable. `saved:NAME` and `git:REV`
    /// name earlier versions of `current`.
    pub fn of(
        &mut self,
        current: &Engine,
        wanted: &EngineRef,
        near: &Path,
        engines: &mut EngineCache,
    ) -> Result<Arc<Engine>> {
        let Resolver { settings, cancel, .. } = engines.resolver();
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
                let rival = engines.engine(wanted, near)?;
                return rival.require_usable().map(|()| rival);
            }
            Some(EarlierVersion::Saved(name)) => {
                saved::load(name, current, &settings.project, cancel).map(|(program, build)| {
                    reference.build = build.unwrap_or(wanted.build.clone());
                    program.into()
                })
            }
            Some(EarlierVersion::Git(name)) => self.build_revision(name, current, engines),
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

    fn build_revision(
        &mut self,
        name: &str,
        current: &Engine,
        engines: &mut EngineCache,
    ) -> Result<BuiltEngine> {
        if !self.revisions.contains_key(name) {
            let revision = git::Revision::export(name, &engines.settings().project)?;
            self.revisions.insert(name.into(), revision);
        }
        self.revisions[name].build(current, &mut engines.builder)
    }
}

impl<'a> EngineCache<'a> {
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
