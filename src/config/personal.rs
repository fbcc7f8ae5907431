//! The user's own config, which says how languages are built in every project.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::language::{LANGUAGE_KEYS, LanguageTable};
use super::text::ConfigText;
use crate::os;
use crate::support::error::Result;
use crate::support::project::Project;

type Languages = BTreeMap<String, LanguageTable>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PersonalConfig {
    languages: Languages,
}

/// Absent where `CI` is set, so that a gate does not depend on whose machine it runs on.
pub fn personal_config_path() -> Option<PathBuf> {
    let folder = os::files::user_config_folder().filter(|_| !is_ci());
    Some(folder?.join("caserun/config.toml"))
}

impl PersonalConfig {
    pub fn read(project: &Project) -> Result<Self> {
        let Some(path) = personal_config_path().filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let text = ConfigText { path: path.clone(), ..ConfigText::read(&path, project)? };
        let top = text.top_level()?;
        if let Some(key) = top.keys().find(|key| key.get_ref() != "languages") {
            let why = format!(
                "`{}` belongs in a project's config; this file may hold only [languages]",
                key.get_ref()
            );
            return Err(text.error(key.span().start, why));
        }
        let tables =
            top.values().filter_map(|all| all.get_ref().as_table()).flat_map(|all| all.values());
        for table in tables.filter_map(|table| table.get_ref().as_table()) {
            text.check_table(table, &LANGUAGE_KEYS.map(String::from), &[])?;
        }
        text.part()
    }

    /// A project's own tables, with the user's keys wherever those have none.
    pub fn under(self, mut of_project: Languages) -> Languages {
        for (name, personal) in self.languages {
            of_project.entry(name).or_default().fill_from(personal);
        }
        of_project
    }
}

/// Services for continuous integration all set this variable.
pub fn is_ci() -> bool {
    std::env::var_os("CI").is_some()
}
