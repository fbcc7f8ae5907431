//! Where cases come from: finding them on disk, and giving each its rules.

mod advice;
mod declared;
mod directives;
mod discover;
mod filter;
mod halves;
mod layout;
mod listing;
mod lookalike;
mod pairing;
mod pattern;
mod selection;
mod side_files;
#[cfg(test)]
mod tests;

pub use discover::{RivalAnswer, has_case_name, is_case_file, is_declared_case_file};
pub use listing::is_skipped_folder;
pub use selection::SelectedCases;
pub use side_files::SideFiles;
