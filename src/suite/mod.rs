//! Where cases come from: finding them on disk, and giving each its rules.

mod case_set;
mod class;
mod discovery;
mod inline;
mod known_failures;
mod layout;
mod package;
mod recipe;
mod selection;
mod solutions;
#[cfg(test)]
mod tests;

pub use case_set::CaseSets;
#[cfg(test)]
pub use case_set::{CaseSet, Members};
pub use class::Class;
pub use discovery::declared::{CaseNamer, new_case};
pub use discovery::found::RivalAnswer;
pub use discovery::{is_case_file, is_declared_case_file};
pub use inline::{BadInlineLine, InlineExpectation};
pub use known_failures::{KnownFailures, ListChange};
pub use layout::has_case_name;
pub use package::contents::{Margins, Package, Probe, ProbeKind};
pub use package::formats::{is_package_settings, package_above, packages_under, read_package};
pub use package::package_case::{AnswerRole, PackageCase, Validator};
pub use package::samples;
pub use recipe::{
    Answerer, CaseSource, FileSource, GeneratorCommand, GeneratorOutput, NewInput, Recipe, Step,
    absent_cases, sibling,
};
pub use selection::directives::Directives;
pub use selection::filter::{patterns_matching, unmatched_patterns};
pub use selection::groups::{CaseGroup, rules_for};
pub use selection::load::load_settings;
pub use selection::own_cases::{OwnCases, source_of};
pub use selection::places::{Places, is_reserved_name};
pub use selection::programs::{may_be_a_case, programs_among};
pub use selection::stale_entries::StaleEntry;
pub use selection::suites::unused_suites;
pub use selection::{NoCasesAdvice, SelectedCases};
pub use solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
