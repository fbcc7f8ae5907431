//! The three built-in simulations, with their generators, traces and player.

mod builtin;
mod digits;
mod disks;
mod dust;
mod frame;
mod grid;
mod lanes;
mod problem;
mod random;
pub mod random_input;
mod scan;
pub mod show;
mod solve;
mod step;
mod stones;
#[cfg(test)]
mod tests;
pub mod trace;

use std::sync::Arc;

use crate::program::NamedSolver;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub use builtin::Builtin;
pub use frame::{Frame, Look, Viewer};

const HEADING: &str = "For the built-in simulations (stones, disks and dust)";

pub fn plug_in(plugs: &mut Plugs) {
    for builtin in Builtin::all() {
        plugs.add(NamedSolver { name: builtin.to_string(), solver: Arc::new(builtin) });
    }
    plugs.add(Command::new("trace", trace::run).under(HEADING));
    plugs.add(Command::new("solve", solve::run).under(HEADING));
    plugs.add(Command::new("gen", random_input::run).under(HEADING));
}
