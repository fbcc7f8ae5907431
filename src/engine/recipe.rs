//! From an engine's spelling to what it is made of.

use std::path::{Path, PathBuf};

use super::auto;
use crate::builtin::Builtin;
use crate::config::{Config, Definition, DependsOn, Language, Spec, Words};
use crate::error::{Error, Result, fail};
use crate::files;
use crate::text::path_text;

#[derive(Clone)]
pub enum Recipe {
    Builtin(Builtin),
    Source(Box<Source>),
    Command { words: Vec<String>, setup: Setup },
}

/// A source file in a known language.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// For its program, not for the compiler.
    pub arguments: Vec<String>,
    pub language: Language,
    pub setup: Setup,
}

#[derive(Clone)]
pub struct Setup {
    /// Where relative paths start, and where builds run.
    pub folder: PathBuf,
    /// The user's own build step. May be empty.
    pub build: Vec<String>,
    pub depends_on: DependsOn,
}

impl Setup {
    fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), build: Vec::new(), depends_on: DependsOn::default() }
    }
}

impl Source {
    /// What `depends-on` names, for the engine and for its language.
    pub fn declared(&self) -> Vec<DependsOn> {
        vec![self.setup.depends_on.clone(), self.language.depends_on.clone()]
    }
}

impl Recipe {
    /// The engine's name and recipe. `near` is where `auto` starts looking.
    pub fn of(spec: &Spec, config: &Config, near: &Path) -> Result<(String, Self)> {
        let text = spec.text.trim();
        let recipe = if let Some(definition) = config.engines.get(text) {
            Self::defined(definition, config)?
        } else if let Some(builtin) = Builtin::named(text) {
            Self::Builtin(builtin)
        } else if text == "auto" {
            let path = auto::nearest_source(near, config)?;
            let recipe = Self::source(&path, &[], Setup::in_folder(config.folder()), config)?;
            return Ok((path_text(&path), recipe));
        } else if text.starts_with("saved:") || text.starts_with("git:") {
            fail!(
                "`{text}` names an earlier version of the engine under test, so it goes only with --base and --reference"
            );
        } else {
            Self::spelled(text, &spec.folder, config)?
        };
        Ok((text.to_owned(), recipe))
    }

    /// The source, or the program that a command starts with if that is a local file.
    pub fn main_file(&self) -> Option<PathBuf> {
        match self {
            Self::Builtin(_) => None,
            Self::Source(source) => Some(source.path.clone()),
            Self::Command { words, setup } => words.first().map(|first| setup.folder.join(first)),
        }
    }

    pub fn setup(&self) -> Option<&Setup> {
        match self {
            Self::Builtin(_) => None,
            Self::Source(source) => Some(&source.setup),
            Self::Command { setup, .. } => Some(setup),
        }
    }

    pub(super) fn defined(definition: &Definition, config: &Config) -> Result<Self> {
        let Definition { build, command, source, depends_on } = definition.clone();
        let folder = config.folder();
        let setup = Setup {
            folder: folder.into(),
            build: build.unwrap_or_default().0,
            depends_on: depends_on.starting_from(folder),
        };
        match source {
            Some(source) => Self::source(&folder.join(source), &[], setup, config),
            None => Ok(Self::Command { words: command.unwrap_or_default().0, setup }),
        }
    }

    fn spelled(text: &str, folder: &Path, config: &Config) -> Result<Self> {
        let words = if folder.join(text).is_file() || !text.contains([' ', '\'', '"']) {
            vec![text.to_owned()]
        } else {
            let is_operator = |word| matches!(word, "|" | "<" | ">" | "&&" | ";");
            if !text.contains(['\'', '"']) && text.split(' ').any(is_operator) {
                fail!(
                    "`{text}` is run with no shell; for pipes and redirection, write \"sh -c '...'\""
                );
            }
            text.parse::<Words>().map_err(Error::Failed)?.0
        };
        match words.split_first() {
            Some((first, arguments)) if is_source(&folder.join(first), arguments, config) => {
                Self::source(
                    &folder.join(first),
                    arguments,
                    Setup::in_folder(config.folder()),
                    config,
                )
            }
            _ => Ok(Self::Command { words, setup: Setup::in_folder(folder) }),
        }
    }

    fn source(path: &Path, arguments: &[String], setup: Setup, config: &Config) -> Result<Self> {
        let Some(language) = config.language_of(path).cloned() else {
            let path = path.display();
            fail!("no language is known for {path}; add one under [languages] in the config");
        };
        let source =
            Source { path: files::relative(path), arguments: arguments.into(), language, setup };
        Ok(Self::Source(Box::new(source)))
    }
}

/// Whether a command's first word is a source file, and not a program that can be run as it is.
fn is_source(path: &Path, arguments: &[String], config: &Config) -> bool {
    let Some(language) = config.language_of(path) else { return false };
    if arguments.is_empty() && !language.is_last_resort {
        return true;
    }
    // An executable script runs by its own `#!` line. A name that is no file here may be on PATH.
    path.is_file()
        && !(files::is_script(path) || language.is_last_resort && files::is_executable(path))
}
