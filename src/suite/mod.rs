//! Where cases come from: finding them on disk, and giving each its rules.

mod discovery;
mod layout;
mod package;
mod selection;
mod solutions;
#[cfg(test)]
mod tests;

pub use discovery::{RivalAnswer, has_case_name, is_case_file, is_declared_case_file};
pub use package::{Margins, Package, PackageCase, ProbeKind, Validator};
pub use selection::programs::programs_among;
pub use selection::{CaseGroup, SelectedCases, rules_in_package};
pub use solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
