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
mod tree;

pub use build::builder::Builder;
pub use build::cache_entry::CacheEntry;
pub use build::precompiled::{HeaderUse, could_use_precompiled_header};
pub use build::steps::StepOutput;
pub use build::toolchain::BUILD_VARIABLES;
pub use built::{Built, Program};
pub use cache::{ProgramCache, build_alone};
pub use call::document::{Document, Origin};
pub use call::execution::{Call, Execution, broken_limit, describe_panic, wrong_exit};
pub use call::executor::{Conversation, Executor};
pub use call::suite_shell::{StepFailure, SuiteShell};
pub use command::dependencies::{CodeFiles, Dependencies};
pub use command::executable::{Executable, TIMED_FLAG, Workdir};
pub use command::placeholders::{self, ROOT_VARIABLE, fill};
pub use command::script::Script;
pub use command::setup::Setup;
pub use command::shell;
pub use reads::list::Reads;
pub use reads::observation::Work;
pub use reads::store::{ReadStore, ReadsId, Standing};
pub use reads::variables::Variables;
pub use solver::{Budget, InputFormat, NamedSolver, NoAnswer, Solver, Solvers};
pub use source::named::{
    NamedSource, ProgramId, ProgramSource, SourceFile, Unusable, UnusableCause,
};
pub use source::resolver::{ReservedPrefix, Resolver, defined_source};
