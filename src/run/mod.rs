//! Running many jobs: which ones, with what, and on how many threads.

mod attempt;
pub mod bless;
mod builds;
mod exposure;
mod failure_files;
mod file_digests;
mod finished;
mod history;
mod job;
mod job_list;
mod kept_outputs;
mod observer;
mod order;
mod plan;
mod pool;
mod read_log;
mod remarks;
mod reuse;
mod stages;
mod stretches;
mod suite;
mod watch;

mod runner;
mod shard;

pub use bless::patch::{PATCH_HEADING, Patch, PatchDraft};
pub use bless::proposal::{Blessing, Proposal, Scope};
pub use bless::{Blessed, Blesser, Decision, Effect};
pub use builds::build_in_parallel;
pub use failure_files::FailureFiles;
pub use file_digests::FileDigests;
pub use finished::{Finished, StderrWanted};
pub use history::History;
pub use job::Job;
pub use job_list::{JobList, RightEngine};
pub use kept_outputs::KeptOutputs;
pub use observer::{Observer, Unobserved};
pub use order::Order;
pub use plan::{AfterPlanning, AfterRunning, RunPlan};
pub use pool::{Attempt, WorkerPool};
pub use read_log::ReadLog;
pub use reuse::Reuse;
pub use runner::{Attempter, Phase, Runner};
pub use shard::{Timings, deal, describe as describe_shard};
pub use stages::{AfterSelecting, Lineup, Renaming};
pub use watch::Watcher;
