//! Reading problem packages.

mod formats;
mod includes;
mod package_omissions;
mod package_scores;
mod package_settings;
mod zipped;
