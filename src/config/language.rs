//! How the source files of a language are built and run.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::depends_on::DependsOn;
use super::options::engine_ref::{BuildOptions, LanguageVariant};
use super::options::words::Words;

#[derive(Debug, Clone)]
pub struct Language {
    pub extensions: Vec<String>,
    /// Empty for an interpreted language.
    pub build: Vec<String>,
    /// Empty if the usual build is all that there is.
    debug_build: Vec<String>,
    pub run: Vec<String>,
    /// Tells compilers apart where one launcher stands for several. May be empty.
    pub version: Vec<String>,
    pub depends_on: DependsOn,
    /// True for the shell, unless the config says how to run it. An executable script runs by its
    /// own `#!` line instead, and `auto` prefers any other source.
    pub is_last_resort: bool,
    /// Whether its interpreter must be tried first, since a version manager may have left only a stub.
    pub may_be_a_stub: bool,
}

impl Language {
    pub fn has_unused_debug_build(&self) -> bool {
        !self.debug_build.is_empty() && !self.build.starts_with(&self.debug_build)
    }

    pub fn change_build(&mut self, options: &BuildOptions) {
        if options.is_debug && !self.debug_build.is_empty() {
            self.build = self.debug_build.clone();
        }
        // Libraries must follow the source, but Go takes all that follows it for another.
        let place = match &self.build[..] {
            [] => return,
            [go, _, ..] if go == "go" => 2,
            words => words.len(),
        };
        self.build.splice(place..place, options.flags.iter().cloned());
    }

    pub fn apply(&mut self, variant: &LanguageVariant) {
        match variant {
            LanguageVariant::CppStandard(year) => {
                for flag in self.build.iter_mut().filter(|word| word.starts_with("-std=gnu++")) {
                    *flag = format!("-std=gnu++{year}");
                }
            }
            LanguageVariant::Python(interpreter) if self.run[0] == "python3" => {
                self.run[0] = (*interpreter).into();
                self.may_be_a_stub = true;
            }
            LanguageVariant::Python(_) => {}
        }
    }
}

/// A `[languages.NAME]` table.
#[derive(Default, Deserialize)]
pub struct LanguageTable {
    extensions: Option<Vec<String>>,
    build: Option<Words>,
    #[serde(rename = "debug-build")]
    debug_build: Option<Words>,
    run: Option<Words>,
    version: Option<Words>,
    #[serde(default, rename = "depends-on")]
    depends_on: DependsOn,
}

/// The configured languages, completed from the defaults, and then the other defaults.
/// `folder` is the config's.
pub fn with_defaults(
    configured: BTreeMap<String, LanguageTable>,
    folder: &Path,
) -> Result<Vec<Language>, String> {
    let mut defaults: BTreeMap<String, LanguageTable> =
        toml::from_str(include_str!("languages.toml")).map_err(|error| error.to_string())?;
    let mut languages = Vec::new();
    for (name, table) in configured {
        let default = defaults.remove(&name).unwrap_or_default();
        languages.push(complete(&name, table, default, folder)?);
    }
    for (name, default) in defaults {
        languages.push(complete(&name, LanguageTable::default(), default, folder)?);
    }
    Ok(languages)
}

fn complete(
    name: &str,
    table: LanguageTable,
    default: LanguageTable,
    folder: &Path,
) -> Result<Language, String> {
    let is_last_resort = name == "sh" && table.run.is_none();
    // The default's way to ask for a version says nothing about another compiler.
    let version = table.version.or(default.version.filter(|version| {
        table.build.as_ref().is_none_or(|build| build.0.first() == version.0.first())
    }));
    // The default's debug build would lose the flags of a build that the config has changed.
    let debug_build = table
        .debug_build
        .or(default.debug_build.filter(|_| table.build.is_none()))
        .unwrap_or_default()
        .0;
    let build = table.build.or(default.build).unwrap_or_default().0;
    let run = match table.run.or(default.run) {
        Some(Words(run)) if !run.is_empty() => run,
        None if !build.is_empty() => vec!["{exe}".into()],
        _ => return Err(format!("[languages.{name}] needs a `run` command")),
    };
    let extensions = table.extensions.or(default.extensions).unwrap_or_else(|| vec![name.into()]);
    let extensions =
        extensions.iter().map(|extension| extension.trim_start_matches('.').into()).collect();
    let version = version.unwrap_or_default().0;
    let depends_on = table.depends_on.starting_from(folder);
    Ok(Language {
        debug_build,
        extensions,
        build,
        run,
        version,
        depends_on,
        is_last_resort,
        may_be_a_stub: false,
    })
}
