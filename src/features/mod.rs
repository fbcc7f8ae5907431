//! The one list of features. Each has a Cargo feature of its name, and comes after those that it uses.

pub mod bench;
pub mod contest;
pub mod generate;
pub mod sims;
pub mod stress;
pub mod verify;
pub mod versions;

use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    contest::plug_in(plugs);
    versions::plug_in(plugs);
    bench::plug_in(plugs);
    generate::plug_in(plugs);
    verify::plug_in(plugs);
    stress::plug_in(plugs);
    sims::plug_in(plugs);
}
