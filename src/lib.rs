//! The `caserun` command. Its interface is the command line; see the README.

mod bench;
mod bless;
mod builtin;
mod cancel;
mod case;
mod cli;
mod compare;
mod config;
mod diff;
mod discover;
mod engine;
mod error;
mod files;
mod hunt;
mod judge;
mod process;
mod reduce;
mod render;
mod runner;
mod stats;
mod summary;
mod text;
mod units;
mod verdict;
mod watch;

pub use cli::main;
