//! `--reuse`: taking a result from an earlier run, where nothing that it came from has changed.

mod keys;
mod memory;
mod store;

pub use keys::Key;
pub use memory::Reuse;
