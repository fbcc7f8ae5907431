//! Hands out engines by their spelling, building each once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::build::Builder;
use super::program::{Program, current_executable};
use super::{Body, Engine, Recipe, git, saved};
use crate::config::{Config, Spec};
use crate::error::{Error, Result};

pub struct Workshop<'a> {
    pub config: &'a Config,
    builder: Builder<'a>,
    built: HashMap<Spec, Arc<Engine>>,
    revisions: HashMap<String, git::Revision>,
}

impl<'a> Workshop<'a> {
    pub fn new(config: &'a Config, announce: &'a dyn Fn(&str)) -> Self {
        Self {
            config,
            builder: Builder::new(announce),
            built: HashMap::new(),
            revisions: HashMap::new(),
        }
    }

    /// `near` is where `auto` starts looking.
    pub fn engine(&mut self, spec: &Spec, near: &Path) -> Result<Arc<Engine>> {
        let (name, recipe) = Recipe::of(spec, self.config, near)?;
        let key = Spec { text: name.clone(), folder: spec.folder.clone() };
        if let Some(engine) = self.built.get(&key) {
            return Ok(engine.clone());
        }
        let engine = Arc::new(self.builder.build(&name, &recipe, self.config)?);
        self.built.insert(key, engine.clone());
        Ok(engine)
    }

    /// Every engine that has been handed out.
    pub fn built(&self) -> impl Iterator<Item = &Arc<Engine>> {
        self.built.values()
    }

    /// Like [`Self::engine`], but `saved:NAME` and `git:REV` name earlier versions of `today`.
    pub fn counterpart(&mut self, spec: &Spec, today: &Engine, near: &Path) -> Result<Arc<Engine>> {
        let body = match spec.text.split_once(':') {
            Some(("saved", name)) => saved::load(name, today).map(Body::Program),
            Some(("git", name)) => self
                .revision(name)
                .and_then(|revision| revision.build(today, self.config, &mut self.builder)),
            _ => return self.engine(spec, near),
        };
        let body = body.map_err(|error| match error {
            Error::Failed(why) => {
                Error::Failed(format!("cannot use {} for {}: {why}", spec.text, today.name))
            }
            other => other,
        })?;
        Ok(Arc::new(Engine { name: spec.text.clone(), body, ..today.clone() }))
    }

    fn revision(&mut self, name: &str) -> Result<git::Revision> {
        if !self.revisions.contains_key(name) {
            self.revisions.insert(name.into(), git::Revision::export(name)?);
        }
        Ok(self.revisions[name].clone())
    }

    /// The engine with a built-in moved into a process of its own, to be measured like `rival`.
    /// Against a git revision that is the work tree's build, which this binary may be older than.
    pub fn as_program(&mut self, engine: &Engine, rival: Option<&Spec>) -> Result<Engine> {
        let body = match &engine.body {
            Body::Builtin(builtin) if rival.is_some_and(|spec| spec.text.starts_with("git:")) => {
                git::build_work_tree(*builtin, &mut self.builder)?
            }
            Body::Builtin(builtin) => {
                Body::Program(Program::solving(*builtin, current_executable()?))
            }
            body => body.clone(),
        };
        Ok(Engine { body, ..engine.clone() })
    }
}
