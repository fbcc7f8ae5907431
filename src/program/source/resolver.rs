//! From an engine's spelling to what it is made of.

use std::path::{Path, PathBuf};

use super::entry_point::{Choice, is_in_a_package};
use super::named::program_name_of;
use super::named::{NamedSource, ProgramSource, SourceFile, Unusable, UnusableCause};
use super::{auto, folder};
use crate::config::{
    BuildHints, Catalog, CommandLine, EngineDefinition, Language, ProgramRef, Settings, Words,
};
use crate::os::files::{is_executable, is_program, is_script};
use crate::program::command::executable::locate;
use crate::program::command::setup::Setup;
use crate::program::command::shell;
use crate::program::solver::Solvers;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::{self, Shown};
use crate::support::text::path_text;

const SHELL_OPERATORS: [&str; 5] = ["|", "<", ">", "&&", ";"];

/// All that an engine's spelling may refer to.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub settings: &'a Settings,
    pub solvers: &'a Solvers,
    pub cancel: &'a Cancel,
}

/// The start of a spelling that only a feature understands, and only in its own options.
pub struct ReservedPrefix {
    pub prefix: &'static str,
    /// Goes on as a sentence about such a spelling anywhere else.
    pub refusal: &'static str,
}

impl Resolver<'_> {
    /// `near` is the folder where `auto` starts looking. It fails only if it is cancelled.
    pub fn resolve(&self, engine: &ProgramRef, near: &Path) -> Result<NamedSource> {
        let catalog = &self.settings.catalog;
        let mut name = engine.text.trim().to_owned();
        let source = if engine.tree.is_some() {
            name = engine.text.clone();
            Ok(ProgramSource::Tree)
        } else if engine.is_auto() && !self.is_name(&name) {
            auto::nearest_source(near, self.settings).and_then(|path| {
                name = path_text(&path);
                let path = self.settings.project.absolute(path);
                source_file(path, &[], Setup::in_folder(&catalog.folder), catalog)
            })
        } else if engine.is_path {
            name = engine.text.clone();
            self.at_path(engine)
        } else {
            if engine.path().exists() {
                name = paths::slashed(&name).into();
            }
            self.spelled(&name, engine)
        };
        self.cancel.check()?;
        let source = source.unwrap_or_else(|why| {
            ProgramSource::Unusable(why.cause.because(self.settings.project.shorten(&why.message)))
        });
        Ok(NamedSource { name, reference: engine.clone(), source: source.adapted_to(engine) })
    }

    /// The same engine under its path from the project's root, if it is a file or a folder. Among
    /// several engines, that gives one program one name however it was spelled.
    pub fn by_path(&self, engine: ProgramRef) -> ProgramRef {
        let path = engine.path();
        let is_taken = || {
            self.is_name(&engine.text)
                || engine.is_auto()
                || locate(engine.text.as_ref(), &engine.folder).is_some_and(|found| found != path)
        };
        if engine.is_path
            || engine.tree.is_some()
            || engine.text.is_empty()
            || !path.exists()
            || is_taken()
        {
            return engine;
        }
        let ProgramRef { text, folder, .. } = ProgramRef::of_path(&path, &self.settings.project);
        ProgramRef { text, folder, is_path: true, ..engine }
    }

    /// Whether the config or a solver has this name.
    pub fn is_name(&self, text: &str) -> bool {
        self.settings.catalog.engines.contains_key(text) || self.solvers.contains_key(text)
    }

    fn spelled(&self, text: &str, engine: &ProgramRef) -> Result<ProgramSource, Unusable> {
        let catalog = &self.settings.catalog;
        let folder = &engine.folder;
        let path = paths::resolve(folder, text);
        if let Some(definition) = catalog.engines.get(text) {
            defined_source(definition, catalog, engine.through_shell)
        } else if let Some(solver) = self.solvers.get(text) {
            Ok(ProgramSource::InProcess(solver.clone()))
        } else if let Some(reserved) = self
            .settings
            .seams
            .all::<ReservedPrefix>()
            .find(|reserved| text.starts_with(reserved.prefix))
        {
            Err(UnusableCause::Malformed.because(format!("`{text}` {}", reserved.refusal)))
        } else if !text.is_empty() && path.is_dir() && locate(text.as_ref(), folder).is_none() {
            self.folder(&path, &engine.hints)
        } else if path.is_file() && engine.hints.language.is_some() {
            self.at_path(engine)
        } else if engine.through_shell && !path.is_file() {
            let setup = Setup { through_shell: true, ..Setup::in_folder(folder) };
            Ok(ProgramSource::Command { words: shell::command(text), setup })
        } else {
            from_words(split(text, folder)?, folder, catalog)
        }
    }

    fn at_path(&self, engine: &ProgramRef) -> Result<ProgramSource, Unusable> {
        let catalog = &self.settings.catalog;
        let path = engine.path();
        if path.is_dir() {
            return self.folder(&path, &engine.hints);
        }
        if let Some(language) = self.named_language(&engine.hints)? {
            return Ok(SourceFile::new(path, language, Setup::in_folder(&catalog.folder)).into());
        }
        if path.is_file() && catalog.language_of(&path).is_none() && !is_program(&path) {
            return Err(UnusableCause::UnknownLanguage.because(match paths::extension(&path) {
                "" => "it has no extension to show its language, and is not executable".into(),
                ending => {
                    format!("no language is known for .{ending} files; add one under [languages]")
                }
            }));
        }
        // Without a slash, the word would be looked for on PATH.
        let lead = if paths::has_separator(&engine.text) { "" } else { "./" };
        from_words(vec![format!("{lead}{}", engine.text)], &engine.folder, catalog)
    }

    fn named_language(&self, hints: &BuildHints) -> Result<Option<&Language>, Unusable> {
        let Some(name) = &hints.language else { return Ok(None) };
        let unknown = || {
            let why = format!("no language is called `{name}`; add one under [languages]");
            UnusableCause::UnknownLanguage.because(why)
        };
        self.settings.catalog.language_named(name).map(Some).ok_or_else(unknown)
    }

    fn folder(&self, path: &Path, hints: &BuildHints) -> Result<ProgramSource, Unusable> {
        let catalog = &self.settings.catalog;
        let build = folder::script(path, "build");
        let is_stale =
            || build.is_none() && folder::has_stale_binary_named_run(path, catalog, self.cancel);
        let run = folder::script(path, "run").filter(|_| !is_stale());
        if build.is_some() || run.is_some() {
            let setup = Setup { build: build.unwrap_or_default(), ..Setup::in_folder(path) };
            // The build may be what makes `run`.
            return Ok(ProgramSource::Command {
                words: run.unwrap_or(vec!["./run".into()]),
                setup,
            });
        }
        // A package's format says how its programs are built.
        let is_the_users = hints.constants.is_none();
        if is_the_users && folder::own_build_step(path).is_some() {
            return Ok(ProgramSource::Tree);
        }
        let named = self.named_language(hints)?;
        let Choice { main, others, language, header_folders, .. } =
            folder::sources(path, named, hints, catalog, self.cancel)
                .map_err(|error| UnusableCause::Malformed.because(error.to_string()))?;
        if is_the_users && is_in_a_package(path, &paths::path_between(path, &main)) {
            return Ok(ProgramSource::Tree);
        }
        let mut file =
            SourceFile::new(main, named.unwrap_or(language), Setup::in_folder(&catalog.folder));
        if is_the_users {
            file.language.follow(&BuildHints { header_folders, ..BuildHints::default() });
        }
        Ok(SourceFile {
            others,
            folder: Some(path.into()),
            program_name: program_name_of(path),
            ..file
        }
        .into())
    }
}

/// What an `[engines.NAME]` table describes.
pub fn defined_source(
    definition: &EngineDefinition,
    catalog: &Catalog,
    through_shell: bool,
) -> Result<ProgramSource, Unusable> {
    let EngineDefinition { build, command, source, depends_on } = definition.clone();
    let folder = &catalog.folder;
    let setup = Setup {
        folder: folder.clone(),
        build: build.unwrap_or_default().0,
        depends_on: depends_on.starting_from(folder),
        through_shell,
        has_prepare_step: false,
    };
    let CommandLine { words, text } = command.unwrap_or_default();
    let words = text.filter(|_| through_shell).map_or(words, |code| shell::command(&code));
    match source {
        Some(source) => source_file(paths::resolve(folder, source), &[], setup, catalog),
        None => Ok(ProgramSource::Command { words, setup }),
    }
}

fn from_words(
    words: Vec<String>,
    folder: &Path,
    catalog: &Catalog,
) -> Result<ProgramSource, Unusable> {
    if let Some((first, arguments)) = words.split_first() {
        let path = paths::resolve(folder, first);
        if is_source(&path, arguments, catalog) {
            return source_file(path, arguments, Setup::in_folder(&catalog.folder), catalog);
        }
    }
    Ok(ProgramSource::Command { words, setup: Setup::in_folder(folder) })
}

fn source_file(
    path: PathBuf,
    arguments: &[String],
    setup: Setup,
    catalog: &Catalog,
) -> Result<ProgramSource, Unusable> {
    let language = language_of(&path, catalog)?;
    Ok(SourceFile { arguments: arguments.into(), ..SourceFile::new(path, language, setup) }.into())
}

fn language_of<'a>(source: &Path, catalog: &'a Catalog) -> Result<&'a Language, Unusable> {
    catalog.language_of(source).ok_or_else(|| {
        UnusableCause::UnknownLanguage.because(format!(
            "no language is known for {}; add one under [languages] in the config",
            source.shown()
        ))
    })
}

/// Splits like a shell, unless the whole text is one file's name.
fn split(text: &str, folder: &Path) -> Result<Vec<String>, Unusable> {
    if folder.join(text).is_file() || !text.contains([' ', '\'', '"']) {
        return Ok(vec![text.to_owned()]);
    }
    if !text.contains(['\'', '"']) && text.split(' ').any(|word| SHELL_OPERATORS.contains(&word)) {
        return Err(UnusableCause::Malformed.because(format!(
            "`{text}` is run with no shell; for pipes and redirection, add --shell"
        )));
    }
    Ok(text.parse::<Words>().map_err(|why| UnusableCause::Malformed.because(why))?.0)
}

/// Whether a command's first word is a source file, and not a program that can be run as it is.
fn is_source(path: &Path, arguments: &[String], catalog: &Catalog) -> bool {
    let Some(language) = catalog.language_of(path) else { return false };
    if arguments.is_empty() && !language.is_last_resort {
        return true;
    }
    // An executable script runs by its own `#!` line. A name that is no file here may be on PATH.
    let runs_by_itself =
        is_script(path) || language.name == "sh" && language.is_last_resort && is_executable(path);
    path.is_file() && !runs_by_itself
}
