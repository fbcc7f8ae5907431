//! How a problem's cases are made, whatever the format that says so.

pub mod command;
pub mod steps;

pub use steps::Step;
