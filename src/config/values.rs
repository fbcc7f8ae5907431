//! The values that options take, read alike from a flag and from TOML.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::BuildOptions;
use crate::support::project::Project;
use crate::support::text::path_text;
use crate::support::units::{ByteSize, Nanos};

/// An engine as the user spelled it, and the folder that its paths start from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct EngineRef {
    pub text: String,
    pub folder: PathBuf,
    /// Whether a command in it is shell code.
    pub through_shell: bool,
    pub variant: Option<LanguageVariant>,
    pub build: BuildOptions,
}

/// How a package wants a language's usual commands changed for one of its sources.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum LanguageVariant {
    /// The year of a C++ standard, such as `17`.
    CppStandard(String),
    /// The interpreter to use in place of `python3`.
    Python(&'static str),
}

impl From<String> for EngineRef {
    fn from(text: String) -> Self {
        Self {
            text,
            folder: ".".into(),
            through_shell: false,
            variant: None,
            build: BuildOptions::PLAIN,
        }
    }
}

/// A way to name what the engine under test used to be.
pub enum EarlierVersion<'a> {
    Saved(&'a str),
    Git(&'a str),
}

impl EngineRef {
    /// The file or folder at this absolute path, under its path from the project's root.
    pub fn of_path(path: &Path, project: &Project) -> Self {
        Self { folder: project.root().into(), ..path_text(&project.relative(path)).into() }
    }

    pub fn is_auto(&self) -> bool {
        self.text.trim() == "auto"
    }

    pub fn earlier_version(&self) -> Option<EarlierVersion<'_>> {
        match self.text.trim().split_once(':')? {
            ("saved", name) => Some(EarlierVersion::Saved(name)),
            ("git", revision) => Some(EarlierVersion::Git(revision)),
            _ => None,
        }
    }
}

/// A command line: a string split like shell words, or an array.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Words(pub Vec<String>);

impl FromStr for Words {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        shell_words::split(text).map(Self).map_err(|error| format!("{error} in `{text}`"))
    }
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
#[derive(Debug, Clone, Default, Deserialize)]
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
}

/// Whether a case that a checker or an interactor judges must have an expected file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MissingAnswerPolicy {
    Required,
    Optional,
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

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Percent(pub f64);

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim_end_matches('%').parse().map(|NonNegative(percent)| Self(percent))
    }
}

/// The files that a program reads and writes in place of stdin and stdout.
#[derive(Debug, Clone, PartialEq)]
pub struct IoFiles {
    pub input: String,
    pub output: String,
}

impl FromStr for IoFiles {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['/', ',']);
        match text.split_once(',').map(|(input, output)| (input.trim(), output.trim())) {
            Some((input, output)) if is_name(input) && is_name(output) && input != output => {
                Ok(Self { input: input.into(), output: output.into() })
            }
            _ => Err(format!("`{text}` is not two different file names, such as x.in,x.out")),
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

// Each value is written as the text of the flag that would give it, exactly.

impl Serialize for EngineRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&shell_words::join(&self.0))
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
