//! The record of a run, with all that reads it or joins it with others.

mod baseline;
mod changes;
mod merge;
mod record;
mod result;
mod status;
mod store;
pub mod stored_notices;
#[cfg(test)]
mod tests;

pub use changes::{Changes, ValueChange};
pub use merge::{drop_repeats, merge};
pub use record::{FORMAT, FailedBuild, LeftOutCase, RunKind, ShardInfo, Solution, Summary};
pub use result::{Evidence, JobResult, SourceLine};
pub use status::Status;
pub use store::{PartialBuild, SpecialRun, SummaryPart};
