//! What has changed since an earlier summary, as a summary holds it.

use serde::{Deserialize, Serialize};

use crate::support::units::Nanos;

/// Each list holds cases' ids. Where a case has several engines, the engine follows in brackets.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    pub newly_failing: Vec<String>,
    pub fixed: Vec<String>,
    pub added: Vec<String>,
    pub gone: Vec<String>,
    /// The cases whose values got better by most, and those that got worse by most.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gained: Vec<ValueChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<ValueChange>,
    /// Advice only: stored timings cannot tell a change from noise.
    pub timing_advice: Vec<Drift>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drift {
    pub id: String,
    pub before_ns: Nanos,
    pub now_ns: Nanos,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ValueChange {
    pub id: String,
    pub before: f64,
    pub now: f64,
}
