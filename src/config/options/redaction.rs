//! One entry of `redact`.

use std::fmt;

use regex::bytes::Regex;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values::LinePattern;

#[derive(Debug, Clone)]
pub struct Redaction {
    pub pattern: Regex,
    /// In the syntax of the regex crate.
    pub replacement: Vec<u8>,
}

impl Serialize for Redaction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.pattern.as_str(), &self.replacement).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Redaction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(EntryVisitor)
    }
}

/// An error from inside a visitor gets the entry's own line. A derived one would get the list's.
struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Redaction;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r"a pattern and its replacement, as in redact = [['\d+ms', '[TIME]']]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Redaction, A::Error> {
        let entry = Vec::<String>::deserialize(SeqAccessDeserializer::new(words))?;
        entry.try_into().map_err(A::Error::custom)
    }
}

impl TryFrom<Vec<String>> for Redaction {
    type Error = String;

    fn try_from(entry: Vec<String>) -> Result<Self, String> {
        let [pattern, replacement] = &entry[..] else {
            return Err(
                r"each entry of redact is a pattern and its replacement, as in ['\d+ms', '[TIME]']"
                    .into(),
            );
        };
        let LinePattern(pattern) = pattern.clone().try_into()?;
        Ok(Self { pattern, replacement: with_only_numbered_groups(replacement).into() })
    }
}

/// `$1` stands for a group. The regex crate would take `$DIR` for one too, and leave nothing of it.
fn with_only_numbered_groups(replacement: &str) -> String {
    let mut pieces = replacement.split('$');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if piece.starts_with(|first: char| first.is_ascii_digit()) {
            escaped += &format!("${{{}}}{}", &piece[..1], &piece[1..]);
        } else {
            escaped += &format!("$${piece}");
        }
    }
    escaped
}
