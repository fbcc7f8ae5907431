//! What `bench --explain` found: where the instructions went on one case.

use serde::{Deserialize, Serialize};

use crate::support::text::Printable;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Explanation {
    /// The case's id.
    pub id: String,
    pub engine: Printable,
    /// Each side's instructions in all.
    pub base: u64,
    pub new: u64,
    /// The ratio of the times, where that is a confirmed change which the counts do not account for.
    pub unexplained_ratio: Option<f64>,
    /// Those whose counts changed most.
    pub functions: Vec<FunctionChange>,
}

/// The instructions of one function's own code, with all that was inlined into it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FunctionChange {
    pub name: Printable,
    pub base: u64,
    pub new: u64,
    /// Its busiest line in the candidate, as in `sol.cpp:12`.
    pub line: Option<Printable>,
}
