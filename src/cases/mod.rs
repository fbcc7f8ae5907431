//! Where cases come from: finding them on disk, and giving each its rules.

mod bundle;
mod discovery;
mod inline;
mod known_failures;
mod layout;
mod selection;
#[cfg(test)]
mod tests;

pub use bundle::{
    Advice, Bundle, BundleCase, BundleFormat, DescribedBundle, ForeignFormat, LacksInteractor,
    bundle_above, half_bundle_at, is_folder_of_samples,
};
pub use discovery::declared::{CaseNamer, new_case};
pub use discovery::found::{Found, RivalAnswer};
pub use discovery::{cases_under, is_case_file, is_declared_case_file, shape_of};
pub use inline::expectation::{InlineExpectation, StatedText};
pub use inline::near_miss::Keywords;
pub use inline::orders::InlineOrders;
pub use inline::{BadInlineLine, first_match};
pub use known_failures::{KnownFailures, ListChange};
pub use layout::{has_case_name, holds_case_names};
pub use selection::directives::Directives;
pub use selection::filter::{patterns_matching, unmatched_patterns};
pub use selection::gathering::{AfterGathering, Gathered};
pub use selection::groups::{CaseGroup, rules_for};
pub use selection::load::load_settings;
pub use selection::own_cases::{OwnCases, source_of};
pub use selection::places::{Places, is_reserved_name};
pub use selection::programs::{may_be_a_case, programs_among};
pub use selection::stale_entries::StaleEntry;
pub use selection::suites::unused_suites;
pub use selection::unread_configs::UnreadConfigs;
pub use selection::{NoCasesAdvice, SelectedCases};
