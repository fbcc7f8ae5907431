//! Problem packages, which bring their own cases, limits, checker, recipe and filed solutions.

mod case_set;
mod formats;
mod icpc;
mod library_checker;
mod metadata;
mod notices;
mod package;
mod package_case;
mod polygon;
mod recipe;
mod report;
mod scores;
mod solutions;
pub mod stored_notices;
mod yaml;
mod zipped;

pub use case_set::CaseSets;
#[cfg(test)]
pub use case_set::{CaseSet, Members};
pub use formats::{package_above, packages_under, read_package};
pub use package::{Margins, Package, Probe, ProbeKind};
pub use package_case::{AnswerRole, PackageCase, Validator};
pub use recipe::Step;
pub use recipe::command::{GeneratorCommand, GeneratorOutput};
pub use recipe::steps::{
    Answerer, CaseSource, FileSource, NewInput, Recipe, absent_cases, sibling,
};
pub use report::{PackageReport, SplitPackage};
pub use solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};

use crate::cases::AfterGathering;
use crate::run::AfterSelecting;
use crate::session::destination::ProtectedFiles;
use crate::session::state::PathOpener;
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    formats::bundle_formats().into_iter().for_each(|format| plugs.add(format));
    formats::FOREIGN_FORMATS.into_iter().for_each(|format| plugs.add(format));
    plugs.add(PathOpener(zipped::open));
    plugs.add(ProtectedFiles(formats::protect));
    plugs.add(AfterGathering(scores::add_groups));
    plugs.add(AfterSelecting(report::add_reports));
    plugs.add(report::PART);
}
