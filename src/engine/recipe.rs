//! From an engine's spelling to what it is made of.

use std::path::{Path, PathBuf};

use super::{auto, sources};
use crate::builtin::Builtin;
use crate::config::{Config, Definition, Language, Spec, Words};
use crate::error::{Error, Result, fail};
use crate::files;
use crate::text::path_text;

#[derive(Clone)]
pub enum Recipe {
    Builtin(Builtin),
    Source { path: PathBuf, language: Language, setup: Setup },
    Command { words: Vec<String>, setup: Setup },
}

#[derive(Clone)]
pub struct Setup {
    /// Where relative paths start, and where builds run.
    pub folder: PathBuf,
    /// The user's own build step. May be empty.
    pub build: Vec<String>,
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
            return Ok((path_text(&path), Self::source(&path, config, Vec::new())?));
        } else if text.starts_with("saved:") || text.starts_with("git:") {
            fail!(
                "`{text}` names an earlier version of the engine under test, so it goes only with --base and --reference"
            );
        } else {
            Self::spelled(text, &spec.folder, config)?
        };
        Ok((text.to_owned(), recipe))
    }

    pub(super) fn defined(definition: &Definition, config: &Config) -> Result<Self> {
        let Definition { build, command, source } = definition.clone();
        let (folder, build) = (config.folder().to_owned(), build.unwrap_or_default().0);
        match source {
            Some(source) => Self::source(&folder.join(source), config, build),
            None => Ok(Self::Command {
                words: command.unwrap_or_default().0,
                setup: Setup { folder, build },
            }),
        }
    }

    fn spelled(text: &str, folder: &Path, config: &Config) -> Result<Self> {
        let path = folder.join(text);
        let is_one_name = path.is_file() || !text.contains([' ', '\'', '"']);
        if is_one_name && config.language_of(&path).is_some() {
            return Self::source(&path, config, Vec::new());
        }
        let is_operator = |word| matches!(word, "|" | "<" | ">" | "&&" | ";");
        if !text.contains(['\'', '"']) && text.split(' ').any(is_operator) {
            fail!(
                "`{text}` is run with no shell; for pipes and redirection, write \"sh -c '...'\""
            );
        }
        let Words(words) = if is_one_name {
            Words(vec![text.into()])
        } else {
            text.parse().map_err(Error::Failed)?
        };
        match &words[..] {
            [quoted] if !is_one_name && config.language_of(Path::new(quoted)).is_some() => {
                Self::source(&folder.join(quoted), config, Vec::new())
            }
            _ => Ok(Self::Command {
                words,
                setup: Setup { folder: folder.into(), build: Vec::new() },
            }),
        }
    }

    pub(super) fn source(path: &Path, config: &Config, build: Vec<String>) -> Result<Self> {
        let Some(language) = config.language_of(path).cloned() else {
            fail!(
                "no language is known for {}; add one under [languages] in the config",
                path.display()
            );
        };
        Ok(Self::Source {
            path: files::relative(path),
            language,
            setup: Setup { folder: config.folder().into(), build },
        })
    }

    /// The user's files that the engine is made from, as far as they can be told.
    pub fn source_files(&self, config: &Config) -> Vec<PathBuf> {
        match self {
            Self::Builtin(_) => Vec::new(),
            Self::Source { setup, .. } | Self::Command { setup, .. } if !setup.build.is_empty() => {
                sources::all_in(&setup.folder, config)
            }
            Self::Source { path, language, setup } => {
                sources::reachable(path, &sources::include_folders(&language.build, &setup.folder))
            }
            Self::Command { words, setup } => {
                let named = sources::named_by(words, &setup.folder)
                    .into_iter()
                    .filter(|path| path.is_file());
                named.flat_map(|path| sources::reachable(&path, &[])).collect()
            }
        }
    }
}
