//! Checking a problem as a whole: its inputs, its validators, its solutions and its time limit.

mod contest;
mod data;
mod expectations;
mod margins;
mod pacing;
mod problem;
mod solutions;
mod timed_runs;
mod unmet;

pub use contest::Contest;
