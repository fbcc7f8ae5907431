//! `verify`

mod contests;
mod damaged_packages;
mod expectations;
mod jury_checks;
mod weak_juries;
