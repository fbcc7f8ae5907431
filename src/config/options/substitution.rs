//! One entry of `substitute`.

use serde::{Deserialize, Serialize};

/// Plain text in an input's commands, and what takes its place.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Substitution {
    pub text: String,
    pub replacement: String,
}

impl TryFrom<Vec<String>> for Substitution {
    type Error = &'static str;

    fn try_from(entry: Vec<String>) -> std::result::Result<Self, Self::Error> {
        match <[String; 2]>::try_from(entry) {
            Ok([text, replacement]) if !text.is_empty() => Ok(Self { text, replacement }),
            _ => Err(
                r#"each entry of substitute is some text and its replacement, as in ["%s", "{case.path}"]"#,
            ),
        }
    }
}
