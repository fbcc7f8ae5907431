//! A folder for each feature.

mod bench;
pub mod classes;
mod contest;
mod generate;
mod packages;
mod scoring;
mod stress;
mod verify;
