//! `stress` and `shrink`: finding an input on which an engine is wrong, and making it small.

mod command;
mod differential;
mod helpers;
mod keep;
mod options;
mod outline;
mod search;
mod seeds;
mod shrink;
pub mod shrinker;

pub use differential::{Differential, Disagreement};

use self::options::{SearchOptions, StressOptions};
use crate::config::OptionGroup;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("stress", command::run));
    plugs.add(Command::new("shrink", shrink::run));
    plugs.add(OptionGroup::of::<StressOptions>(&["stress"]));
    plugs.add(OptionGroup::of::<SearchOptions>(&["stress", "shrink"]));
}
