//! What every command shares, whether it is the core's or a feature's.

pub mod command;
pub mod destination;
pub mod old_reports;
pub mod outputs;
pub mod stand_in;
pub mod state;
pub mod typing;
