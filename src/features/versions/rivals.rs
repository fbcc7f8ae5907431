//! The engine that another is compared with, which may be an earlier version of it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{git, saved};
use crate::config::ProgramRef;
use crate::program::{Built, Executable, NamedSource, Program, ProgramCache, Resolver};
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

impl Rivals {
    /// The engine that `current` is compared with, which must be usable. `saved:NAME` and `git:REV`
    /// name earlier versions of `current`.
    pub fn of(
        &mut self,
        current: &Program,
        wanted: &ProgramRef,
        near: &Path,
        cache: &mut ProgramCache,
    ) -> Result<Arc<Program>> {
        let Resolver { settings, cancel, .. } = cache.resolver();
        let mut reference = wanted.clone();
        let built = match wanted.earlier_version() {
            Some(_) if current.sandbox.is_some() => {
                fail!("{} cannot be confined; give --no-sandbox", wanted.text)
            }
            Some(_) if current.reference.has_prepare_step => fail!(
                "{} would be given what today's `prepare` or `setup` makes, and so would not be the earlier version; name a copy of that version as an engine of its own",
                wanted.text
            ),
            None => {
                let rival = cache.program(wanted, near)?;
                return rival.require_usable().map(|()| rival);
            }
            Some(EarlierVersion::Saved(name)) => {
                saved::load(name, current, &settings.project, cancel).map(|(program, build)| {
                    reference.build = build.unwrap_or(wanted.build.clone());
                    program.into()
                })
            }
            Some(EarlierVersion::Git(name)) => self.build_revision(name, current, cache),
        };
        let built = built.map_err(|error| match error {
            Error::Failed(why) => {
                Error::Failed(format!("cannot use {} for {}: {why}", wanted.text, current.name))
            }
            other => other,
        })?;
        let source = current.source.clone();
        let named = NamedSource { name: wanted.text.clone(), reference, source };
        Ok(Arc::new(Program::new(named, built, current.dependencies.clone())))
    }

    fn build_revision(
        &mut self,
        name: &str,
        current: &Program,
        cache: &mut ProgramCache,
    ) -> Result<Built> {
        if !self.revisions.contains_key(name) {
            let revision = git::Revision::export(name, &cache.settings().project)?;
            self.revisions.insert(name.into(), revision);
        }
        self.revisions[name].build(current, &mut cache.builder)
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
