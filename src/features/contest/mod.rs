//! `listen` and `add`: a contest's samples, as the browser sends them or as they are typed.

pub mod add;
pub mod listen;
mod next_case;
mod problem;
pub mod samples;
mod saving;
mod server;

use self::listen::ListenOptions;
use crate::config::OptionGroup;
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("add", add::run));
    plugs.add(Command::new("listen", listen::run));
    plugs.add(OptionGroup::of::<ListenOptions>(&["listen"]));
    plugs.add(samples::FORMAT);
}
