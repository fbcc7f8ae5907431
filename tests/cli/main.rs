//! The real binary, run in temporary folders as a user would run it.

#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods, reason = "this runs only on Linux")]
// Without the features, most of what the tests share is not used.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

mod bare;
mod browser;
#[cfg(feature = "default")]
mod features;
mod problems;
#[cfg(feature = "default")]
mod runner;
mod test_project;
#[cfg(feature = "default")]
mod whole;
