//! Command lines, and the files behind them.

pub mod dependencies;

pub mod placeholders;
pub mod program;
mod quoting;
pub mod setup;
pub mod shell;
