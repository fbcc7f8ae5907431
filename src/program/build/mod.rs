//! From an engine's source to something that runs.

mod advice;
pub mod builder;
pub mod cache_entry;
pub mod cargo;
mod compilation;
mod compile;
mod go;
pub mod warm_cache;

mod evidence;
mod includes;
mod lookups;
mod node;
pub mod precompiled;
mod source_copy;
pub mod steps;
mod system_flags;
pub mod toolchain;
