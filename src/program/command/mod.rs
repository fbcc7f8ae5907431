//! Command lines, and the files behind them.

pub mod dependencies;
pub mod script;

pub mod executable;
pub mod placeholders;
mod quoting;
pub mod setup;
pub mod shell;
