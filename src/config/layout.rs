//! Layouts that the user declares, in place of the built-in ones.

use std::str::FromStr;

use serde::Serialize;

use super::rules::Layers;
use crate::support::error::{Result, fail};

/// The end of a path, with one `*` in it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NamePattern(String);

impl FromStr for NamePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.matches('*').count() != 1 || text.starts_with('/') {
            return Err(format!(
                "`{text}` is not a relative pattern with one `*`; quote it, as in '*.sql'"
            ));
        }
        Ok(Self(text.trim_start_matches("./").into()))
    }
}

impl NamePattern {
    /// The text before the `*`, and the text after it.
    pub fn halves(&self) -> (&str, &str) {
        self.0.split_once('*').unwrap_or_default()
    }

    pub fn is_star_a_folder(&self) -> bool {
        self.halves().1.contains('/')
    }
}

#[derive(Debug, Clone)]
pub struct DeclaredLayout {
    /// Absent where the built-in layouts pair inputs with their expected output.
    pub input: Option<NamePattern>,
    pub stdout: Option<NamePattern>,
    pub stderr: Option<NamePattern>,
}

impl DeclaredLayout {
    pub(super) fn resolve(layers: &Layers) -> Result<Self> {
        let mut input = layers.top(|layer| layer.input_pattern.clone());
        let mut stdout = layers.top(|layer| layer.expected.clone());
        let stderr = layers.top(|layer| layer.expected_stderr.clone());
        // A layout that names only stderr means just that, unless a checker is waiting for stdout.
        let needs_stdout = stderr.is_none() || layers.judging().uses_a_program();
        match (&input, &stdout) {
            (None, Some(_)) => input = Some(NamePattern("*.in".into())),
            (Some(input), None) if needs_stdout && input.is_star_a_folder() => {
                fail!("input `{}` needs `expected` too, such as '*/expected.txt'", input.0)
            }
            (Some(_), None) if needs_stdout => stdout = Some(NamePattern("*.out".into())),
            _ => {}
        }
        let patterns = Vec::from_iter([&input, &stdout, &stderr].into_iter().flatten());
        if let Some(at) = (1..patterns.len()).find(|&at| patterns[..at].contains(&patterns[at])) {
            fail!(
                "`{}` cannot be more than one of input, expected and expected-stderr",
                patterns[at].0
            );
        }
        Ok(Self { input, stdout, stderr })
    }
}
