//! An engine's name, its id and its sources.

use std::collections::BTreeSet;
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::{BuildHints, Catalog, DependsOn, Language, ProgramRef};
use crate::model::Verdict;
use crate::program::command::dependencies::Dependencies;
use crate::program::command::placeholders;
use crate::program::command::setup::Setup;
use crate::program::solver::Solver;
use crate::support::cancel::Cancel;
use crate::support::error::Error;
use crate::support::paths;

#[derive(Clone)]
pub struct NamedSource {
    /// As results show it.
    pub name: String,
    /// What it was resolved from.
    pub reference: ProgramRef,
    pub source: ProgramSource,
}

/// What tells two engines apart, though they have one name: their flags, their folder, or their fault.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ProgramId {
    name: String,
    reference: ProgramRef,
    unusable: Option<Unusable>,
}

/// Why there is nothing to run. Each command decides for itself which causes end it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Unusable {
    pub cause: UnusableCause,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnusableCause {
    /// What it names does not exist.
    NotFound,
    UnknownLanguage,
    /// Its compiler or interpreter is not installed.
    ToolMissing,
    /// `auto` found several sources.
    Tie,
    /// Its spelling, or the files that it names, make no program.
    Malformed,
    /// The machine ran out of something while it was built.
    Machine,
    /// It is not known to be its author's own work.
    Doubtful,
    /// The case should have stated its commands.
    NoCommand,
}

impl UnusableCause {
    /// That of each of its cases. CE costs marks, so it is only for the program's own faults.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::NoCommand => Verdict::Missing,
            Self::ToolMissing | Self::Machine | Self::Doubtful => Verdict::JudgeError,
            Self::NotFound | Self::UnknownLanguage | Self::Tie | Self::Malformed => {
                Verdict::BuildFailed
            }
        }
    }

    pub fn because(self, message: impl Into<String>) -> Unusable {
        Unusable { cause: self, message: message.into() }
    }
}

impl From<Unusable> for Error {
    fn from(unusable: Unusable) -> Self {
        Self::Failed(unusable.message)
    }
}

impl NamedSource {
    pub fn id(&self) -> ProgramId {
        let unusable = self.source.unusable().cloned();
        ProgramId { name: self.name.clone(), reference: self.reference.clone(), unusable }
    }
}

/// All its paths are absolute.
#[derive(Clone)]
pub enum ProgramSource {
    InProcess(Arc<dyn Solver>),
    File(Box<SourceFile>),
    Command {
        words: Vec<String>,
        setup: Setup,
    },
    /// Files that were handed in, or a folder. Only building a copy shows what it is made of.
    Tree,
    Unusable(Unusable),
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
    /// The folder, for a program that is one.
    pub folder: Option<PathBuf>,
    pub hints: BuildHints,
    /// The end of its built program's path. Some libraries choose their mode by that.
    pub program_name: PathBuf,
}

impl From<SourceFile> for ProgramSource {
    fn from(file: SourceFile) -> Self {
        Self::File(Box::new(file))
    }
}

impl SourceFile {
    pub fn new(path: PathBuf, language: &Language, setup: Setup) -> Self {
        Self {
            program_name: program_name_of(&path.with_extension("")),
            language: language.as_asked_by(&path),
            path,
            others: Vec::new(),
            arguments: Vec::new(),
            setup,
            folder: None,
            hints: BuildHints::default(),
        }
    }

    /// The same, to be built in the Go module that it is in, since Go looks for that from where it runs.
    pub fn in_its_go_module(&self) -> Option<Self> {
        let is_its_own =
            |above: &&Path| self.folder.as_ref().is_none_or(|folder| above.starts_with(folder));
        let mut folders = self
            .path
            .ancestors()
            .take_while(is_its_own)
            .filter(|_| self.language.is_usually_built("go"));
        let root = folders.find(|folder| folder.join("go.mod").is_file())?;
        let setup = Setup { folder: root.into(), ..self.setup.clone() };
        (!self.setup.folder.starts_with(root)).then(|| Self { setup, ..self.clone() })
    }

    /// What `depends-on` names, for the engine and for its language.
    pub fn declared(&self) -> Vec<DependsOn> {
        vec![self.setup.depends_on.clone(), self.language.depends_on.clone()]
    }
}

/// The last name in a path, under that of its folder.
pub fn program_name_of(path: &Path) -> PathBuf {
    let names = [paths::folder_of(path).file_name(), path.file_name()];
    names.into_iter().flatten().collect()
}

impl ProgramSource {
    /// The source file, or the program that a command starts with if that is a local file.
    pub fn main_file(&self) -> Option<PathBuf> {
        match self {
            Self::InProcess(_) | Self::Tree | Self::Unusable(_) => None,
            Self::File(source) => Some(source.path.clone()),
            Self::Command { words, setup } => words.first().map(|first| setup.folder.join(first)),
        }
    }

    /// The files that its `depends-on` names today.
    pub fn declared_files(&self, cancel: &Cancel) -> BTreeSet<PathBuf> {
        let declared = match self {
            Self::InProcess(_) | Self::Tree | Self::Unusable(_) => Vec::new(),
            Self::File(file) => file.declared(),
            Self::Command { setup, .. } => vec![setup.depends_on.clone()],
        };
        Dependencies { declared, ..Dependencies::default() }.list_certain(cancel).files
    }

    /// The words with which it is built and run.
    pub fn words(&self) -> Vec<&String> {
        let own_step = self.setup().into_iter().flat_map(|setup| &setup.build);
        match self {
            Self::InProcess(_) | Self::Tree | Self::Unusable(_) => Vec::new(),
            Self::File(file) => {
                let Language { build, run, .. } = &file.language;
                own_step.chain(build).chain(run).chain(&file.arguments).collect()
            }
            Self::Command { words, .. } => own_step.chain(words).collect(),
        }
    }

    pub fn unusable(&self) -> Option<&Unusable> {
        match self {
            Self::Unusable(why) => Some(why),
            _ => None,
        }
    }

    /// A word of its command that has a source's name, where there is no such file.
    pub fn absent_source(&self, catalog: &Catalog) -> Option<String> {
        let Self::Command { words, setup } = self else { return None };
        let is_absent_source = |word: &&str| {
            let exists = || setup.folder.join(word).exists();
            catalog.language_of(word.as_ref()).is_some() && !word.contains(['{', '$']) && !exists()
        };
        // Shell code is one word that holds the others.
        let words = words.iter().filter(|word| !setup.folder.join(word).exists());
        words.flat_map(|word| word.split_whitespace()).find(is_absent_source).map(String::from)
    }

    /// Whether its command has a place for a case's own arguments.
    pub fn passes_arguments(&self) -> bool {
        let has_place = |words: &[String]| {
            words.iter().any(|word| placeholders::is_used_in(word, placeholders::CASE_ARGUMENTS))
        };
        match self {
            Self::InProcess(_) | Self::Tree | Self::Unusable(_) => false,
            Self::File(file) => has_place(&file.arguments) || has_place(&file.language.run),
            Self::Command { words, .. } => has_place(words),
        }
    }

    pub fn setup(&self) -> Option<&Setup> {
        match self {
            Self::InProcess(_) | Self::Tree | Self::Unusable(_) => None,
            Self::File(source) => Some(&source.setup),
            Self::Command { setup, .. } => Some(setup),
        }
    }

    /// Changes a source's language, or a command's setup, as its flags and its package ask.
    pub fn adapted_to(mut self, engine: &ProgramRef) -> Self {
        if let Self::File(file) = &mut self {
            file.language.follow(&engine.hints);
            file.language.change_build(&engine.build);
            file.hints = engine.hints.clone();
        }
        if let Self::Command { setup, .. } = &mut self {
            setup.has_prepare_step = engine.has_prepare_step;
        }
        self
    }

    /// Such a step may be shared with other engines, so two must not run at once.
    pub fn has_own_build_step(&self) -> bool {
        self.setup().is_some_and(|setup| !setup.build.is_empty())
    }
}
