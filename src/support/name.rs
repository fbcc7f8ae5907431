//! A word from a list that features can add to.

use serde::{Deserialize, Deserializer, Serialize};

/// It is a constant in the code. One that is read from a summary lives as long as the process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Name(pub &'static str);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(String::deserialize(deserializer)?.leak()))
    }
}
