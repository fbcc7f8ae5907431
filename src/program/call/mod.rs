//! Running an engine once.

pub mod document;
pub mod execution;
pub mod executor;
mod launch;
pub mod leavings;
mod mirror;
mod observing;
mod prepare;
pub mod suite_shell;
