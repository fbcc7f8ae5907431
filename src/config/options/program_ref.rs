//! An engine as an option names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::config::build_hints::BuildHints;
use crate::config::tree::SourceTree;
use crate::support::paths;
use crate::support::project::Project;
use crate::support::text::path_text;

/// An engine as the user spelled it, and the folder that its paths start from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct ProgramRef {
    pub text: String,
    pub folder: PathBuf,
    /// Whether the text is known to be a path, and so is never taken for a name or a command.
    pub is_path: bool,
    /// Whether a command in it is shell code.
    pub through_shell: bool,
    /// Whether `--prepare` or a suite's `setup` comes before it runs.
    pub has_prepare_step: bool,
    pub hints: BuildHints,
    pub build: BuildOptions,
    /// Present if it is to be confined.
    pub sandbox: Option<SandboxOptions>,
    /// Where it is present, the text is only a name.
    pub tree: Option<Arc<SourceTree>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct SandboxOptions {
    /// They are absolute.
    pub allow_read: Vec<PathBuf>,
}

impl From<String> for ProgramRef {
    fn from(text: String) -> Self {
        Self {
            text,
            folder: ".".into(),
            is_path: false,
            through_shell: false,
            has_prepare_step: false,
            hints: BuildHints::default(),
            build: BuildOptions::PLAIN,
            sandbox: None,
            tree: None,
        }
    }
}

impl ProgramRef {
    /// The file or folder at this absolute path, under its path from the project's root.
    pub fn of_path(path: &Path, project: &Project) -> Self {
        let text = path_text(&project.relative(path));
        Self { folder: project.root().into(), is_path: true, ..text.into() }
    }

    /// Where its text leads, if that is a path.
    pub fn path(&self) -> PathBuf {
        paths::resolve(&self.folder, &self.text)
    }

    pub fn is_auto(&self) -> bool {
        !self.is_path && self.tree.is_none() && self.text.trim() == "auto"
    }
}

/// How a source's usual build is changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BuildOptions {
    pub is_debug: bool,
    /// Whether `ONLINE_JUDGE` is left undefined.
    #[serde(default)]
    pub is_for_no_judge: bool,
    pub flags: Vec<String>,
}

impl BuildOptions {
    pub const PLAIN: Self = Self { is_debug: false, is_for_no_judge: false, flags: Vec::new() };
}

impl std::fmt::Display for BuildOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let debug = self.is_debug.then_some("--debug");
        let words = Vec::from_iter(debug.into_iter().chain(self.flags.iter().map(String::as_str)));
        if words.is_empty() {
            f.write_str("the usual flags")?;
        } else {
            write!(f, "`{}`", words.join(" "))?;
        }
        f.write_str(if self.is_for_no_judge { " and no ONLINE_JUDGE" } else { "" })
    }
}

impl Serialize for ProgramRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A bare word could be taken for a built-in, or for a program on PATH.
        let lead = if self.is_path && !self.text.contains(['/', '.']) { "./" } else { "" };
        serializer.serialize_str(&format!("{lead}{}", self.text))
    }
}
