//! Finding, checking and reading the config file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::catalog::{Catalog, EngineDefinition};
use super::exclusions::{ExclusionOrigin, Exclusions};
use super::language::{self, LANGUAGE_KEYS};
use super::options::environment::PrepareCode;
use super::options::inline_rule::INLINE_KEYS;
use super::options::words::one_or_many;
use super::options::{CaseOptions, Options};
use super::personal::PersonalConfig;
use super::plugs::{ConfigTable, OptionGroup, option_keys};
use super::rulebook::SuiteTable;
use super::suite::{SUITE_KEYS, SuiteHeader};
use super::text::ConfigText;
use crate::model::Notice;
use crate::support::error::{Error, Result, near_miss};
use crate::support::extras::Extras;
use crate::support::globs::{PathPattern, PatternList};
use crate::support::paths::{self, Shown};
use crate::support::project::Project;
use crate::support::seams::Seams;

/// A name that other tools use too.
pub(super) const SHARED_NAME: &str = "config.toml";
/// Looked for in each folder, in this order.
pub const CONFIG_NAMES: [&str; 2] = ["caserun.toml", SHARED_NAME];

/// The keys at the top level that are not flags.
const TABLE_KEYS: [&str; 4] = ["cases", "engines", "languages", "suite"];
const ENGINE_KEYS: [&str; 4] = ["build", "command", "source", "depends-on"];

/// What a config file says. Its paths no longer depend on where the file is.
#[derive(Default)]
pub struct ConfigFile {
    pub catalog: Catalog,
    pub(super) cases: Vec<PathBuf>,
    pub(super) options: Options,
    pub(super) suites: Vec<SuiteTable>,
    /// The `match` of each suite.
    pub(super) suite_patterns: PatternList,
    pub(super) suite_exclusions: Vec<Exclusions>,
    pub(super) notices: Vec<Notice>,
    /// What the features have read from it.
    pub(super) extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    #[serde(deserialize_with = "one_or_many")]
    cases: Vec<String>,
    engines: BTreeMap<String, Spanned<EngineDefinition>>,
    languages: BTreeMap<String, language::LanguageTable>,
    suite: Vec<SuiteHeader>,
}

impl ConfigFile {
    /// Reads the file that a search has found, if it found one.
    pub fn found_at(path: Option<&Path>, project: &Project, seams: Seams) -> Result<Self> {
        let mut file = match path {
            Some(path) => Self::read(path, project, seams)?,
            None => Self::only_personal(project)?,
        };
        if let Some(path) = path.filter(|path| paths::folder_of(path) != project.root()) {
            file.catalog.is_from_elsewhere = true;
            file.notices
                .push(Notice::note(format!("the config is {}", project.relative(path).shown())));
        } else if path.is_none() && project.absolute(SHARED_NAME).exists() {
            file.notices.push(Notice::note(format!(
                "{SHARED_NAME} belongs to another tool, so it is ignored"
            )));
        }
        Ok(file)
    }

    pub fn read(path: &Path, project: &Project, seams: Seams) -> Result<Self> {
        ConfigText::read(path, project)?.parse(seams)
    }

    /// The `prepare` that it gives the suite of this name, or else all cases.
    pub fn preparation(&self, suite: Option<&str>) -> Option<&PrepareCode> {
        let suite = self.suites.iter().find(|table| Some(&*table.name) == suite);
        suite.and_then(|table| table.options.prepare.as_ref()).or(self
            .options
            .case
            .prepare
            .as_ref())
    }

    /// For a file that has only what a suite may set, and the `own_keys` that `T` knows.
    pub fn read_case_options<T: DeserializeOwned>(
        path: &Path,
        own_keys: &[&str],
        project: &Project,
    ) -> Result<(T, CaseOptions)> {
        let text = ConfigText::read(path, project)?;
        let mut known = CaseOptions::keys();
        known.extend(own_keys.iter().map(|&key| key.into()));
        text.check_table(&text.top_level()?, &known, &[])?;
        let mut options: CaseOptions = text.part()?;
        options.start_paths_from(paths::folder_of(path));
        Ok((text.part()?, options))
    }

    /// What holds where no config at all is read.
    pub fn absent(project: &Project) -> Result<Self> {
        Self::with_defaults(PersonalConfig::default(), project)
    }

    fn only_personal(project: &Project) -> Result<Self> {
        Self::with_defaults(PersonalConfig::read(project)?, project)
    }

    fn with_defaults(personal: PersonalConfig, project: &Project) -> Result<Self> {
        let folder = project.root().to_owned();
        let languages = language::with_defaults(personal.under(BTreeMap::new()), &folder)
            .map_err(Error::Failed)?;
        Ok(Self { catalog: Catalog { folder, languages, ..Catalog::default() }, ..Self::default() })
    }
}

impl ConfigText<'_> {
    /// Whether most of its keys are nothing like ours.
    pub(super) fn is_another_tools(&self, seams: Seams) -> bool {
        let table = DeTable::parse_recoverable(&self.text).0.into_inner();
        let ours = top_level_keys(seams);
        let is_strange = |key: &&str| near_miss(key, ours.iter().map(String::as_str)).is_none();
        let strange = table.keys().map(|key| key.get_ref().as_ref()).filter(is_strange);
        2 * strange.count() > table.len()
    }

    fn check_keys(&self, seams: Seams) -> Result<()> {
        let (top, of_the_top) = (self.top_level()?, top_level_keys(seams));
        if let Some(key) =
            top.keys().find(|key| ["serial", "setup", "teardown"].contains(&key.get_ref().as_ref()))
        {
            let why = format!(
                r#"`{}` belongs in a [[suite]]; one with match = "*" has every case"#,
                key.get_ref()
            );
            return Err(self.error(key.span().start, why));
        }
        self.check_table(&top, &of_the_top, &[])?;
        for (key, value) in &top {
            let mut known: Vec<String> = match key.get_ref().as_ref() {
                "engines" => ENGINE_KEYS.map(String::from).into(),
                "languages" => LANGUAGE_KEYS.map(String::from).into(),
                "suite" => [CaseOptions::keys(), SUITE_KEYS.map(String::from).into()].concat(),
                "inline" => INLINE_KEYS.map(String::from).into(),

                _ => Vec::new(),
            };
            let added = seams.all::<ConfigTable>().filter(|table| key.get_ref() == table.name);
            known.extend(added.flat_map(|table| table.keys).map(|&name| name.into()));
            let has_named_members = matches!(key.get_ref().as_ref(), "engines" | "languages");
            let members: Vec<_> = match value.get_ref() {
                _ if known.is_empty() => continue,
                DeValue::Table(named) if has_named_members => named.values().collect(),
                DeValue::Table(_) => vec![value],
                DeValue::Array(listed) => listed.iter().collect(),
                _ => continue,
            };
            for table in members.into_iter().filter_map(|member| member.get_ref().as_table()) {
                self.check_table(table, &known, &of_the_top)?;
            }
        }
        Ok(())
    }

    fn parse(&self, seams: Seams) -> Result<ConfigFile> {
        self.check_keys(seams)?;
        let file = self.project.absolute(&self.path);
        let folder = self.folder();
        let tables: Tables = self.part()?;
        let options = self.options(&folder)?;
        let (suites, patterns) = self.suite_tables(&tables.suite, &folder)?.into_iter().unzip();
        let engines = tables
            .engines
            .into_iter()
            .map(|(name, table)| self.engine(name, table))
            .collect::<Result<_>>()?;
        let languages = language::with_defaults(
            PersonalConfig::read(self.project)?.under(tables.languages),
            &folder,
        )
        .map_err(|why| Error::Failed(format!("{}: {why}", self.path.shown())))?;

        let mut extras = Extras::default();
        let of_groups = seams.all::<OptionGroup>().map(|group| group.read_keys);
        for read in of_groups.chain(seams.all::<ConfigTable>().map(|table| table.read)) {
            read(self, &mut extras)?;
        }
        let exclusions_of = |(index, suite): (usize, SuiteHeader)| {
            Exclusions::new(ExclusionOrigin::Suite(index), &folder, suite.exclude)
        };
        Ok(ConfigFile {
            extras,
            suite_exclusions: tables
                .suite
                .into_iter()
                .enumerate()
                .filter_map(exclusions_of)
                .collect(),
            cases: tables
                .cases
                .iter()
                .map(|path| self.project.relative(folder.join(path)))
                .collect(),
            catalog: Catalog {
                file: Some(file),
                folder,
                is_from_elsewhere: false,
                engines,
                languages,
            },
            options,
            suites,
            suite_patterns: PatternList::new(patterns),
            notices: Vec::new(),
        })
    }

    fn options(&self, folder: &Path) -> Result<Options> {
        let mut options = Options {
            case: self.part()?,
            select: self.part()?,
            jobs: self.part()?,
            fail_fast: self.part()?,
            reuse: self.part()?,
            strict: self.part()?,
            report: self.part()?,
            patch: self.part()?,
            screen: self.part()?,
        };
        options.start_paths_from(folder, self.project);
        Ok(options)
    }

    fn suite_tables(
        &self,
        headers: &[SuiteHeader],
        folder: &Path,
    ) -> Result<Vec<(SuiteTable, PathPattern)>> {
        let offset = |index: usize| headers[index].pattern.span().start;
        let mut names = HashSet::new();
        let mut suites = Vec::new();
        for (index, mut options) in self.suites::<CaseOptions>()?.into_iter().enumerate() {
            let name = headers[index].name();
            if !names.insert(name) && headers[index].name.is_some() {
                return Err(self.error(offset(index), format!("two suites are named `{name}`")));
            }
            options.start_paths_from(folder);
            let pattern = PathPattern::at_any_depth(headers[index].pattern.get_ref())
                .map_err(|why| self.error(offset(index), why))?;
            let line = self.lines.line(offset(index));
            let steps = headers[index].steps(line, folder);
            suites.push((SuiteTable { line, options, steps, name: name.into() }, pattern));
        }
        Ok(suites)
    }

    fn engine(
        &self,
        name: String,
        table: Spanned<EngineDefinition>,
    ) -> Result<(String, EngineDefinition)> {
        let definition = table.get_ref();
        if definition.command.is_some() == definition.source.is_some() {
            let why = format!("[engines.{name}] needs either `command` or `source`");
            return Err(self.error(table.span().start, why));
        }
        Ok((name, table.into_inner()))
    }
}

/// Each text at the top of a config that may be damaged, as an absolute path, by its key.
pub fn paths_in_config(file: &Path, project: &Project) -> BTreeMap<String, PathBuf> {
    let text = ConfigText::read(file, project).map(|text| text.text).unwrap_or_default();
    let table = DeTable::parse_recoverable(&text).0.into_inner();
    let path = |value: &DeValue| Some(paths::resolve(paths::folder_of(file), value.as_str()?));
    table
        .iter()
        .filter_map(|(key, value)| Some((key.get_ref().to_string(), path(value.get_ref())?)))
        .collect()
}

fn top_level_keys(seams: Seams) -> Vec<String> {
    let tables = TABLE_KEYS.into_iter().chain(seams.all::<ConfigTable>().map(|table| table.name));
    tables.map(String::from).chain(option_keys(seams)).collect()
}
