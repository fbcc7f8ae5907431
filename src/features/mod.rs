//! The one list of features. Each has a Cargo feature of its name, and comes after those that it uses.

#[cfg(feature = "archives")]
mod archives;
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

use crate::cases::BundleFormat;
use crate::model::summary::PartialBuild;
use crate::support::error::fail;
use crate::support::paths::Shown;
use crate::support::seams::Plugs;

/// Without its reader, a package would run as loose cases, with no checker and no limits.
const REFUSED_PACKAGE: BundleFormat = BundleFormat {
    file_name: "problem.yaml",
    is_at: |folder| ["problem.yaml", "problem.xml"].iter().any(|name| folder.join(name).is_file()),
    has_parts: |_| false,
    holds_only_samples: false,
    read: |root, _, _| {
        fail!("{} is a package, and this caserun was built without `packages`", root.shown())
    },
};

pub fn plug_in(plugs: &mut Plugs) {
    if !cfg!(feature = "default") {
        plugs.add(PartialBuild);
    }
    if !cfg!(feature = "packages") {
        plugs.add(REFUSED_PACKAGE);
    }
    #[cfg(feature = "archives")]
    archives::plug_in(plugs);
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
