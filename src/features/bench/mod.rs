//! `bench`: are both sides right, and is the candidate slower? `bisect`: since which commit?

mod bisect;
mod command;
mod conclusion;
mod explain;
mod explanation;
mod instructions;
mod method;
mod options;
mod profile;
mod save;
mod screen;
mod series;
mod sides;
pub mod stats;
mod summary;
#[cfg(test)]
mod tests;
mod timer;
mod timing;
mod totals;
mod values;
mod wording;

use self::options::{BaseOption, MeasureOptions};
use crate::config::OptionGroup;
use crate::report::assessment::Assessor;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("bench", command::run));
    plugs.add(Command::new("bisect", bisect::run));
    plugs.add(OptionGroup::of::<BaseOption>(&["bench"]));
    plugs.add(OptionGroup::of::<MeasureOptions>(&["bench", "bisect"]));
    plugs.add(summary::PART);
    plugs.add(Assessor(screen::assess));
}
