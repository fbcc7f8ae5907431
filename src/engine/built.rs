//! An engine that is ready to be called.

use std::ffi::OsString;
use std::sync::Arc;

use super::command::dependencies::Dependencies;
use super::command::program::{Program, TIMED_FLAG};
use super::solver::{InputFormat, Solver};
use super::source::EngineSource;
use crate::support::error::{Result, fail};
use crate::support::text::Printable;

#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub source: EngineSource,
    pub built: BuiltEngine,
    pub dependencies: Dependencies,
}

#[derive(Clone)]
pub enum BuiltEngine {
    InProcess(Arc<dyn Solver>),
    Program(Box<Program>),
    /// The build failed, with this output.
    Failed(Vec<Printable>),
}

impl From<Program> for BuiltEngine {
    fn from(program: Program) -> Self {
        Self::Program(Box::new(program))
    }
}

impl Engine {
    pub fn in_process(name: &str, solver: Arc<dyn Solver>) -> Self {
        Self {
            name: name.into(),
            source: EngineSource::InProcess(solver.clone()),
            built: BuiltEngine::InProcess(solver),
            dependencies: Dependencies::default(),
        }
    }

    /// The solver that it stands for, even if it has been moved into a process of its own.
    pub fn solver(&self) -> Option<&Arc<dyn Solver>> {
        match &self.source {
            EngineSource::InProcess(solver) => Some(solver),
            _ => None,
        }
    }

    pub fn input_format(&self) -> Option<&dyn InputFormat> {
        self.solver()?.input_format()
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.built {
            BuiltEngine::Program(program) => Some(program),
            _ => None,
        }
    }

    pub fn build_log(&self) -> Option<&[Printable]> {
        match &self.built {
            BuiltEngine::Failed(log) => Some(log),
            _ => None,
        }
    }

    /// For a solver that runs as a program: makes it report its own time.
    pub fn self_timed(mut self) -> Self {
        if let BuiltEngine::Program(program) = &mut self.built {
            program.argv.push(TIMED_FLAG.into());
        }
        self
    }

    /// For a program: has `wrapper` run it, with its command as the last arguments.
    pub fn wrapped_in(mut self, wrapper: Vec<OsString>) -> Self {
        if let BuiltEngine::Program(program) = &mut self.built {
            program.wrapper = wrapper;
        }
        self
    }

    /// Fails, with the compiler's message, where a failed build leaves nothing to be done.
    pub fn require_built(&self, role: &str) -> Result<()> {
        let Some(log) = self.build_log() else { return Ok(()) };
        let log: String = log.iter().map(|line| format!("\n{line}")).collect();
        fail!("the {role} {} failed to build{log}", self.name)
    }
}
