//! What outlasts one run: which cases last failed, and which were slow.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::summary::{JobResult, Summary};
use crate::os;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::files;
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Printable;
use crate::support::units::Nanos;

const FILE_NAME: &str = "history.json";

/// Starting a quicker case early gains nothing.
const SLOW: Nanos = Nanos(2_000_000);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// For each engine that has run, the cases that it did not pass the last time.
    not_passed_by: BTreeMap<String, BTreeSet<String>>,
    slow_ns: BTreeMap<String, Nanos>,
}

impl History {
    pub fn load(project: &Project) -> Result<Self> {
        let Some(path) = project.state_path(FILE_NAME).filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let text = std::fs::read(&path).context(|| format!("cannot read {}", path.shown()))?;
        serde_json::from_slice(&text).map_err(|error| {
            let advice = "a run without --failed will replace it";
            Error::Failed(format!("{} is damaged ({error}); {advice}", path.shown()))
        })
    }

    /// Whether the case last failed with this engine. One that has never run takes over the
    /// failures of all the others, as a renamed solution would want.
    pub fn has_failed(&self, engine: &str, id: &str) -> bool {
        match self.not_passed_by.get(&*Printable::of(engine)) {
            Some(ids) => ids.contains(id),
            None => self.not_passed_by.values().any(|ids| ids.contains(id)),
        }
    }

    pub fn knows_slow_cases(&self) -> bool {
        !self.slow_ns.is_empty()
    }

    pub fn time_if_slow(&self, id: &str) -> Option<Nanos> {
        self.slow_ns.get(id).copied()
    }

    /// Updates the jobs of this run, and leaves what is known of the others.
    pub fn record(summary: &Summary, project: &Project) -> Result<()> {
        // An interrupted run is recorded too, so nothing may cancel this wait.
        let _lock = files::lock(&project.writable_state_path("history.lock")?, &Cancel::default())?;
        let before = Self::load(project).ok();
        let mut history = before.clone().unwrap_or_default();
        summary.results.iter().for_each(|result| history.update(result));
        if before.as_ref() == Some(&history) {
            return Ok(());
        }
        let path = project.writable_state_path(FILE_NAME)?;
        os::files::replace(&path, &|out| Ok(serde_json::to_writer(out, &history)?))
    }

    fn update(&mut self, result: &JobResult) {
        let not_passed = self.not_passed_by.entry(result.engine.to_string()).or_default();
        if result.is_pass_or_known() {
            not_passed.remove(&result.id);
        } else {
            not_passed.insert(result.id.clone());
        }
        if let Some(time) = result.wall_ns.filter(|&time| time >= SLOW) {
            self.slow_ns.insert(result.id.clone(), time);
        } else if result.wall_ns.is_some() {
            self.slow_ns.remove(&result.id);
        }
    }
}
