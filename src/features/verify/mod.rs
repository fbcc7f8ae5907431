//! `verify`: checking a problem as a whole, with its inputs, its validators, its solutions and its time limit.

mod check;
mod command;
mod configured;
mod contest;
mod data;
mod expectations;
mod margins;
mod merging;
mod pacing;
mod problem;
mod screen;
mod shards;
mod solutions;
mod targets;
mod timed_runs;
mod unmet;
pub mod verification;

use crate::report::assessment::Assessor;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("verify", command::run));
    plugs.add(configured::TABLES);
    plugs.add(merging::RUN);
    plugs.add(merging::PART);
    plugs.add(Assessor(screen::assess));
}
