//! `bisect`: the first commit at which today's cases fail, or get worse.

mod builds;
mod command;
mod comparison;
mod conclusion;
mod failures;
mod history;
mod measures;
mod rounds;
mod search;

pub use command::run;
