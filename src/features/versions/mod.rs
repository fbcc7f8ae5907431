//! Earlier versions of an engine: those that were saved, and those that git holds.

pub mod git;
mod rivals;
pub mod saved;
mod work_tree_guard;

pub use rivals::{Rivals, preparing_suite};
pub use saved::Draft;

use crate::program::ReservedPrefix;
use crate::session::destination::ProtectedFiles;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    let refusal = "names an earlier version of the engine under test, so it goes only with --base and --reference";
    plugs.add(ReservedPrefix { prefix: "saved:", refusal });
    plugs.add(ReservedPrefix { prefix: "git:", refusal });
    plugs.add(ProtectedFiles(saved::protect));
}
