//! How closely an output must match its answer.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Comparison {
    pub mode: CompareMode,
    pub letters: Letters,
    /// Only with [`CompareMode::Tokens`].
    pub tolerance: Option<Tolerance>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CompareMode {
    /// Forgives encoding, line-end style, spaces at line ends and blank lines at the end
    #[default]
    Lines,
    /// The bytes must be equal
    Exact,
    /// Forgives all whitespace between tokens
    Tokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Letters {
    #[default]
    AsWritten,
    /// ASCII letters only, as on judges.
    AnyCase,
}

/// A number passes if it is within either bound.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the expected value.
    pub relative: f64,
}
