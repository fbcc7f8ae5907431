//! Earlier versions of an engine: those that were saved, and those that git holds.

pub mod git;
pub mod saved;
mod work_tree_guard;
