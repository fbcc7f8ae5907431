//! From an engine's spelling to what it is made of. Nothing is built here.

mod auto;
mod folder;
pub mod java;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use auto::Nearest;

use super::command::program::locate;
use super::command::{placeholders, shell};
use super::solver::{Solver, Solvers};
use crate::config::{
    Catalog, CommandLine, DependsOn, EngineDefinition, EngineRef, Language, Settings, Words,
};
use crate::os::files::{is_executable, is_program, is_script};
use crate::support::error::{Error, Result, fail};
use crate::support::paths;
use crate::support::text::path_text;

const SHELL_OPERATORS: [&str; 5] = ["|", "<", ">", "&&", ";"];

#[derive(Clone)]
pub struct NamedSource {
    /// As results show it.
    pub name: String,
    pub source: EngineSource,
}

/// All its paths are absolute.
#[derive(Clone)]
pub enum EngineSource {
    InProcess(Arc<dyn Solver>),
    File(Box<SourceFile>),
    Command {
        words: Vec<String>,
        setup: Setup,
    },
    /// There is nothing to run, for this reason. Its cases fail, and the others go on.
    Unusable(String),
}

/// A source file in a known language.
#[derive(Clone)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The other sources of a program that is a folder.
    pub others: Vec<PathBuf>,
    /// For its program, not for the compiler.
    pub arguments: Vec<String>,
    pub language: Language,
    pub setup: Setup,
}

/// Where an engine is built, and what comes before that.
#[derive(Clone)]
pub struct Setup {
    /// Where relative paths start, and where builds run.
    pub folder: PathBuf,
    /// The user's own build step. May be empty.
    pub build: Vec<String>,
    pub depends_on: DependsOn,
    /// Whether its command was written as shell code.
    pub through_shell: bool,
}

impl Setup {
    fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            build: Vec::new(),
            depends_on: DependsOn::default(),
            through_shell: false,
        }
    }
}

impl SourceFile {
    /// What `depends-on` names, for the engine and for its language.
    pub fn declared(&self) -> Vec<DependsOn> {
        vec![self.setup.depends_on.clone(), self.language.depends_on.clone()]
    }
}

impl NamedSource {
    /// `near` is the folder where `auto` starts looking.
    pub fn resolve(
        engine: &EngineRef,
        near: &Path,
        settings: &Settings,
        solvers: &Solvers,
    ) -> Result<Self> {
        let catalog = &settings.catalog;
        let text = engine.text.trim();
        let mut source = if let Some(definition) = catalog.engines.get(text) {
            EngineSource::defined(definition, catalog, engine.through_shell)?
        } else if let Some(solver) = solvers.get(text) {
            EngineSource::InProcess(solver.clone())
        } else if engine.is_auto() {
            let path = match auto::nearest_source(near, settings)? {
                Nearest::Source(path) => path,
                Nearest::Tie(why) => return Ok(Self::unusable(text, why)),
            };
            let setup = Setup::in_folder(&catalog.folder);
            let mut source =
                EngineSource::file(settings.project.absolute(&path), &[], setup, catalog)?;
            source.adapt_to(engine);
            return Ok(Self { name: path_text(&path), source });
        } else if engine.earlier_version().is_some() {
            fail!(
                "`{text}` names an earlier version of the engine under test, so it goes only with --base and --reference"
            );
        } else if !text.is_empty()
            && engine.folder.join(text).is_dir()
            && locate(text.as_ref(), &engine.folder).is_none()
        {
            EngineSource::folder(&paths::resolve(&engine.folder, text), catalog)?
        } else if engine.through_shell && !engine.folder.join(text).is_file() {
            let setup = Setup { through_shell: true, ..Setup::in_folder(&engine.folder) };
            EngineSource::Command { words: shell::command(text), setup }
        } else {
            EngineSource::spelled(text, &engine.folder, catalog)?
        };
        source.adapt_to(engine);
        Ok(Self { name: text.to_owned(), source })
    }

    /// Like [`Self::resolve`], where one engine that cannot be used must not stop the others. A
    /// file is named by its path from the project's root.
    pub fn resolve_one_of_many(
        engine: &EngineRef,
        near: &Path,
        settings: &Settings,
        solvers: &Solvers,
    ) -> Self {
        let path = paths::resolve(&engine.folder, &engine.text);
        let is_path = path.exists() && !settings.catalog.engines.contains_key(&engine.text);
        let name = if is_path {
            path_text(&settings.project.relative(&path))
        } else {
            engine.text.clone()
        };
        let is_runnable =
            settings.catalog.language_of(&path).is_some() || is_script(&path) || is_program(&path);
        if is_path && path.is_file() && !is_runnable {
            return Self::unusable(
                &name,
                format!(
                    "no language is known for .{} files; add one under [languages]",
                    paths::extension(&path)
                ),
            );
        }
        match Self::resolve(engine, near, settings, solvers) {
            Ok(named) if is_path => Self { name, ..named },
            Ok(named) => named,
            Err(error) => Self::unusable(&name, settings.project.shorten(&error.to_string())),
        }
    }

    pub fn unusable(name: &str, why: String) -> Self {
        Self { name: name.into(), source: EngineSource::Unusable(why) }
    }
}

impl EngineSource {
    /// The source file, or the program that a command starts with if that is a local file.
    pub fn main_file(&self) -> Option<PathBuf> {
        match self {
            Self::InProcess(_) | Self::Unusable(_) => None,
            Self::File(source) => Some(source.path.clone()),
            Self::Command { words, setup } => words.first().map(|first| setup.folder.join(first)),
        }
    }

    pub fn why_unusable(&self) -> Option<&str> {
        match self {
            Self::Unusable(why) => Some(why),
            _ => None,
        }
    }

    /// Whether its command has a place for a case's own arguments.
    pub fn passes_arguments(&self) -> bool {
        let has_place =
            |words: &[String]| words.iter().any(|word| word.contains(placeholders::CASE_ARGUMENTS));
        match self {
            Self::InProcess(_) | Self::Unusable(_) => false,
            Self::File(file) => has_place(&file.arguments) || has_place(&file.language.run),
            Self::Command { words, .. } => has_place(words),
        }
    }

    pub fn setup(&self) -> Option<&Setup> {
        match self {
            Self::InProcess(_) | Self::Unusable(_) => None,
            Self::File(source) => Some(&source.setup),
            Self::Command { setup, .. } => Some(setup),
        }
    }

    pub fn defined(
        definition: &EngineDefinition,
        catalog: &Catalog,
        through_shell: bool,
    ) -> Result<Self> {
        let EngineDefinition { build, command, source, depends_on } = definition.clone();
        let folder = &catalog.folder;
        let setup = Setup {
            folder: folder.clone(),
            build: build.unwrap_or_default().0,
            depends_on: depends_on.starting_from(folder),
            through_shell,
        };
        let CommandLine { words, text } = command.unwrap_or_default();
        let words = text.filter(|_| through_shell).map_or(words, |code| shell::command(&code));
        match source {
            Some(source) => Self::file(paths::resolve(folder, source), &[], setup, catalog),
            None => Ok(Self::Command { words, setup }),
        }
    }

    fn folder(path: &Path, catalog: &Catalog) -> Result<Self> {
        let build = folder::script(path, "build");
        let run = folder::script(path, "run");
        if build.is_some() || run.is_some() {
            let setup = Setup { build: build.unwrap_or_default(), ..Setup::in_folder(path) };
            // The build may be what makes `run`.
            return Ok(Self::Command { words: run.unwrap_or(vec!["./run".into()]), setup });
        }
        let folder::Sources { main, others } = folder::sources(path, catalog)?;
        let mut source = Self::file(main, &[], Setup::in_folder(&catalog.folder), catalog)?;
        if let Self::File(file) = &mut source {
            file.others = others;
        }
        Ok(source)
    }

    /// Changes a source's language as its flags and its package ask.
    fn adapt_to(&mut self, engine: &EngineRef) {
        if let Self::File(file) = self {
            file.language.change_build(&engine.build);
            engine.variant.iter().for_each(|variant| file.language.apply(variant));
        }
    }

    /// Such a step may be shared with other engines, so two must not run at once.
    pub fn has_own_build_step(&self) -> bool {
        self.setup().is_some_and(|setup| !setup.build.is_empty())
    }

    fn spelled(text: &str, folder: &Path, catalog: &Catalog) -> Result<Self> {
        let words = split(text, folder)?;
        if let Some((first, arguments)) = words.split_first() {
            let path = paths::resolve(folder, first);
            if is_source(&path, arguments, catalog) {
                return Self::file(path, arguments, Setup::in_folder(&catalog.folder), catalog);
            }
        }
        Ok(Self::Command { words, setup: Setup::in_folder(folder) })
    }

    fn file(path: PathBuf, arguments: &[String], setup: Setup, catalog: &Catalog) -> Result<Self> {
        let Some(language) = catalog.language_of(&path).cloned() else {
            fail!(
                "no language is known for {}; add one under [languages] in the config",
                path.display()
            );
        };
        Ok(Self::File(Box::new(SourceFile {
            path,
            others: Vec::new(),
            arguments: arguments.into(),
            language,
            setup,
        })))
    }
}

/// Splits like a shell, unless the whole text is one file's name.
fn split(text: &str, folder: &Path) -> Result<Vec<String>> {
    if folder.join(text).is_file() || !text.contains([' ', '\'', '"']) {
        return Ok(vec![text.to_owned()]);
    }
    if !text.contains(['\'', '"']) && text.split(' ').any(|word| SHELL_OPERATORS.contains(&word)) {
        fail!("`{text}` is run with no shell; for pipes and redirection, add --shell");
    }
    Ok(text.parse::<Words>().map_err(Error::Failed)?.0)
}

/// Whether a command's first word is a source file, and not a program that can be run as it is.
fn is_source(path: &Path, arguments: &[String], catalog: &Catalog) -> bool {
    let Some(language) = catalog.language_of(path) else { return false };
    if arguments.is_empty() && !language.is_last_resort {
        return true;
    }
    // An executable script runs by its own `#!` line. A name that is no file here may be on PATH.
    let runs_by_itself = is_script(path) || language.is_last_resort && is_executable(path);
    path.is_file() && !runs_by_itself
}
