//! A config's `[[generate]]` tables.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;

use super::options::engine_ref::EngineRef;

pub const GENERATE_KEYS: [&str; 3] = ["to", "gen", "count"];

#[derive(Clone, Deserialize)]
pub struct GenerateTable {
    /// The folder of its cases. Once the config is read, it is absolute.
    pub to: PathBuf,
    #[serde(rename = "gen")]
    pub generator: EngineRef,
    pub count: NonZeroUsize,
    #[serde(skip)]
    pub line: usize,
}
