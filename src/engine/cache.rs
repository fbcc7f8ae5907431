//! Hands out engines by their spelling, building each once in a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::builder::Builder;
use super::build::precompiled::HeaderUse;
use super::build::steps::Announce;
use super::built::Engine;
use super::source::named::{EngineId, EngineSource, NamedSource};
use super::source::resolver::Resolver;
use super::tree::building;
use crate::config::{EngineRef, Settings, SourceTree, TreeSteps};
use crate::support::error::Result;

/// Builds without a cache and in silence, as a worker thread can.
pub fn build_alone(
    named: &NamedSource,
    header_use: HeaderUse,
    resolver: Resolver,
) -> Result<Engine> {
    build(named, &mut Builder { header_use, ..Builder::new(resolver, Box::new(|_| {})) })
}

fn build(named: &NamedSource, builder: &mut Builder) -> Result<Engine> {
    match &named.reference.tree {
        Some(tree) => building::build(tree, named, builder),
        None if matches!(named.source, EngineSource::Tree) => building::build(
            &SourceTree::of_folder(named.reference.path(), TreeSteps::default()),
            named,
            builder,
        ),
        None => builder.build(named),
    }
}

pub struct EngineCache<'a> {
    pub builder: Builder<'a>,
    /// What `auto` stands for depends on the folder, so it is never here.
    resolved: HashMap<EngineRef, Arc<NamedSource>>,
    built: HashMap<EngineId, Arc<Engine>>,
}

impl<'a> EngineCache<'a> {
    pub fn new(resolver: Resolver<'a>, announce: Announce<'a>) -> Self {
        Self {
            builder: Builder::new(resolver, announce),
            resolved: HashMap::new(),
            built: HashMap::new(),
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
}
