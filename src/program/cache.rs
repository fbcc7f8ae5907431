//! Hands out programs by their spelling, building each once in a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::builder::Builder;
use super::build::precompiled::HeaderUse;
use super::build::steps::Announce;
use super::built::Program;
use super::source::named::{NamedSource, ProgramId, ProgramSource};
use super::source::resolver::Resolver;
use super::tree::building;
use crate::config::{ProgramRef, Settings, SourceTree, TreeSteps};
use crate::support::error::Result;

/// Builds without a cache and in silence, as a worker thread can.
pub fn build_alone(
    named: &NamedSource,
    header_use: HeaderUse,
    resolver: Resolver,
) -> Result<Program> {
    build(named, &mut Builder { header_use, ..Builder::new(resolver, Box::new(|_| {})) })
}

fn build(named: &NamedSource, builder: &mut Builder) -> Result<Program> {
    match &named.reference.tree {
        Some(tree) => building::build(tree, named, builder),
        None if matches!(named.source, ProgramSource::Tree) => building::build(
            &SourceTree::of_folder(named.reference.path(), TreeSteps::default()),
            named,
            builder,
        ),
        None => builder.build(named),
    }
}

pub struct ProgramCache<'a> {
    pub builder: Builder<'a>,
    /// What `auto` stands for depends on the folder, so it is never here.
    resolved: HashMap<ProgramRef, Arc<NamedSource>>,
    built: HashMap<ProgramId, Arc<Program>>,
}

impl<'a> ProgramCache<'a> {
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
    pub fn resolve(&mut self, program: &ProgramRef, near: &Path) -> Result<Arc<NamedSource>> {
        if let Some(known) = self.resolved.get(program) {
            return Ok(known.clone());
        }
        let named = Arc::new(self.resolver().resolve(program, near)?);
        if !program.is_auto() {
            self.resolved.insert(program.clone(), named.clone());
        }
        Ok(named)
    }

    /// Resolves a program, and builds it.
    pub fn program(&mut self, program: &ProgramRef, near: &Path) -> Result<Arc<Program>> {
        let named = self.resolve(program, near)?;
        self.build(&named)
    }

    pub fn build(&mut self, named: &NamedSource) -> Result<Arc<Program>> {
        match self.built.get(&named.id()) {
            Some(program) => Ok(program.clone()),
            None => build(named, &mut self.builder).map(|program| self.add(program)),
        }
    }

    pub fn has(&self, named: &NamedSource) -> bool {
        self.built.contains_key(&named.id())
    }

    pub fn add(&mut self, program: Program) -> Arc<Program> {
        let program = Arc::new(program);
        self.built.insert(program.id.clone(), program.clone());
        program
    }

    /// Every program that has been handed out.
    pub fn built(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.built.values()
    }

    /// The config, and the files that those programs are known to be made from.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        let Resolver { settings, cancel, .. } = self.resolver();
        self.built()
            .flat_map(|program| program.files_read(cancel))
            .chain(settings.catalog.file.clone())
    }
}
