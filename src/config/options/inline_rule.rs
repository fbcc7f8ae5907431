//! One `[[inline]]` table.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::values::{LinePattern, like_flag};
use crate::model::{ExpectedExit, Stream};

pub const INLINE_KEYS: [&str; 6] = ["pattern", "stdout", "stderr", "exit-code", "command", "skip"];

/// `$1`, `${name}`, `$$` or `{line}`.
static TEMPLATE_PLACEHOLDER: LazyLock<regex::Regex> = LazyLock::new(|| {
    regex::Regex::new(r"\$([0-9])|\$\{(\w+)\}|\$\$|\{line\}").expect("the pattern is valid")
});

/// What a line of an input says of its case, if the pattern matches it.
#[derive(Debug, Clone, Serialize)]
pub struct InlineRule {
    pub pattern: LinePattern,
    stdout: Option<Template>,
    stderr: Option<Template>,
    pub exit_code: Option<Template>,
    pub command: Option<Template>,
    pub skips: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Template(Vec<Piece>);

#[derive(Debug, Clone, Serialize)]
enum Piece {
    Text(String),
    Group(usize),
    LineNumber,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    pattern: LinePattern,
    stdout: Option<String>,
    stderr: Option<String>,
    #[serde(default, deserialize_with = "like_flag")]
    exit_code: Option<String>,
    command: Option<String>,
    #[serde(default)]
    skip: bool,
}

impl InlineRule {
    /// What it adds to this stream.
    pub fn template(&self, stream: Stream) -> Option<&Template> {
        match stream {
            Stream::Stdout => self.stdout.as_ref(),
            Stream::Stderr => self.stderr.as_ref(),
        }
    }

    pub fn states_an_expectation(&self) -> bool {
        self.stdout.is_some() || self.stderr.is_some() || self.exit_code.is_some()
    }

    fn of(
        Table { pattern, stdout, stderr, exit_code, command, skip }: Table,
    ) -> Result<Self, String> {
        if let Some(code) = exit_code.as_ref().filter(|code| !code.contains('$')) {
            code.parse::<ExpectedExit>()?;
        }
        let template = |text: Option<String>| text.map(|text| Template::parse(&text, &pattern.0));
        Ok(Self {
            stdout: template(stdout).transpose()?,
            stderr: template(stderr).transpose()?,
            exit_code: template(exit_code).transpose()?,
            command: template(command).transpose()?,
            skips: skip,
            pattern,
        })
    }
}

impl Template {
    fn parse(text: &str, pattern: &Regex) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for found in TEMPLATE_PLACEHOLDER.captures_iter(text) {
            let sign = found.get_match();
            pieces.push(Piece::Text(text[done..sign.start()].into()));
            pieces.push(match found.get(1).or(found.get(2)) {
                Some(name) => {
                    Piece::Group(group_named(name.as_str(), pattern).ok_or_else(|| {
                        format!("`{pattern}` has no group for the `{}` in `{text}`", sign.as_str())
                    })?)
                }
                None if sign.as_str() == "$$" => Piece::Text("$".into()),
                None => Piece::LineNumber,
            });
            done = sign.end();
        }
        pieces.push(Piece::Text(text[done..].into()));
        Ok(Self(pieces))
    }

    /// For a match on the input's line of this number.
    pub fn fill(&self, found: &Captures, line: u64) -> Vec<u8> {
        filled(&self.0, found, line)
    }

    /// Where the match must change, and to what, for this to give `text`. That is known only if it has one group.
    pub fn change_to_give<'t>(
        &self,
        text: &'t [u8],
        found: &Captures,
        line: u64,
    ) -> Option<(Range<usize>, &'t [u8])> {
        let groups = self.0.iter().enumerate().filter_map(|(place, piece)| match piece {
            Piece::Group(index) => Some((place, *index)),
            Piece::Text(_) | Piece::LineNumber => None,
        });
        let [(place, group)] = Vec::from_iter(groups)[..] else { return None };
        let (before, after) =
            (filled(&self.0[..place], found, line), filled(&self.0[place + 1..], found, line));
        Some((found.get(group)?.range(), text.strip_prefix(&before[..])?.strip_suffix(&after[..])?))
    }
}

fn filled(pieces: &[Piece], found: &Captures, line: u64) -> Vec<u8> {
    let mut text = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Text(piece) => text.extend(piece.bytes()),
            Piece::Group(index) => {
                text.extend(found.get(*index).map_or(&[][..], |group| group.as_bytes()))
            }
            Piece::LineNumber => text.extend(line.to_string().bytes()),
        }
    }
    text
}

/// `name` may be a number too.
fn group_named(name: &str, pattern: &Regex) -> Option<usize> {
    let by_number = name.parse().ok().filter(|&index| index < pattern.captures_len());
    by_number.or_else(|| pattern.capture_names().position(|group| group == Some(name)))
}

impl<'de> Deserialize<'de> for InlineRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor)
    }
}

/// An error from inside a visitor gets the table's own line. A derived one would get the first's.
struct TableVisitor;

impl<'de> Visitor<'de> for TableVisitor {
    type Value = InlineRule;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an [[inline]] table with a `pattern`")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<InlineRule, A::Error> {
        InlineRule::of(Table::deserialize(MapAccessDeserializer::new(keys))?)
            .map_err(A::Error::custom)
    }
}
