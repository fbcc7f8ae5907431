//! What a summary says of a class.

use serde::{Deserialize, Serialize};

use crate::model::summary::{JobResult, Solution, Summary, SummaryPart};
use crate::model::{Case, Verdict};
use crate::os::SANDBOX_REFUSED;
use crate::support::error::Result;
use crate::support::text::Printable;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Student {
    pub name: Printable,
    /// The number that Moodle or Canvas has for the student.
    pub id: Option<Printable>,
    /// Only Canvas says so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// How the program was found and built, or why there is none.
    #[serde(default)]
    pub built: Printable,
}

pub const PART: SummaryPart = SummaryPart { read, identity: |_| serde_json::Value::Null, merge };

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// Whether `--student` left some of the class out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub some_students: bool,
    /// Whether its programs were confined, or the user chose that they need not be. Any other program
    /// may have printed what students must not see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_students: bool,
}

/// Students may be told only the verdict of a case that has this.
#[derive(Serialize, Deserialize)]
struct Hidden {
    hidden: bool,
}

impl Case {
    pub fn hide(&mut self) {
        self.extras.store(Hidden { hidden: true });
    }

    pub fn is_hidden(&self) -> bool {
        self.extras.get::<Hidden>().is_some()
    }
}

impl JobResult {
    /// Whether the sandbox kept it from something that a right program may do.
    pub fn was_refused(&self) -> bool {
        self.verdict == Verdict::JudgeError && self.message().contains(SANDBOX_REFUSED)
    }

    pub fn is_hidden(&self) -> bool {
        self.extras.get::<Hidden>().is_some_and(|stored| stored.hidden)
    }
}

impl Solution {
    pub fn student(&self) -> Option<&Student> {
        self.extras.get()
    }
}

impl Summary {
    pub fn coverage(&self) -> Coverage {
        self.extras.get().copied().unwrap_or_default()
    }

    pub fn is_of_a_class(&self) -> bool {
        self.solutions.iter().any(|solution| solution.student().is_some())
    }
}

fn read(summary: &mut Summary) -> serde_json::Result<()> {
    summary.extras.read::<Coverage>()?;
    summary
        .solutions
        .iter_mut()
        .try_for_each(|solution| solution.extras.read_if::<Student>("name"))?;
    summary.results.iter_mut().try_for_each(|result| result.extras.read_if::<Hidden>("hidden"))
}

fn merge(merged: &mut Summary, shards: &[Summary]) -> Result<()> {
    merged.extras.store(Coverage {
        some_students: shards.iter().any(|shard| shard.coverage().some_students),
        for_students: shards.iter().all(|shard| shard.coverage().for_students),
    });
    Ok(())
}
