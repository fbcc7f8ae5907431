//! The commands that do more than run each job once.

pub mod bench;
pub mod bless;
pub mod generate;
pub mod stress;
pub mod validators;
pub mod verify;
pub mod watch;
