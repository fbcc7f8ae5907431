//! Checking a problem as a whole: its inputs, its validators, its solutions and its time limit.

mod contest;
mod data;
mod expectations;
mod margins;
mod pacing;
mod problem;
mod shards;
mod solutions;
mod targets;
mod timed_runs;
mod unmet;
mod verification;

pub use contest::Contest;
pub use targets::Targets;
