//! Checking a problem as a whole: its inputs, its validators, its solutions and its time limit.

mod contest;
mod expectations;
mod inputs;
mod margins;
mod pacing;
mod probes;
mod problem;
mod solutions;
mod timed_runs;
mod unmet;

pub use contest::Contest;
