//! What outlasts one run: which cases last failed, and which were slow. Never a result to reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Summary;
use crate::error::{Context, Error, Result};
use crate::files;
use crate::text::Printable;
use crate::units::Nanos;

const NAME: &str = "history.json";

/// Starting a quicker case early gains nothing.
const SLOW: Nanos = Nanos(2_000_000);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// For each engine that has run, the cases that it did not pass the last time.
    not_passed_by: BTreeMap<String, BTreeSet<String>>,
    pub slow_ns: BTreeMap<String, Nanos>,
}

impl History {
    pub fn load() -> Result<Self> {
        let path = Path::new(files::STATE).join(NAME);
        let text = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            outcome => outcome.context(|| format!("cannot read {}", path.display()))?,
        };
        let damaged = |error| {
            let advice = "a run without --failed will replace it";
            Error::Failed(format!("{} is damaged ({error}); {advice}", path.display()))
        };
        serde_json::from_slice(&text).map_err(damaged)
    }

    /// Whether the case last failed with this engine. One that has never run takes over the
    /// failures of all the others, as a renamed solution would want.
    pub fn has_failed(&self, engine: &str, id: &str) -> bool {
        match self.not_passed_by.get(&*Printable::of(engine)) {
            Some(own) => own.contains(id),
            None => self.not_passed_by.values().any(|ids| ids.contains(id)),
        }
    }

    /// Updates the cases of this run, and leaves what is known of the others.
    pub fn record(summary: &Summary) -> Result<()> {
        let _lock = files::lock(&files::state_path("history.lock")?, None)?;
        let before = Self::load().ok();
        let mut history = before.clone().unwrap_or_default();
        for cases in summary.cases.chunk_by(|a, b| a.engine == b.engine) {
            let not_passed = history.not_passed_by.entry(cases[0].engine.to_string()).or_default();
            for case in cases {
                if case.verdict.is_pass() {
                    not_passed.remove(&case.id);
                } else {
                    not_passed.insert(case.id.clone());
                }
                if let Some(time) = case.wall_ns.filter(|&time| time >= SLOW) {
                    history.slow_ns.insert(case.id.clone(), time);
                } else if case.wall_ns.is_some() {
                    history.slow_ns.remove(&case.id);
                }
            }
        }
        if before.as_ref() == Some(&history) {
            return Ok(());
        }
        files::replace(&files::state_path(NAME)?, |out| Ok(serde_json::to_writer(out, &history)?))
    }
}
