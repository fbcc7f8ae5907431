//! Whose submission a row is.

use serde::{Deserialize, Serialize};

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
