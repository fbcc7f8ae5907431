//! What outlasts one run: which cases last failed, and which were slow. Never a result to reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Summary;
use crate::error::{Context, Error, Result};
use crate::files;
use crate::units::Nanos;

const NAME: &str = "history.json";

/// Starting a quicker case early gains nothing.
const SLOW: Nanos = Nanos(2_000_000);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub not_passed: BTreeSet<String>,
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
            Error::Failed(format!(
                "{} is damaged ({error}); a run without --failed will replace it",
                path.display()
            ))
        };
        serde_json::from_slice(&text).map_err(damaged)
    }

    /// Updates the cases of this run, and leaves what is known of the others.
    pub fn record(summary: &Summary) -> Result<()> {
        let _lock = files::lock(&files::state_path("history.lock")?, None)?;
        let before = Self::load().ok();
        let mut history = before.clone().unwrap_or_default();
        for case in &summary.cases {
            if case.verdict.is_pass() {
                history.not_passed.remove(&case.id);
            } else {
                history.not_passed.insert(case.id.clone());
            }
            match case.wall_ns {
                Some(time) if time >= SLOW => drop(history.slow_ns.insert(case.id.clone(), time)),
                Some(_) => drop(history.slow_ns.remove(&case.id)),
                None => {}
            }
        }
        if before.as_ref() == Some(&history) {
            return Ok(());
        }
        files::replace(&files::state_path(NAME)?, |out| Ok(serde_json::to_writer(out, &history)?))
    }
}
