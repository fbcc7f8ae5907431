//! The options that say where a program runs, with which variables, and after what.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// Whether its value comes from caserun's own environment, and so was never typed.
    pub is_inherited: bool,
}

impl FromStr for Variable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((name, value)) if !name.is_empty() && !text.contains('\0') => {
                Ok(Self { name: name.into(), value: value.into(), is_inherited: false })
            }
            None if !text.is_empty() => match std::env::var(text) {
                Ok(value) => Ok(Self { name: text.into(), value, is_inherited: true }),
                Err(_) => Err(format!("`{text}` is not KEY=VALUE, and no variable has that name")),
            },
            _ => Err(format!("`{text}` is not KEY=VALUE")),
        }
    }
}

impl Serialize for Variable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{}={}", self.name, self.value))
    }
}

pub fn table_of_variables<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Variable>, D::Error> {
    let variable = |(name, value): (String, toml::Value)| match value {
        toml::Value::String(text) => format!("{name}={text}").parse(),
        toml::Value::Integer(number) => format!("{name}={number}").parse(),
        other => Err(format!("{name} must be a string, not {}", other.type_str())),
    };
    let table = BTreeMap::deserialize(deserializer)?;
    table.into_iter().map(variable).collect::<Result<_, _>>().map_err(D::Error::custom)
}

/// Where a program runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cwd {
    /// The folder of the case's input.
    Case,
    Scratch,
    #[serde(untagged)]
    Folder(PathBuf),
}

impl FromStr for Cwd {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text {
            "case" => Self::Case,
            "scratch" => Self::Scratch,
            folder => Self::Folder(folder.into()),
        })
    }
}

/// The shell code of `--prepare`, or of a suite's `setup` or `teardown`.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "String")]
pub struct PrepareCode {
    pub text: String,
    /// That of the config that names it, or else the project's root.
    pub folder: PathBuf,
}

impl From<String> for PrepareCode {
    fn from(text: String) -> Self {
        Self { text, folder: ".".into() }
    }
}

impl Serialize for PrepareCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
