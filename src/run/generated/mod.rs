//! What is known of the cases that a recipe has made.

mod freshness;
mod record;
mod warnings;

pub use freshness::{CaseState, Freshness, link_state};
pub use record::{CaseEntry, Record};
pub use warnings::recipe_warnings;
