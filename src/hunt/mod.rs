//! From a failure to its cause: finding an input that fails, shrinking it, and finding the step.

mod duel;
mod keep;
mod outline;
pub mod shrink;
pub mod step;
pub mod stress;

pub use duel::{Duel, Failure};
pub use keep::keep;
