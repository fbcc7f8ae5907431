//! Plumbing that knows nothing of cases or engines.

pub mod archive;
pub mod cancel;
pub mod digest;
pub mod error;
pub mod files;
pub mod globs;
pub mod order;
pub mod paths;
pub mod project;
pub mod reduce;
pub mod search;
pub mod stats;
pub mod text;
pub mod units;
