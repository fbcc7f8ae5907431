//! What has changed since an earlier summary.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{CaseResult, Summary};
use crate::units::Nanos;

/// Times from two runs differ by this much for no reason, so less is not worth a word.
const NOTABLE_RATIO: f64 = 1.5;
const NOTABLE_GAP: Nanos = Nanos(5_000_000);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    pub newly_failing: Vec<String>,
    pub fixed: Vec<String>,
    pub added: Vec<String>,
    pub gone: Vec<String>,
    /// Advice only: stored timings cannot tell a change from noise.
    pub timing_advice: Vec<Drift>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drift {
    pub id: String,
    pub before_ns: Nanos,
    pub now_ns: Nanos,
}

impl Changes {
    pub fn between(before: &Summary, now: &Summary) -> Self {
        let earlier: HashMap<_, _> = before.cases.iter().map(|case| (&case.id, case)).collect();
        let mut changes = Self::default();
        for case in &now.cases {
            let id = case.id.clone();
            match earlier.get(&case.id) {
                None => changes.added.push(id),
                Some(old) if !old.verdict.is_failure() && case.verdict.is_failure() => {
                    changes.newly_failing.push(id)
                }
                Some(old) if old.verdict.is_failure() && case.verdict.is_pass() => {
                    changes.fixed.push(id)
                }
                Some(old) => changes.timing_advice.extend(drift(old, case)),
            }
        }
        let present: HashSet<_> = now.cases.iter().map(|case| &case.id).collect();
        // A case that was merely not selected is still on disk. Away from the cases, as when shards
        // are merged, only a run of everything can show that one has gone.
        let is_at_the_cases = now.cases.iter().any(|case| Path::new(&case.id).exists());
        let is_whole = now.shard.is_none() && !now.partial;
        let is_gone = |id: &&String| {
            !present.contains(id) && (is_at_the_cases || is_whole) && !Path::new(id).exists()
        };
        changes.gone.extend(before.cases.iter().map(|case| &case.id).filter(is_gone).cloned());
        changes
    }
}

fn drift(old: &CaseResult, new: &CaseResult) -> Option<Drift> {
    let (before_ns, now_ns) = (old.cpu_ns.or(old.wall_ns)?, new.cpu_ns.or(new.wall_ns)?);
    let (low, high) = (before_ns.min(now_ns).0, before_ns.max(now_ns).0);
    let is_notable = high - low >= NOTABLE_GAP.0 && high as f64 >= NOTABLE_RATIO * low as f64;
    (is_notable && new.verdict.is_pass()).then(|| Drift { id: new.id.clone(), before_ns, now_ns })
}
