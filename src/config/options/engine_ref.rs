//! An engine as an option names it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::support::project::Project;
use crate::support::text::path_text;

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

/// How a source's usual build is changed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BuildOptions {
    pub is_debug: bool,
    pub flags: Vec<String>,
}

impl BuildOptions {
    pub const PLAIN: Self = Self { is_debug: false, flags: Vec::new() };
}

impl Serialize for EngineRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
