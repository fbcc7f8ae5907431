//! Reading a package's own files, within bounds, with errors that say where.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::suite::omission::{Location, Omission};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::{Content, encoding};
use crate::support::units::{ByteSize, Nanos};

const LARGEST: ByteSize = ByteSize::mib(4);
pub const DEEPEST: usize = 32;
const MOST_ALIASES: usize = 1000;
/// What all the aliases of a file may expand to.
const MOST_ALIASED_NODES: usize = 100_000;
const LARGEST_NUMBER: f64 = 1e6;

pub fn text_of(path: &Path) -> Result<String> {
    let cannot_read = || format!("cannot read {}", path.display());
    let raw = Content::open(path).context(cannot_read)?;
    if raw.len() > LARGEST.0 {
        fail!("{} is larger than the limit of {LARGEST}", path.display());
    }
    let text = encoding::decode(&raw).context(cannot_read)?;
    Ok(String::from_utf8_lossy(&text.bytes().context(cannot_read)?).into_owned())
}

/// A link to nothing counts, so that it is an error and not a file left unread.
pub fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// An absent or empty file gives the default.
pub fn yaml<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    if !is_there(path) {
        return Ok(T::default());
    }
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: DEEPEST, max_aliases: MOST_ALIASES },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED_NODES },
        strict_booleans: true,
        with_snippet: false,
    };
    let parsed = serde_saphyr::from_str_with_options::<Option<T>>(&text_of(path)?, options);
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let place = error
            .location()
            .map(|at| format!(":{}:{}", at.line(), at.column()))
            .unwrap_or_default();
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Error::Failed(format!("{}{place}: {cause}", path.display()))
    })
}

/// An error about the line of a YAML file on which `key` stands.
pub fn error_at(path: &Path, key: &str, why: impl Display) -> Error {
    let text = text_of(path).unwrap_or_default();
    let line =
        text.lines().position(|line| line.split('#').next().is_some_and(|code| code.contains(key)));
    let place = line.map(|index| format!(":{}", index + 1)).unwrap_or_default();
    Error::Failed(format!("{}{place}: {why}", path.display()))
}

/// The keys of a map that its type has no field for.
pub type OtherKeys = BTreeMap<String, IgnoredAny>;

/// One for each key that is not among those known to have no bearing on a verdict.
pub fn unknown_keys(path: &Path, keys: &OtherKeys, harmless: &[&str]) -> Vec<Omission> {
    let lines = KeyLines::of(path);
    let unknown = keys.keys().filter(|key| !harmless.contains(&key.as_str()));
    unknown
        .map(|key| lines.place(key).unused(format!("the key `{key}` is not understood")))
        .collect()
}

/// Finds where the keys of a YAML file stand. The file is read once, and only if one is asked for.
pub struct KeyLines<'a> {
    path: &'a Path,
    lines: OnceCell<HashMap<String, usize>>,
}

impl<'a> KeyLines<'a> {
    pub fn of(path: &'a Path) -> Self {
        Self { path, lines: OnceCell::new() }
    }

    /// The first line that has this key.
    pub fn place(&self, key: &str) -> Location {
        let lines = self.lines.get_or_init(|| key_lines(&text_of(self.path).unwrap_or_default()));
        Location::Setting(self.path.into(), lines.get(key).copied())
    }
}

fn key_lines(text: &str) -> HashMap<String, usize> {
    let mut lines = HashMap::new();
    for (index, line) in text.lines().enumerate() {
        for before_colon in line.split('#').next().unwrap_or_default().rsplit(':').skip(1) {
            let last_word = before_colon.rsplit([' ', '{', ',']).next().unwrap_or_default();
            for key in [before_colon, last_word] {
                lines.entry(key.trim_matches([' ', '"', '\'']).into()).or_insert(index + 1);
            }
        }
    }
    lines
}

/// A limit, a factor or a count.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(pub f64);

impl TryFrom<f64> for Positive {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number > 0.0 && number <= LARGEST_NUMBER {
            Ok(Self(number))
        } else {
            Err(format!("{number} is not above 0 and at most {LARGEST_NUMBER}"))
        }
    }
}

impl Positive {
    pub fn seconds(self) -> Nanos {
        Nanos(((self.0 * 1e9).round() as u64).max(1))
    }

    pub fn mib(self) -> ByteSize {
        ByteSize((self.0 * f64::from(1 << 20)) as u64)
    }
}

/// A string that is split at its spaces, or a list.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct WordList(pub Vec<String>);

impl TryFrom<Value> for WordList {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Ok(Self(match &value {
            Value::Null => Vec::new(),
            Value::Array(items) => items.iter().map(scalar_text).collect::<Result<_, _>>()?,
            one => scalar_text(one)?.split_whitespace().map(String::from).collect(),
        }))
    }
}

impl WordList {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }
}

pub fn scalar_text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("expected a string or a number".into()),
    }
}
