//! The text of a TOML file of settings, and errors that name a place in it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::DeTable;

use crate::support::error::{Context, Error, Result, near_miss};
use crate::support::paths::{self, Shown};
use crate::support::project::Project;
use crate::support::text::{LineStarts, encoding};

pub struct ConfigText<'a> {
    pub project: &'a Project,
    /// From the project's root, as messages show it.
    pub path: PathBuf,
    pub text: String,
    pub lines: LineStarts,
}

impl<'a> ConfigText<'a> {
    pub fn read(path: &Path, project: &'a Project) -> Result<Self> {
        let path = project.relative(path);
        let bytes = encoding::read(&project.absolute(&path))
            .context(|| format!("cannot read {}", path.shown()))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Self { project, path, lines: LineStarts::of(&text), text })
    }

    /// The absolute folder that its paths start from.
    pub fn folder(&self) -> PathBuf {
        paths::folder_of(&self.project.absolute(&self.path)).into()
    }

    /// `message`, led by the file, line and column of the byte at `offset`.
    fn at(&self, offset: usize, message: impl Display) -> String {
        let (line, column) = self.lines.position(&self.text, offset);
        format!("{}:{line}:{column}: {message}", self.path.shown())
    }

    pub fn error(&self, offset: usize, message: impl Display) -> Error {
        Error::Failed(self.at(offset, message))
    }

    fn toml_error(&self, error: toml::de::Error) -> Error {
        self.error(error.span().map_or(0, |span| span.start), error.message())
    }

    /// The keys that `T` knows. It ignores the others.
    pub fn part<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.toml_error(error))
    }

    /// The keys that `T` knows, of each `[[suite]]`.
    pub fn suites<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Suites<T> {
            #[serde(default = "Vec::new")]
            suite: Vec<T>,
        }
        Ok(self.part::<Suites<T>>()?.suite)
    }

    pub fn top_level(&self) -> Result<DeTable<'_>> {
        Ok(DeTable::parse(&self.text).map_err(|error| self.toml_error(error))?.into_inner())
    }

    /// `of_the_top` are the keys that would be right at the top of the file.
    pub fn check_table(
        &self,
        table: &DeTable,
        known: &[String],
        of_the_top: &[String],
    ) -> Result<()> {
        let unknown = table.keys().filter(|key| !known.iter().any(|name| name == key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let word = key.get_ref();
        let advice = if of_the_top.iter().any(|name| name == word) {
            "it belongs at the top of the file, above every table".to_owned()
        } else {
            format!("did you mean `{}`?", most_alike(word, known))
        };
        Err(self.error(key.span().start, format!("unknown key `{word}`; {advice}")))
    }
}

fn most_alike<'a>(word: &str, known: &'a [String]) -> &'a str {
    let names = known.iter().map(String::as_str);
    let likeness = |name: &str| strsim::jaro_winkler(word, name);
    let closest = || names.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    near_miss(word, names.clone()).or_else(closest).unwrap_or_default()
}
