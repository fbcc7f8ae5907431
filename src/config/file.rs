//! Finding, checking and reading the config file.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::options::{self, CaseOptions, Options, keys_of};
use super::values::one_or_many;
use super::{Config, Definition, Suite, language, suite_glob};
use crate::error::{Context, Error, Result, near_miss};
use crate::files;
use crate::text::{encoding, position_after};

/// A name that other tools use too.
const SHARED_NAME: &str = "config.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    #[serde(deserialize_with = "one_or_many")]
    cases: Vec<String>,
    engines: BTreeMap<String, Spanned<Definition>>,
    languages: BTreeMap<String, language::Table>,
    suite: Vec<SuiteMatch>,
}

#[derive(Deserialize)]
struct SuiteMatch {
    #[serde(rename = "match")]
    pattern: Spanned<String>,
}

/// Read apart from [`Tables`], since flattening one into the other would lose the places of errors.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SuiteOptions {
    suite: Vec<CaseOptions>,
}

impl Config {
    /// Looked for in the current folder, in this order.
    pub const NAMES: [&str; 2] = ["caserun.toml", SHARED_NAME];

    /// Reads the file named by `--config`, or else the one in the current folder, if any.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let usual = Self::NAMES.map(Path::new).into_iter().find(|path| path.exists());
        let Some(path) = named.or(usual) else { return Self::without_file(Vec::new()) };
        // Where the project is checked out must not show in ids, digests or messages.
        let path = &files::relative(path);
        let source = Source::read(path)?;
        if named.is_none() && path == Path::new(SHARED_NAME) && source.is_foreign() {
            return Self::without_file(vec![format!(
                "{SHARED_NAME} belongs to another tool, so it is ignored"
            )]);
        }
        source.check_keys()?;
        Ok(Config { was_named: named.is_some(), ..source.config()? })
    }

    fn without_file(notes: Vec<String>) -> Result<Self> {
        let languages =
            language::with_defaults(BTreeMap::new(), Path::new(".")).map_err(Error::Failed)?;
        Ok(Self { languages, notes, ..Self::default() })
    }
}

struct Source<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Source<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let bytes = encoding::read(path).context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, text: String::from_utf8_lossy(&bytes).into_owned() })
    }

    fn placed(&self, offset: usize, message: impl Display) -> String {
        let (line, column) = position_after(&self.text.as_bytes()[..offset.min(self.text.len())]);
        format!("{}:{line}:{column}: {message}", self.path.display())
    }

    fn error(&self, offset: usize, message: impl Display) -> Error {
        Error::Failed(self.placed(offset, message))
    }

    fn toml_error(&self, error: toml::de::Error) -> Error {
        self.error(error.span().map_or(0, |span| span.start), error.message())
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.toml_error(error))
    }

    fn is_foreign(&self) -> bool {
        let (table, ours) =
            (DeTable::parse_recoverable(&self.text).0.into_inner(), top_level_keys());
        let strangers = table
            .keys()
            .filter(|key| near_miss(key.get_ref(), ours.iter().map(String::as_str)).is_none());
        2 * strangers.count() > table.len()
    }

    fn check_keys(&self) -> Result<()> {
        let top = DeTable::parse(&self.text).map_err(|error| self.toml_error(error))?.into_inner();
        self.check_table(&top, &top_level_keys())?;
        for (key, value) in &top {
            let known: Vec<String> = match key.get_ref().as_ref() {
                "engines" => ["build", "command", "source", "depends-on"].map(String::from).into(),
                "languages" => {
                    ["extensions", "build", "run", "version", "depends-on"].map(String::from).into()
                }
                "suite" => [keys_of::<CaseOptions>(), vec!["match".into()]].concat(),
                _ => continue,
            };
            let members: Vec<_> = match value.get_ref() {
                DeValue::Table(named) => named.values().collect(),
                DeValue::Array(listed) => listed.iter().collect(),
                _ => continue,
            };
            for table in members.into_iter().filter_map(|member| member.get_ref().as_table()) {
                self.check_table(table, &known)?;
            }
        }
        Ok(())
    }

    fn check_table(&self, table: &DeTable, known: &[String]) -> Result<()> {
        let unknown = table.keys().filter(|key| !known.iter().any(|name| name == key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let word = key.get_ref();
        let likeness = |name: &&String| strsim::jaro_winkler(word, name);
        let nearest =
            || known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).map(String::as_str);
        let advice = match top_level_keys().iter().any(|name| name == word) {
            true => "it belongs at the top of the file, above every table".to_owned(),
            false => format!(
                "did you mean `{}`?",
                near_miss(word, known.iter().map(String::as_str))
                    .or_else(nearest)
                    .unwrap_or_default()
            ),
        };
        Err(self.error(key.span().start, format!("unknown key `{word}`; {advice}")))
    }

    fn config(&self) -> Result<Config> {
        let (tables, folder) = (self.parse::<Tables>()?, files::folder_of(self.path));
        let mut options = Options {
            case: self.parse()?,
            select: self.parse()?,
            jobs: self.parse()?,
            gate: self.parse()?,
            report: self.parse()?,
            screen: self.parse()?,
            bench: self.parse()?,
            hunt: self.parse()?,
            stress: self.parse()?,
        };
        options.start_paths_from(folder);
        let suite = |(SuiteMatch { pattern }, mut options): (_, CaseOptions)| {
            options.start_paths_from(folder);
            let (offset, pattern) = (pattern.span().start, pattern.into_inner());
            let paths = suite_glob(&pattern).map_err(|why| self.error(offset, why))?;
            Ok(Suite {
                label: self.placed(offset, format!("the suite `{pattern}`")),
                paths,
                options,
            })
        };
        let engine = |(name, table): (String, Spanned<Definition>)| match table.get_ref() {
            Definition { command, source, .. } if command.is_some() != source.is_some() => {
                Ok((name, table.into_inner()))
            }
            _ => Err(self.error(
                table.span().start,
                format!("[engines.{name}] needs either `command` or `source`"),
            )),
        };
        Ok(Config {
            path: Some(self.path.into()),
            was_named: false,
            cases: tables.cases.iter().map(|path| folder.join(path)).collect(),
            engines: tables.engines.into_iter().map(engine).collect::<Result<_>>()?,
            languages: language::with_defaults(tables.languages, folder)
                .map_err(|why| Error::Failed(format!("{}: {why}", self.path.display())))?,
            suites: tables
                .suite
                .into_iter()
                .zip(self.parse::<SuiteOptions>()?.suite)
                .map(suite)
                .collect::<Result<_>>()?,
            options,
            notes: Vec::new(),
        })
    }
}

fn top_level_keys() -> Vec<String> {
    let groups = [
        ["cases", "engines", "languages", "suite"].map(String::from).into(),
        keys_of::<CaseOptions>(),
        keys_of::<options::SelectOptions>(),
        keys_of::<options::JobOptions>(),
        keys_of::<options::GateOptions>(),
        keys_of::<options::ReportOptions>(),
        keys_of::<options::ScreenOptions>(),
        keys_of::<options::BenchOptions>(),
        keys_of::<options::HuntOptions>(),
        keys_of::<options::StressOptions>(),
    ];
    groups.concat()
}
