//! What an engine is made of. Nothing is built here.

pub mod auto;
pub mod entry_point;
pub mod folder;
pub mod java;
pub mod named;
pub mod resolver;
