//! The values that options take, read alike from a flag and from TOML.

use std::fmt::Display;
use std::str::FromStr;

use regex::bytes::Regex;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::paths::{has_separator, slashed};
use crate::support::units::{ByteSize, Nanos};

/// Reads a TOML string or number just as the flag's text would be read.
pub fn like_flag<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        other => {
            let found = other.type_str();
            return Err(D::Error::custom(format!("expected a string or a number, not {found}")));
        }
    };
    text.parse().map(Some).map_err(D::Error::custom)
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Icpc,

    Scorer,
}

/// What it means that a case has no expected file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MissingAnswerPolicy {
    /// The case is MISSING
    Required,
    /// A checker or an interactor judges it without one
    Optional,
    /// The program must print nothing
    Empty,
}

/// A finite number that is not negative.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct NonNegative(pub f64);

impl FromStr for NonNegative {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.map(Self).ok_or_else(|| format!("`{text}` is not a number of 0 or more"))
    }
}

/// The files that a program reads and writes in place of stdin and stdout.
#[derive(Debug, Clone, PartialEq)]
pub struct IoFiles {
    pub input: String,
    pub output: String,
}

impl IoFiles {
    /// The output of a program that reads a file, and prints as usual.
    pub const STDOUT: &str = "-";
}

impl FromStr for IoFiles {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..") && !has_separator(name) && !name.contains(',')
        };
        match text.split_once(',').map(|(input, output)| (input.trim(), output.trim())) {
            Some((input, output))
                if is_name(input) && is_name(output) && [input, output] != [Self::STDOUT; 2] =>
            {
                Ok(Self { input: input.into(), output: output.into() })
            }
            _ => Err(format!("`{text}` is not two file names, such as x.in,x.out")),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err(format!("`{text}` is not K/N with K from 1 to N, such as 2/4")),
        }
    }
}

/// A regular expression that is tried on one line at a time.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct LinePattern(pub Regex);

impl TryFrom<String> for LinePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| not_a_regex(&text, &error))
    }
}

pub fn not_a_regex(text: &str, error: &regex::Error) -> String {
    // The lines before the last only draw the pattern again.
    let message = error.to_string();
    let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
    format!("`{text}` is not a regular expression: {cause}")
}

/// A regular expression whose first group holds a case's value.
#[derive(Debug, Clone, Serialize)]
pub struct ValuePattern(pub LinePattern);

impl FromStr for ValuePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = LinePattern::try_from(text.to_owned())?;
        if pattern.0.captures_len() < 2 {
            return Err(format!(r"`{text}` has no group for the number, as in 'Score = (\d+)'"));
        }
        Ok(Self(pattern))
    }
}

/// The end of a path, with one `*` in it. With a final `/` it stands for folders.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NamePattern(pub String);

impl FromStr for NamePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = &*slashed(text);
        if text.matches('*').count() != 1 || text.starts_with('/') {
            return Err(format!(
                "`{text}` is not a relative pattern with one `*`; quote it, as in '*.sql'"
            ));
        }
        if text.trim_start_matches("./").trim_end_matches('/') == "*" && text.ends_with('/') {
            return Err(format!(
                "`{text}` fits every folder; give its ending or the folder above, as in '*.in/' or 'tests/*/'"
            ));
        }
        Ok(Self(text.trim_start_matches("./").into()))
    }
}

impl NamePattern {
    /// The text before the `*`, and the text after it.
    pub fn halves(&self) -> (&str, &str) {
        self.0.trim_end_matches('/').split_once('*').unwrap_or_default()
    }

    pub fn is_of_folders(&self) -> bool {
        self.0.ends_with('/')
    }

    pub fn is_star_a_folder(&self) -> bool {
        self.halves().1.contains('/')
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CompareChoice {
    /// Forgives the answer's encoding, line-end style, spaces at line ends and blank lines at the end
    Lines,
    /// The bytes must be equal
    Exact,
    /// Forgives all whitespace between tokens
    Tokens,
    /// The ICPC format's default validator, with its flags in --checker-args
    Icpc,
    /// Equal as JSON values: keys in any order, and numbers by value
    Json,
    /// Only the numbers count, so prompts and labels do not
    Numbers,
    /// As `exact`, but `[..]` in the answer is any text within a line, and a line `...` is any lines
    Pattern,
    /// Each line of the answer occurs in the output, in order
    Contains,
    /// Only the exit code is judged, and no expected file is needed
    None,
}

// Each value is written as the text of the flag that would give it, exactly.

impl Serialize for LinePattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

impl Serialize for IoFiles {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{},{}", self.input, self.output))
    }
}

pub fn as_seconds<S: Serializer>(time: &Option<Nanos>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| (time.0 as f64 / 1e9).to_string()).serialize(serializer)
}

pub fn as_size<S: Serializer>(size: &Option<ByteSize>, serializer: S) -> Result<S::Ok, S::Error> {
    let spelled = |ByteSize(bytes)| match bytes {
        _ if bytes % (1 << 20) == 0 => (bytes >> 20).to_string(),
        _ if bytes % (1 << 10) == 0 => format!("{}KiB", bytes >> 10),
        _ => format!("{bytes}B"),
    };
    size.map(spelled).serialize(serializer)
}
