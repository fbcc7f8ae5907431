//! Whatever turns an input into an output: naming one, building it, keeping it, and calling it.

mod build;
mod built;
mod cache;
mod call;
mod command;
mod reads;
mod sandbox;
mod solver;
mod source;
mod submission;
mod versions;

pub use build::precompiled::{HeaderUse, could_use_precompiled_header};
pub use build::python::HiddenModules;
pub use built::Engine;
pub use cache::{EngineCache, build_alone};
pub use call::document::{Document, Origin};
pub use call::execution::{Call, Execution, broken_limit, describe_panic};
pub use call::executor::{Conversation, Executor};
pub use command::dependencies::{CodeFiles, Dependencies};
pub use command::program::Program;
pub use command::{placeholders, shell};
pub use reads::list::Reads;
pub use reads::observation::Work;
pub use reads::store::{ReadStore, ReadsId, Standing};
pub use reads::variables::Variables;
pub use solver::{Budget, InputFormat, NoAnswer, Solver, Solvers};
pub use source::named::{EngineId, EngineSource, NamedSource, Unusable, UnusableCause};
pub use source::resolver::Resolver;
pub use versions::saved;
