//! Options that are one string or an array of them.

use std::str::FromStr;

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::IS_WINDOWS;

/// A command line: a string split like shell words, or an array.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Words(pub Vec<String>);

impl FromStr for Words {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let escaped = if IS_WINDOWS { with_plain_backslashes(text) } else { text.into() };
        shell_words::split(&escaped).map(Self).map_err(|error| format!("{error} in `{text}`"))
    }
}

/// On Windows a backslash belongs to a path, so it escapes nothing but a quote.
fn with_plain_backslashes(text: &str) -> String {
    let (mut escaped, mut open_quote) = (String::new(), None);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        escaped.push(letter);
        match (open_quote, letter) {
            (Some(quote), _) if letter == quote => open_quote = None,
            (Some('\''), _) => {}
            (None, '\'' | '"') => open_quote = Some(letter),
            (_, '\\') => {
                let is_a_quote =
                    |next: &char| *next == '"' || *next == '\'' && open_quote.is_none();
                escaped.push(letters.next_if(is_a_quote).unwrap_or('\\'))
            }
            _ => {}
        }
    }
    escaped
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match OneOrMany::deserialize(deserializer)? {
            OneOrMany::One(text) => text.parse().map_err(D::Error::custom),
            OneOrMany::Many(words) => Ok(Self(words)),
        }
    }
}

/// An engine's `command`, which also keeps a string whole, in case it is shell code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "OneOrMany")]
pub struct CommandLine {
    pub words: Vec<String>,
    pub text: Option<String>,
}

impl TryFrom<OneOrMany> for CommandLine {
    type Error = String;

    fn try_from(written: OneOrMany) -> Result<Self, String> {
        Ok(match written {
            OneOrMany::One(text) => Self { words: text.parse::<Words>()?.0, text: Some(text) },
            OneOrMany::Many(words) => Self { words, text: None },
        })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or an array of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

pub fn one_or_many<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(text) => vec![text.into()],
        OneOrMany::Many(texts) => texts.into_iter().map(T::from).collect(),
    })
}

/// Reads an array of names, or one string with commas between them, as the flag takes it.
pub fn list_of_choices<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let lists: Vec<String> = one_or_many(deserializer)?;
    let names = lists.iter().flat_map(|list| list.split(','));
    names.map(|name| T::deserialize(name.trim().into_deserializer())).collect()
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&shell_words::join(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes_however_it_is_quoted() {
        let text = r#"C:\py\python.exe "a b\c.py" '\\host\x' \"q\" 'it'\''s' last\"#;
        let words = shell_words::split(&with_plain_backslashes(text)).unwrap();
        assert_eq!(
            words,
            [r"C:\py\python.exe", r"a b\c.py", r"\\host\x", "\"q\"", "it's", r"last\"]
        );
    }
}
