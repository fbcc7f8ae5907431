//! What a build, a job or a step of `generate` read. A result may be kept for as long as all of that
//! stays the same, provided that the list is complete.

pub mod list;
pub mod observation;
pub mod store;
pub mod variables;
