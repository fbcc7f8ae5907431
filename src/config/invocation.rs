//! How the engine under test is started: its shell, its environment, its folder and its files.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::rules::Layers;
use super::{EngineRef, IoFiles};
use crate::support::error::{Result, fail};

#[derive(Debug, Clone)]
pub struct Invocation {
    pub through_shell: bool,
    pub build: BuildOptions,
    /// Of two with one name, the later holds.
    pub env: Vec<Variable>,
    pub cwd: Option<Cwd>,
    pub io_files: Option<IoFiles>,
    /// Whether a case's arguments follow the command, as in a package.
    pub appends_arguments: bool,
    /// A folder whose files are copied to where the program runs.
    pub working_files: Option<PathBuf>,
}

/// How a source's usual build is changed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BuildOptions {
    pub is_debug: bool,
    pub flags: Vec<String>,
}

impl BuildOptions {
    pub const PLAIN: Self = Self { is_debug: false, flags: Vec::new() };
}

/// These make a crash print where it happened, and little else. The user's own `env` beats them.
const DEBUG_VARIABLES: [(&str, &str); 3] = [
    ("ASAN_OPTIONS", "handle_abort=1:print_legend=0:detect_leaks=0"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
    ("RUST_BACKTRACE", "1"),
];

impl Invocation {
    /// That of checkers, generators and the like.
    pub const PLAIN: &Self = &Self {
        through_shell: false,
        build: BuildOptions::PLAIN,
        env: Vec::new(),
        cwd: None,
        io_files: None,
        appends_arguments: false,
        working_files: None,
    };

    pub(super) fn resolve(layers: &Layers) -> Result<Self> {
        let is_debug = layers.top(|layer| layer.debug) == Some(true);
        let for_debugging = DEBUG_VARIABLES
            .iter()
            .filter(|_| is_debug)
            .map(|&(name, value)| Variable { name: name.into(), value: value.into() });
        let invocation = Self {
            build: BuildOptions {
                is_debug,
                flags: layers.top(|layer| layer.build_flags.clone()).unwrap_or_default().0,
            },
            through_shell: layers.top(|layer| layer.shell) == Some(true),
            env: for_debugging.chain(layers.all(|layer| &layer.env)).collect(),
            cwd: layers.top(|layer| layer.cwd.clone()),
            io_files: layers.top(|layer| layer.io_files.clone()),
            ..Self::PLAIN.clone()
        };
        if invocation.io_files.is_some() && !matches!(invocation.cwd, None | Some(Cwd::Scratch)) {
            fail!("io-files needs a scratch folder, so it cannot go with another cwd");
        }
        Ok(invocation)
    }

    /// `named` as the engine under test, or as one that it is compared with.
    pub fn engine(&self, named: EngineRef) -> EngineRef {
        EngineRef { through_shell: self.through_shell, build: self.build.clone(), ..named }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

impl FromStr for Variable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((name, value)) if !name.is_empty() && !text.contains('\0') => {
                Ok(Self { name: name.into(), value: value.into() })
            }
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
