//! From a failure to its cause: finding an input that fails, shrinking it, and finding the step.

mod differential;
mod keep;
mod outline;
pub mod search;
pub mod shrink;
pub mod step;

pub use differential::last_words;
pub use differential::{Differential, Disagreement};
pub use keep::keep;
