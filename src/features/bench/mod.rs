//! `bench`: are both sides right, and is the candidate slower?

mod command;
mod explain;
mod instructions;
mod method;
mod options;
mod profile;
mod save;
mod series;
mod sides;
#[cfg(test)]
mod tests;
mod timer;

pub use options::BenchOptions;

use crate::config::OptionGroup;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("bench", command::run));
    plugs.add(OptionGroup::of::<BenchOptions>(&["bench"]));
}
