//! `caserun listen`: problems as the Competitive Companion browser extension sends them.

mod folder;
mod problem;
mod server;

pub use folder::{Saved, Template, save};
pub use problem::Problem;
pub use server::{Listener, Message};
