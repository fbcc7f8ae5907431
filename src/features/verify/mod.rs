//! `verify`: checking a problem as a whole, with its inputs, its validators, its solutions and its time limit.

mod command;
mod configured;
mod contest;
mod data;
mod expectations;
mod margins;
mod pacing;
mod problem;
mod shards;
mod solutions;
mod targets;
mod timed_runs;
mod unmet;
mod verification;

use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("verify", command::run));
    plugs.add(configured::TABLES);
}
