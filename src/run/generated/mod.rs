//! What is known of the cases that a recipe has made.

mod faults;
mod freshness;
mod record;

pub use faults::recipe_faults;
pub use freshness::{Freshness, link_state};
pub use record::{CaseEntry, Record};
