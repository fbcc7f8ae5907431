//! How closely an output must match its answer.

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub form: OutputForm,
    pub mode: CompareMode,
    pub letters: Letters,
    /// Only with [`CompareMode::Tokens`].
    pub tolerance: Option<Tolerance>,
    pub dialect: Dialect,
}

impl Comparison {
    pub const EXACT: Self = Self {
        form: OutputForm::Text,
        mode: CompareMode::Exact,
        letters: Letters::AsWritten,
        tolerance: None,
        dialect: Dialect::Own,
    };
}

/// What stdout is taken for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum OutputForm {
    #[default]
    Text,
    /// Stderr is still text.
    Json,
    /// Only the numbers in it count. Stderr is still text.
    Numbers,
    /// The answer has `[..]` for any text within a line, and `...` for any lines.
    Pattern,
    /// The answer's lines occur in it, in order.
    Contains,
    /// Neither stream is looked at, and only the exit code counts.
    Unjudged,
}

/// Whose rules a comparison of tokens follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum Dialect {
    #[default]
    Own,
    /// The ICPC format's default validator, whose tolerance covers integers too.
    Icpc,
    /// The same, where the whitespace must be equal as well.
    IcpcWithSpaces,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum CompareMode {
    #[default]
    Lines,
    Exact,
    Tokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum Letters {
    #[default]
    AsWritten,
    /// ASCII letters only, as on judges.
    AnyCase,
}

/// A number passes if it is within either bound.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the expected value.
    pub relative: f64,
}
