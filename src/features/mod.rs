//! The one list of features. Each has a Cargo feature of its name, and comes after those that it uses.

#[cfg(feature = "bench")]
mod bench;
#[cfg(feature = "classes")]
mod classes;
#[cfg(feature = "contest")]
mod contest;
#[cfg(feature = "generate")]
mod generate;
#[cfg(feature = "packages")]
mod packages;
#[cfg(feature = "scoring")]
mod scoring;
#[cfg(feature = "sims")]
mod sims;
#[cfg(feature = "stress")]
mod stress;
#[cfg(feature = "verify")]
mod verify;
#[cfg(feature = "versions")]
mod versions;

use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    #[cfg(not(feature = "default"))]
    plugs.add(crate::model::summary::PartialBuild);
    #[cfg(feature = "contest")]
    contest::plug_in(plugs);
    #[cfg(feature = "versions")]
    versions::plug_in(plugs);
    #[cfg(feature = "bench")]
    bench::plug_in(plugs);
    #[cfg(feature = "scoring")]
    scoring::plug_in(plugs);
    #[cfg(feature = "packages")]
    packages::plug_in(plugs);
    #[cfg(feature = "generate")]
    generate::plug_in(plugs);
    #[cfg(feature = "verify")]
    verify::plug_in(plugs);
    #[cfg(feature = "stress")]
    stress::plug_in(plugs);
    #[cfg(feature = "classes")]
    classes::plug_in(plugs);
    #[cfg(feature = "sims")]
    sims::plug_in(plugs);
}
