//! The commands that do more than run each job once.

pub mod add;
pub mod bench;
pub mod bless;
pub mod generate;
pub mod listen;
pub mod starter;
pub mod stress;
pub mod validators;
pub mod verify;
pub mod watch;
