//! Where cases come from: finding them on disk, and giving each its rules.

mod advice;
mod declared;
mod directives;
mod discover;
mod filing;
mod filter;
mod halves;
mod layout;
mod listing;
mod lookalike;
mod package;
mod packaged;
mod pairing;
mod pattern;
mod points;
mod programs;
mod selection;
mod side_files;
#[cfg(test)]
mod tests;

pub use discover::{RivalAnswer, has_case_name, is_case_file, is_declared_case_file};
pub use filing::{DeclaredSolution, ExpectedVerdicts, TimingRole};
pub use listing::is_skipped_folder;
pub use package::{Margins, Package, PackageCase, ProbeKind, Validator};
pub use programs::programs_among;
pub use selection::{CaseGroup, SelectedCases, rules_in_package};
pub use side_files::SideFiles;
