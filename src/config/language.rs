//! How the source files of a language are built and run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::Deserialize;

use super::build_hints::BuildHints;
use super::depends_on::DependsOn;
use super::options::program_ref::BuildOptions;
use super::options::words::Words;
use crate::support::IS_WINDOWS;
use crate::support::paths::{self, Shown};
use crate::support::text::encoding;

pub const LANGUAGE_KEYS: [&str; 7] =
    ["extensions", "build", "debug-build", "build-flags", "run", "version", "depends-on"];
/// The words by which the default commands define `ONLINE_JUDGE`.
const JUDGE_FLAGS: [&[&str]; 5] = [
    &["-d:ONLINE_JUDGE"],
    &["-DONLINE_JUDGE"],
    &["-dONLINE_JUDGE"],
    &["-DONLINE_JUDGE=true"],
    &["--cfg", "ONLINE_JUDGE"],
];
const LIST_SEPARATOR: &str = if IS_WINDOWS { ";" } else { ":" };
const PYPY: &str = "pypy3";
const HEADER_EXTENSIONS: [&str; 4] = ["h", "hh", "hpp", "hxx"];

/// Whether it is a header of C or C++.
pub fn is_header(path: &Path) -> bool {
    HEADER_EXTENSIONS.contains(&paths::extension(path))
}

#[derive(Debug, Clone)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    /// Empty for an interpreted language.
    pub build: Vec<String>,
    /// Empty if the usual build is all that there is.
    debug_build: Vec<String>,
    /// Whether that has taken the place of `build`.
    is_debug: bool,
    pub run: Vec<String>,
    /// Tells compilers apart where one launcher stands for several. May be empty.
    pub version: Vec<String>,
    pub depends_on: DependsOn,
    /// True for the shell and for grammars, unless the config says how to run them. `auto` prefers
    /// any other source, and an executable shell script runs by its own `#!` line.
    pub is_last_resort: bool,
    /// Whether its interpreter must be tried first, since a version manager may have left only a stub.
    pub may_be_a_stub: bool,
    /// Whether the user's own config has had a say in it.
    pub is_personal: bool,
    /// Whether the config says how it is built, which no package may then change.
    has_configured_build: bool,
    has_configured_run: bool,
}

impl Language {
    pub fn has_extension_of(&self, source: &Path) -> bool {
        self.extensions.iter().any(|known| known == paths::extension(source))
    }

    /// Whether it is the language of this name, and the config has not said how that is built.
    pub fn is_usually_built(&self, name: &str) -> bool {
        self.name == name && !self.has_configured_build
    }

    pub fn has_configured_build(&self) -> bool {
        self.has_configured_build
    }

    /// The same, on PyPy if this source's `#!` line asks for that and it is installed.
    pub fn as_asked_by(&self, source: &Path) -> Self {
        let mut language = self.clone();
        if self.name == "python"
            && !self.has_configured_run
            && asks_for_pypy(source)
            && let Some(pypy) = installed_pypy()
        {
            language.run[0] = pypy.into();
        }
        language
    }

    pub fn has_unused_debug_build(&self) -> bool {
        !self.debug_build.is_empty() && !self.is_debug
    }

    pub fn change_build(&mut self, options: &BuildOptions) {
        if options.is_debug && !self.debug_build.is_empty() {
            self.build = self.debug_build.clone();
            self.is_debug = true;
        }
        if options.is_for_no_judge && !self.has_configured_build {
            drop_judge_flag(&mut self.build);
        }
        if options.is_for_no_judge && !self.has_configured_run {
            drop_judge_flag(&mut self.run);
        }
        add_flags(&mut self.build, &options.flags);
    }

    /// Whether its compiler is handed all of a program's files, and finds `main` for itself.
    pub fn compiles_all_sources(&self) -> bool {
        self.build.iter().any(|word| word == "{source}")
    }

    pub fn add_class_path(&mut self, paths: impl Iterator<Item = PathBuf>) {
        let places = Vec::from_iter(paths.map(|path| path.shown())).join(LIST_SEPARATOR);
        if self.is_usually_built("java") && !self.has_configured_run && !places.is_empty() {
            self.run
                .iter_mut()
                .filter(|word| *word == "{dir}")
                .for_each(|word| *word += &format!("{LIST_SEPARATOR}{places}"));
            self.build.extend(["-cp".into(), places]);
        }
    }

    pub fn follow(&mut self, hints: &BuildHints) {
        if let Some(year) = hints.cpp_standard.filter(|_| !self.has_configured_build) {
            let words = self.build.iter_mut().chain(&mut self.debug_build);
            for flag in words.filter(|word| word.starts_with("-std=gnu++")) {
                *flag = format!("-std=gnu++{year}");
            }
        }
        if matches!(&*self.name, "c" | "cpp") {
            let flags = hints.header_folders.iter().map(|folder| format!("-I{}", folder.shown()));
            for command in [&mut self.build, &mut self.debug_build] {
                if !command.is_empty() {
                    command.extend(flags.clone());
                }
            }
        }
        if let Some(interpreter) = hints.python.filter(|_| self.run[0] == "python3") {
            self.run[0] = interpreter.into();
            self.may_be_a_stub = true;
            // What a package includes for Python 3 is not for this language.
            if interpreter == "python2" {
                self.name = interpreter.into();
            }
        }
    }
}

pub fn installed_pypy() -> Option<&'static str> {
    which::which(PYPY).is_ok().then_some(PYPY)
}

fn asks_for_pypy(source: &Path) -> bool {
    let text = encoding::read(source).unwrap_or_default();
    text.lines().next().is_some_and(|line| line.starts_with(b"#!") && line.contains_str(PYPY))
}

/// Only the first goes, since a later one comes from the config's `build-flags`.
fn drop_judge_flag(command: &mut Vec<String>) {
    for flag in JUDGE_FLAGS {
        if let Some(start) = command.windows(flag.len()).position(|words| words == flag) {
            command.drain(start..start + flag.len());
            return;
        }
    }
}

/// Libraries must follow the source, but Go takes all that follows it for another.
fn add_flags(command: &mut Vec<String>, flags: &[String]) {
    let place = match &command[..] {
        [] => return,
        [go, _, ..] if go == "go" => 2,
        words => words.len(),
    };
    command.splice(place..place, flags.iter().cloned());
}

/// No shell sees the flags, and a config for every project has no other way to name a folder.
fn with_home(flag: &str) -> String {
    match (flag.split_once("~/"), std::env::home_dir()) {
        (Some((lead @ ("" | "-I" | "-L"), rest)), Some(home)) => {
            format!("{lead}{}", home.join(rest).shown())
        }
        _ => flag.into(),
    }
}

/// A `[languages.NAME]` table.
#[derive(Default, Deserialize)]
pub struct LanguageTable {
    extensions: Option<Vec<String>>,
    build: Option<Words>,
    #[serde(rename = "debug-build")]
    debug_build: Option<Words>,
    #[serde(rename = "build-flags")]
    build_flags: Option<Words>,
    run: Option<Words>,
    version: Option<Words>,
    #[serde(rename = "depends-on")]
    depends_on: Option<DependsOn>,
    #[serde(skip)]
    is_personal: bool,
}

impl LanguageTable {
    /// Takes from the user's own table each key that this one lacks.
    pub fn fill_from(&mut self, mut personal: Self) {
        fn fill<T>(key: &mut Option<T>, personal: Option<T>) -> bool {
            let is_taken = key.is_none() && personal.is_some();
            *key = key.take().or(personal);
            is_taken
        }
        // These two go with the user's own build, and would be wrong for the project's.
        if self.build.is_some() {
            (personal.debug_build, personal.version) = (None, None);
        }
        let taken = [
            fill(&mut self.extensions, personal.extensions),
            fill(&mut self.build, personal.build),
            fill(&mut self.debug_build, personal.debug_build),
            fill(&mut self.build_flags, personal.build_flags),
            fill(&mut self.run, personal.run),
            fill(&mut self.version, personal.version),
            fill(&mut self.depends_on, personal.depends_on),
        ];
        self.is_personal = taken.contains(&true);
    }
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
    let origin =
        if table.is_personal { ", with the keys from your own caserun/config.toml," } else { "" };
    let title = format!("[languages.{name}]{origin}");
    let is_last_resort = matches!(name, "sh" | "ctd") && table.run.is_none();
    let has_configured_build = table.build.is_some();
    let has_configured_run = table.run.is_some();
    // The default's way to ask for a version says nothing about another compiler.
    let version = table.version.or(default.version.filter(|version| {
        table.build.as_ref().is_none_or(|build| build.0.first() == version.0.first())
    }));
    // The default's debug build would lose the flags of a build that the config has changed.
    let mut debug_build = table
        .debug_build
        .or(default.debug_build.filter(|_| table.build.is_none()))
        .unwrap_or_default()
        .0;
    let mut build = table.build.or(default.build).unwrap_or_default().0;
    let flags =
        Vec::from_iter(table.build_flags.unwrap_or_default().0.iter().map(|flag| with_home(flag)));
    if build.is_empty() && !flags.is_empty() {
        return Err(format!("{title} has `build-flags`, but no `build` to add them to"));
    }
    add_flags(&mut build, &flags);
    add_flags(&mut debug_build, &flags);
    let run = match table.run.or(default.run) {
        Some(Words(run)) if !run.is_empty() => run,
        None if !build.is_empty() => vec!["{exe}".into()],
        _ => return Err(format!("{title} needs a `run` command")),
    };
    let extensions = table.extensions.or(default.extensions).unwrap_or_else(|| vec![name.into()]);
    let extensions =
        extensions.iter().map(|extension| extension.trim_start_matches('.').into()).collect();
    let version = version.unwrap_or_default().0;
    let depends_on = table.depends_on.unwrap_or_default().starting_from(folder);
    Ok(Language {
        name: name.into(),
        is_personal: table.is_personal,
        has_configured_build,
        has_configured_run,
        debug_build,
        extensions,
        build,
        run,
        version,
        depends_on,
        is_last_resort,
        may_be_a_stub: false,
        is_debug: false,
    })
}
