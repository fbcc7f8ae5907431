//! An engine that is ready to be called.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::dependencies::{Dependencies, Listed, project_files};
use super::command::executable::Executable;
use super::command::placeholders;
use super::command::script::INLINE_ENGINE;
use super::sandbox::Sandbox;
use super::solver::{InputFormat, Solver};
use super::source::named::{NamedSource, ProgramId, ProgramSource, Unusable, UnusableCause};
use crate::config::{Invocation, PrepareCode, ProgramRef};
use crate::model::{Role, Ruling, Verdict};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::text::Printable;

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub id: ProgramId,
    /// What it was resolved from.
    pub reference: ProgramRef,
    pub source: ProgramSource,
    pub built: Built,
    pub dependencies: Dependencies,
    /// Present if its program runs confined.
    pub sandbox: Option<Arc<Sandbox>>,
    /// For a tree, how its program was found and built, or why there is none.
    pub account: Option<Printable>,
    /// Present if it has a step of its own, in place of the `prepare` of its cases.
    pub preparation: Option<PrepareCode>,
}

#[derive(Clone)]
pub enum Built {
    InProcess(Arc<dyn Solver>),
    Executable(Box<Executable>),
    /// The build failed, with this output.
    Failed(Vec<Printable>),
    Unusable(Unusable),
}

impl From<Executable> for Built {
    fn from(program: Executable) -> Self {
        Self::Executable(Box::new(program))
    }
}

impl Program {
    pub fn new(named: NamedSource, built: Built, dependencies: Dependencies) -> Self {
        let id = named.id();
        let NamedSource { name, reference, source } = named;
        Self {
            name,
            id,
            reference,
            source,
            built,
            dependencies,
            sandbox: None,
            account: None,
            preparation: None,
        }
    }

    pub fn in_process(name: &str, solver: Arc<dyn Solver>) -> Self {
        let source = ProgramSource::InProcess(solver.clone());
        let named = NamedSource { name: name.into(), reference: name.to_owned().into(), source };
        Self::new(named, Built::InProcess(solver), Dependencies::default())
    }

    /// The solver that it stands for, even if it has been moved into a process of its own.
    pub fn solver(&self) -> Option<&Arc<dyn Solver>> {
        match &self.source {
            ProgramSource::InProcess(solver) => Some(solver),
            _ => None,
        }
    }

    pub fn input_format(&self) -> Option<&dyn InputFormat> {
        self.solver()?.input_format()
    }

    pub fn executable(&self) -> Option<&Executable> {
        match &self.built {
            Built::Executable(program) => Some(program),
            _ => None,
        }
    }

    /// Whether its command or its arguments have this placeholder, or the step that prepares for it has.
    pub fn uses(&self, placeholder: &str, invocation: &Invocation) -> bool {
        let mut others =
            invocation.prepare.iter().map(|code| &code.text).chain(&invocation.arguments);
        self.executable().is_some_and(|program| program.uses(placeholder))
            || others.any(|text| placeholders::is_used_in(text, placeholder))
    }

    pub fn build_log(&self) -> Option<&[Printable]> {
        match &self.built {
            Built::Failed(log) => Some(log),
            _ => None,
        }
    }

    pub fn unusable(&self) -> Option<&Unusable> {
        match &self.built {
            Built::Unusable(why) => Some(why),
            _ => None,
        }
    }

    /// How a command line would name it, with `auto` settled.
    pub fn spelling(&self) -> ProgramRef {
        ProgramRef { text: self.name.clone(), ..self.reference.clone() }
    }

    pub fn can_run(&self) -> bool {
        matches!(self.built, Built::InProcess(_) | Built::Executable(_))
    }

    /// Whether it cannot run, and that is no lack of its case's.
    pub fn is_broken(&self) -> bool {
        !self.can_run() && self.unusable().is_none_or(|why| why.cause != UnusableCause::NoCommand)
    }

    /// What tells it from the other engines of a run, as its name does for all but an input's own commands.
    pub fn full_name(&self) -> &str {
        if self.name == INLINE_ENGINE { &self.reference.text } else { &self.name }
    }

    /// The ruling on each of its cases, if it did not build or cannot be used.
    pub fn why_it_cannot_run(&self) -> Option<Ruling> {
        match &self.built {
            Built::InProcess(_) | Built::Executable(_) => None,
            Built::Failed(_) => {
                Some(Verdict::BuildFailed.because(format!("{} failed to build", self.name)))
            }
            Built::Unusable(why) => Some(why.cause.verdict().because(&why.message)),
        }
    }

    /// The files that it is known to be made from, or to be given.
    pub fn files_read(&self, cancel: &Cancel) -> impl Iterator<Item = PathBuf> {
        let named = self.executable().into_iter().flat_map(|program| &program.own_paths);
        let named_files = named.filter(|path| path.is_file()).cloned();
        self.dependencies.list_certain(cancel).files.into_iter().chain(named_files)
    }

    /// The files that it is built from, or that make it up. What it reads as it runs is not among them.
    pub fn made_from(&self, cancel: &Cancel) -> Listed {
        let mut listed = self.dependencies.list_certain(cancel);
        if self.is_a_folder() {
            listed.files.extend(project_files(&self.reference.path(), cancel).flatten());
        }
        listed
    }

    pub fn is_a_folder(&self) -> bool {
        self.reference.is_path && self.reference.path().is_dir()
    }

    pub fn require_usable(&self) -> Result<()> {
        self.unusable().map_or(Ok(()), |why| Err(why.clone().into()))
    }

    /// Fails, with the compiler's message, where a failed build leaves nothing to be done.
    pub fn require_built(&self, role: Role) -> Result<()> {
        self.require_usable()?;
        let Some(log) = self.build_log() else { return Ok(()) };
        let log: String = log.iter().map(|line| format!("\n{line}")).collect();
        fail!("the {role} {} failed to build{log}", self.name)
    }
}
