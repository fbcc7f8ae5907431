//! From an engine's source to something that runs.

pub mod builder;
pub mod cache_entry;
mod compile;
mod fingerprint;
mod lookups;
mod node;
mod package_copy;
mod precompiled;
pub mod python;
pub mod steps;
pub mod toolchain;
