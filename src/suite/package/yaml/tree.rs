//! Parsing YAML into a tree that keeps each key's line, and any key that is repeated.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

use crate::suite::package::metadata::DEEPEST;
use crate::support::error::{Error, Result};

const MOST_ALIASES: usize = 1000;
/// What all the aliases of a file may expand to.
const MOST_ALIASED_NODES: usize = 100_000;

pub enum Value {
    Nothing,
    /// Numbers and truth values too, since files are careless about quotes.
    Text(String),
    List(Vec<Value>),
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Rc<Value>,
}

/// `path` is what an error calls the text.
pub fn parse(text: &str, path: &Path) -> Result<Value> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: DEEPEST, max_aliases: MOST_ALIASES },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED_NODES },
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        strict_booleans: true,
        with_snippet: false,
    };
    let parsed = serde_saphyr::from_str_with_options::<Option<Value>>(text, options);
    parsed.map(|value| value.unwrap_or(Value::Nothing)).map_err(|error| {
        let place = error.location().map(|at| format!(":{}:{}", at.line(), at.column()));
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let place = place.unwrap_or_default();
        Error::Failed(format!("{}{place}: this cannot be read as YAML: {cause}", path.display()))
    })
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a word, a number, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nothing)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Nothing)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::Text(value.to_string()))
    }

    /// `1.0` keeps its point, since as a constant it may have to be a float in a source.
    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Text(format!("{value:?}")))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(Value::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Value>()? {
            let line = key.defined.line() as usize;
            entries.push(Entry { key: key.value, line, value: Rc::new(value) });
        }
        Ok(Value::Map(entries))
    }
}
