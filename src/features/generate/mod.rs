//! `generate`: making cases from their recipes, and knowing when they are stale.

mod account;
mod command;
mod configured;
mod faults;
mod freshness;
mod generation;
mod generator;
mod installing;
mod making;
mod options;
mod programs;
mod record;
pub mod screen;
mod targets;
mod unnamed;
mod validators;
mod worker;

pub use account::{Account, Mode};
pub use generation::generate;
pub use generator::Generator;
pub use options::{ReferenceOptions, reference};
pub use targets::Recipes;
pub use validators::{Subject, Validators, open, quoted};

use crate::cases::NoCasesAdvice;
use crate::config::OptionGroup;
use crate::run::{AfterSelecting, RightEngine};
use crate::session::command::Command;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(Command::new("generate", command::run));
    plugs.add(OptionGroup::of::<ReferenceOptions>(&["generate", "stress", "shrink"]));
    plugs.add(options::TABLES);
    plugs.add(RightEngine(reference));
    plugs.add(NoCasesAdvice(options::advice));
    plugs.add(AfterSelecting(faults::add_faults));
}
