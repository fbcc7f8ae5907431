//! Running an engine once.

pub mod document;
pub mod execution;
pub mod executor;
mod launch;
mod mirror;
mod observing;
mod prepare;
