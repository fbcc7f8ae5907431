//! The `--reference` option, and a config's `[[generate]]` tables.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::config::options::program_ref::ProgramRef;
use crate::config::{ConfigTable, ConfigText, Settings};
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::paths::Shown;
use crate::support::{files, paths};

#[derive(Clone, Deserialize)]
pub struct GenerateTable {
    /// The folder of its cases. Once the config is read, it is absolute.
    pub to: PathBuf,
    #[serde(rename = "gen")]
    pub generator: ProgramRef,
    pub count: NonZeroUsize,
    #[serde(skip)]
    pub line: usize,
}

#[derive(clap::Args, Deserialize)]
pub struct ReferenceOptions {
    /// The engine that is right. In a search it may also be `saved:NAME` or `git:REV`
    #[arg(long, value_name = "ENGINE")]
    pub reference: Option<ProgramRef>,
}

pub const TABLES: ConfigTable =
    ConfigTable { name: "generate", keys: &["to", "gen", "count"], read };

pub fn reference(settings: &Settings) -> Option<ProgramRef> {
    settings.options::<ReferenceOptions>().program(|options| options.reference.clone())
}

pub fn generate_tables(settings: &Settings) -> &[GenerateTable] {
    settings.extras.get::<Vec<GenerateTable>>().map_or(&[], Vec::as_slice)
}

fn read(text: &ConfigText, extras: &mut Extras) -> Result<()> {
    #[derive(Deserialize)]
    struct Tables {
        #[serde(default)]
        generate: Vec<Spanned<GenerateTable>>,
    }
    let folder = text.folder();
    let mut lines_by_folder = BTreeMap::new();
    let mut tables = Vec::new();
    for table in text.part::<Tables>()?.generate {
        let offset = table.span().start;
        let mut table = GenerateTable { line: text.lines.line(offset), ..table.into_inner() };
        table.to = paths::resolve(&folder, &table.to);
        table.generator.folder = folder.clone();
        if let Some(line) = lines_by_folder.insert(table.to.clone(), table.line) {
            let why = format!("the table on line {line} has the same `to`; give each its own");
            return Err(text.error(offset, why));
        }
        tables.push(table);
    }
    extras.set(tables);
    Ok(())
}

/// For a run that finds no cases.
pub fn advice(settings: &Settings) -> Option<String> {
    let has_no_files = |folder: &Path| files::entries_of(folder).next().is_none();
    let table = generate_tables(settings).iter().find(|table| has_no_files(&table.to))?;
    let folder = settings.project.relative(&table.to);
    Some(format!("`caserun generate` makes the cases of {}", folder.shown()))
}
