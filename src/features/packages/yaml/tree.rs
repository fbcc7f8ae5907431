//! Parsing YAML into a tree that keeps each key's line, and any key that is repeated.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

use crate::features::packages::metadata::DEEPEST;
use crate::support::error::{Error, Result};
use crate::support::paths::Shown;

const MOST_ALIASES: usize = 1000;
/// What all the aliases of a file may expand to.
const MOST_ALIASED_NODES: usize = 100_000;

pub enum Value {
    Nothing,
    /// Numbers and truth values too, since files are careless about quotes.
    Text(String, Style),
    List(Vec<Value>),
    Map(Vec<Entry>),
}

/// How a text was written. Other readers take a bare `007` or `no` for a number or a truth value.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Bare,
    Quoted,
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Rc<Value>,
}

/// A value as the parser gives it, which has turned `007` into 7.
enum Node {
    Nothing,
    Scalar(String),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<Option<String>>, Spanned<Node>)>),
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
    let parsed = serde_saphyr::from_str_with_options::<Option<Spanned<Node>>>(text, options);
    parsed.map(|top| top.map_or(Value::Nothing, |top| value_of(top, text))).map_err(|error| {
        let place = error.location().map(|at| format!(":{}:{}", at.line(), at.column()));
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let place = place.unwrap_or_default();
        Error::Failed(format!("{}{place}: this cannot be read as YAML: {cause}", path.shown()))
    })
}

/// A decimal number keeps its spelling, since it may be a name, an argument or a constant.
fn value_of(node: Spanned<Node>, text: &str) -> Value {
    let span = node.defined.span();
    let spelling = span.byte_offset().zip(span.byte_len());
    let spelling =
        spelling.and_then(|(start, len)| text.get(start as usize..(start + len) as usize));
    let entry = |(key, value): (Spanned<Option<String>>, _)| Entry {
        line: key.defined.line() as usize,
        key: key.value.unwrap_or_default(),
        value: Rc::new(value_of(value, text)),
    };
    match node.value {
        Node::Nothing => Value::Nothing,
        Node::Scalar(parsed) => {
            let decimal = spelling.filter(|spelling| spelling.parse::<f64>().is_ok());
            let is_quoted =
                spelling.is_none_or(|spelling| spelling.starts_with(['"', '\'', '|', '>']));
            let style = if is_quoted { Style::Quoted } else { Style::Bare };
            Value::Text(decimal.map_or(parsed, String::from), style)
        }
        Node::List(items) => {
            Value::List(items.into_iter().map(|node| value_of(node, text)).collect())
        }
        Node::Map(entries) => Value::Map(entries.into_iter().map(entry).collect()),
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a word, a number, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Node::Map(entries))
    }
}
