//! `bisect`: the first commit at which today's cases fail, or get worse.

mod builds;
mod command;
mod failures;
mod history;
mod measures;
mod rounds;
mod search;
mod verdict;

pub use command::run;
