//! `info.toml`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::de::DeTable;
use toml::{Spanned, Value};

use crate::features::packages::metadata;
use crate::model::{Location, Notice};
use crate::support::error::{Error, Result};
use crate::support::paths::Shown;
use crate::support::text::LineStarts;

const TOP_KEYS: &[&str] =
    &["title", "forum", "timelimit", "checker", "verifier", "tests", "solutions", "params"];
const TEST_KEYS: &[&str] = &["name", "number"];
pub const SOLUTION_KEYS: &[&str] =
    &["name", "expect", "allow_wa", "allow_tle", "allow_re", "function"];

#[derive(Deserialize)]
pub struct Info {
    pub timelimit: Spanned<f64>,
    pub checker: Option<String>,
    pub verifier: Option<String>,
    #[serde(default)]
    pub tests: Vec<Spanned<TestTable>>,
    #[serde(default)]
    pub solutions: Vec<SolutionTable>,
    #[serde(default)]
    pub params: BTreeMap<String, Spanned<Value>>,
}

#[derive(Deserialize)]
pub struct TestTable {
    /// A generator under `gen`, or `STEM.in` for the files `STEM_00.in` and so on there.
    pub name: String,
    pub number: usize,
}

#[derive(Deserialize)]
pub struct SolutionTable {
    pub name: String,
    pub expect: Option<Failure>,
    #[serde(default)]
    pub allow_wa: bool,
    #[serde(default)]
    pub allow_tle: bool,
    #[serde(default)]
    pub allow_re: bool,
    /// Whether it is only a function, which the package's grader calls.
    #[serde(default)]
    pub function: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Failure {
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "RE")]
    RuntimeError,
}

pub struct InfoFile {
    pub path: PathBuf,
    text: String,
    lines: LineStarts,
}

impl InfoFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = metadata::text_of(path)?;
        Ok(Self { path: path.into(), lines: LineStarts::of(&text), text })
    }

    pub fn parse(&self) -> Result<Info> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let (line, column) = self.lines.position(&self.text, offset);
            Error::Failed(format!("{}:{line}:{column}: {}", self.path.shown(), error.message()))
        })
    }

    pub fn place<T>(&self, of: &Spanned<T>) -> Location {
        Location::Setting(self.path.clone(), Some(self.lines.line(of.span().start)))
    }

    /// Those at the top and in `[[tests]]`, any of which may bear on the cases.
    pub fn unknown_recipe_keys(&self) -> Vec<Notice> {
        let top = self.top();
        [self.keys_besides(TOP_KEYS, &top), self.keys_in("tests", TEST_KEYS, &top)].concat()
    }

    pub fn unknown_keys(&self) -> Vec<Notice> {
        [self.unknown_recipe_keys(), self.keys_in("solutions", SOLUTION_KEYS, &self.top())].concat()
    }

    fn top(&self) -> DeTable<'_> {
        DeTable::parse_recoverable(&self.text).0.into_inner()
    }

    fn keys_in(&self, list: &str, known: &[&str], top: &DeTable) -> Vec<Notice> {
        let lists = top.get(list).into_iter().filter_map(|value| value.get_ref().as_array());
        let tables = lists.flatten().filter_map(|table| table.get_ref().as_table());
        tables.flat_map(|table| self.keys_besides(known, table)).collect()
    }

    fn keys_besides(&self, known: &[&str], table: &DeTable) -> Vec<Notice> {
        let unknown = table.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        let cause = |key: &str| format!("the key `{key}` is not understood");
        unknown.map(|key| self.place(key).unused(cause(key.get_ref()))).collect()
    }
}
