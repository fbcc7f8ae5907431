//! The real binary, run in temporary folders as a user would run it.

mod bench;
mod bless;
mod checkers;
mod config;
mod faults;
mod hunting;
mod languages;
mod layouts;
mod project;
mod reports;
mod running;
mod sandbox;
mod supervision;
