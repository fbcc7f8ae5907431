//! Whatever turns an input into an output: naming one, building it, and calling it.

mod auto;
mod build;
mod cache;
mod call;
mod compile;
mod dependencies;
mod document;
mod execution;
mod fingerprint;
mod git;
mod isolation;
mod java;
mod node;
mod program;
mod recipe;
pub mod saved;
mod toolchain;
mod workshop;

pub use cache::digest;
pub use call::{Call, Caller};
pub use dependencies::{CodeFiles, Dependencies};
pub use document::{Document, Origin};
pub use execution::{Execution, broken_limit};
pub use program::Program;
pub use recipe::Recipe;
pub use workshop::Workshop;

use crate::builtin::Builtin;
use crate::text::Printable;

#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub recipe: Recipe,
    pub body: Body,
    pub dependencies: Dependencies,
}

#[derive(Clone)]
pub enum Body {
    Builtin(Builtin),
    Program(Program),
    /// The build failed, with this output.
    Unbuilt(Vec<Printable>),
}

impl From<Builtin> for Engine {
    fn from(builtin: Builtin) -> Self {
        Self {
            name: builtin.to_string(),
            recipe: Recipe::Builtin(builtin),
            body: Body::Builtin(builtin),
            dependencies: Dependencies::default(),
        }
    }
}

impl Engine {
    pub fn builtin(&self) -> Option<Builtin> {
        match self.recipe {
            Recipe::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// For a built-in that runs as a program: makes it report its own time.
    pub fn self_timed(mut self) -> Self {
        if let Body::Program(program) = &mut self.body {
            program.argv.push(program::TIMED_FLAG.into());
        }
        self
    }

    /// Fails, with the compiler's message, where a failed build leaves nothing to be done.
    pub fn require_built(&self, role: &str) -> crate::error::Result<()> {
        let Body::Unbuilt(log) = &self.body else { return Ok(()) };
        let log: String = log.iter().map(|line| format!("\n{line}")).collect();
        crate::error::fail!("the {role} {} failed to build{log}", self.name)
    }
}
