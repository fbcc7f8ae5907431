//! Compiling a source file, or finding that an earlier build of it is still good.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::cache_entry::CacheEntry;
use super::fingerprint::Fingerprint;
use super::lookups::{Lookups, SearchPlaces};
use super::precompiled::{HeaderUse, PrecompiledHeader};
use super::steps::{Step, StepOutput, StepRunner, find_tool};
use super::toolchain::{self, BUILD_VARIABLES, FilesRead, Toolchain};
use crate::config::Settings;
use crate::engine::command::dependencies::{self, Dependencies, Surroundings};
use crate::engine::command::placeholders::fill;
use crate::engine::sandbox::Sandbox;
use crate::engine::source::java::JavaSource;
use crate::engine::source::named::SourceFile;
use crate::os;
use crate::os::files::Stamp;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::text::{Printable, encoding};
use crate::support::{files, paths};

/// The values of a language's placeholders.
pub type Placeholders = Vec<(&'static str, PathBuf)>;

pub struct Compiled {
    /// The folder that holds the program, or the compiler's message.
    pub outcome: Result<PathBuf, Vec<Printable>>,
    pub dependencies: Dependencies,
    /// Keeps the folder in being, in a read-only checkout.
    pub temporary_folder: Option<Arc<TempDir>>,
}

/// What the cache keeps with a build.
#[derive(Serialize, Deserialize)]
struct Note {
    reported: BTreeSet<PathBuf>,
    is_report_complete: bool,
    fingerprint: Fingerprint,
}

pub struct Compilation<'a> {
    pub name: &'a str,
    pub source: &'a SourceFile,
    /// The source's text.
    pub text: &'a [u8],
    pub java: &'a JavaSource,
    pub settings: &'a Settings,
}

impl Compilation<'_> {
    pub fn run(&self, steps: &mut StepRunner, header_use: HeaderUse) -> Result<Compiled> {
        let compiler = self.compiler_identity(steps)?;
        let entry = CacheEntry::open(
            &self.cache_key(&compiler, steps),
            &self.settings.project,
            steps.cancel,
        )?;
        let temporary_folder = entry.temporary.clone();
        if let Some((folder, note)) = entry.kept::<Note>() {
            let dependencies = self.dependencies(&note.reported, note.is_report_complete);
            if note.fingerprint.still_holds(&dependencies, &self.search_places(), steps.cancel) {
                return Ok(Compiled { outcome: Ok(folder), dependencies, temporary_folder });
            }
        }
        (steps.announce)(&format!("building {}", self.name));
        let header = PrecompiledHeader::find(self.source, self.text, &compiler, header_use, steps);
        let folder = entry.new_folder()?;
        let notes = os::files::scratch_folder()?;
        let began = Stamp::after_a_pause()?;
        let (output, read) = self.compile(steps, &folder, notes.path(), header)?;
        let reported = self.users_files(&read, [&folder, notes.path()]);
        if let Some(log) = output.failure_log(self.folder()) {
            let _ = os::files::remove_tree(&folder);
            let dependencies = self.dependencies(&reported, false);
            return Ok(Compiled {
                outcome: Err(self.with_real_name(log, &folder)),
                dependencies,
                temporary_folder,
            });
        }
        let warnings = self.with_real_name(output.log(self.folder()), &folder);
        if !warnings.is_empty() {
            (steps.announce)(
                &warnings
                    .iter()
                    .fold("the compiler said:".to_owned(), |text, line| text + "\n" + line),
            );
        }
        let dependencies = self.dependencies(&reported, read.is_complete);
        let places = self.search_places();
        let lookups = self.lookups(&dependencies, read.variables, steps)?;
        let fingerprint = Fingerprint::take(&dependencies, &places, lookups, &began, steps.cancel);
        // The key was made from the text as it was read before the build began.
        let is_same_text = encoding::read(&self.source.path).is_ok_and(|now| now == self.text);
        if let Some(fingerprint) = fingerprint.filter(|_| is_same_text) {
            let is_report_complete = read.is_complete;
            entry.keep(&folder, Note { reported, is_report_complete, fingerprint })?;
        }
        Ok(Compiled { outcome: Ok(folder), dependencies, temporary_folder })
    }

    /// The placeholders that stand for places in a build's folder.
    pub fn build_placeholders(&self, folder: &Path) -> Placeholders {
        vec![
            ("{dir}", folder.to_owned()),
            ("{exe}", folder.join("program")),
            ("{class_source}", folder.join(self.java.file_name())),
        ]
    }

    pub fn source_placeholders(&self) -> Placeholders {
        vec![
            ("{source}", self.source.path.clone()),
            ("{source_dir}", paths::folder_of(&self.source.path).to_owned()),
            ("{class}", self.java.main_class().into()),
        ]
    }

    fn command(&self) -> &[String] {
        &self.source.language.build
    }

    /// Where the compiler runs.
    fn folder(&self) -> &Path {
        &self.source.setup.folder
    }

    fn uses(&self, placeholder: &str) -> bool {
        self.command().iter().any(|word| word.contains(placeholder))
    }

    /// Covers all that is known before the build: the source, the command and the compiler.
    fn cache_key(&self, compiler: &str, steps: &StepRunner) -> String {
        let sources = [&self.source.path].into_iter().chain(&self.source.others);
        let variables = BUILD_VARIABLES.map(|name| std::env::var_os(name).unwrap_or_default());
        let parts = [
            digest(sources.map(|path| path.as_os_str().as_encoded_bytes())),
            digest([self.text, self.folder().as_os_str().as_encoded_bytes()]),
            digest(self.command()),
            digest(variables.map(OsString::into_encoded_bytes)),
            compiler.to_owned(),
        ];
        // What was built with no sandbox may have included an answer.
        digest(parts.into_iter().chain(steps.sandbox.as_ref().map(Sandbox::digest)))
    }

    /// A digest of the compiler's path, its file and its version.
    fn compiler_identity(&self, steps: &mut StepRunner) -> Result<String> {
        let compiler = find_tool(self.command()[0].as_ref(), self.folder(), self.name)?;
        let size_and_time = compiler.metadata().map(|found| (found.len(), found.modified().ok()));
        let stamp = serde_json::to_vec(&size_and_time.ok()).unwrap_or_default();
        let version = match &self.source.language.version[..] {
            [] => Vec::new(),
            command => steps.run_once(command, self.folder(), self.name)?.printed,
        };
        Ok(digest([compiler.as_os_str().as_encoded_bytes(), &stamp, &version]))
    }

    fn compile(
        &self,
        steps: &mut StepRunner,
        folder: &Path,
        notes: &Path,
        header: Option<PrecompiledHeader>,
    ) -> Result<(StepOutput, FilesRead)> {
        let mut values = [self.source_placeholders(), self.build_placeholders(folder)].concat();
        if self.uses("{class_source}") {
            files::create(&folder.join(self.java.file_name()), &|out| out.write_all(self.text))?;
        }
        if self.uses("{source_root}") {
            values.push(("{source_root}", self.java.source_root(&self.source.path, notes)?));
        }
        let toolchain = Toolchain::of(&self.command()[0]);
        let mut plain = Vec::new();
        for word in self.command() {
            plain.push(fill(word, &values));
            if word == "{source}" && !toolchain::finds_other_sources(&self.command()[0]) {
                plain.extend(self.source.others.iter().map(OsString::from));
            }
        }
        let mut env = toolchain::listening_variables(notes);
        // The compiler's temporary files then lie in a known place, and are not taken for inputs.
        env.push(("TMPDIR".into(), notes.into()));
        let mut own_files = self.own_files(steps);
        own_files.extend(header.iter().map(|header| header.folder.clone()));
        let mut run = |argv| {
            let step = Step { argv, folder: self.folder(), env: env.clone(), engine: self.name };
            steps.run_on(step, own_files.clone(), &[folder, notes])
        };
        let mut helping_flags = toolchain.flags(notes);
        helping_flags
            .extend(header.iter().flat_map(|header| ["-I".into(), header.folder.clone().into()]));
        let mut output = run([&plain[..], &helping_flags].concat())?;
        // Our own flags must never be why a build fails, so it is the plain build that decides.
        if !output.is_success() && !helping_flags.is_empty() {
            output = run(plain.clone())?;
        }
        let mut read = match toolchain.query(&self.source.path).filter(|_| output.is_success()) {
            Some(arguments) => {
                let answer = run([plain[..1].to_vec(), arguments].concat())?;
                toolchain.files_read(notes, if answer.is_success() { &answer.printed } else { b"" })
            }
            None => toolchain.files_read(notes, &output.printed),
        };
        if let Some(PrecompiledHeader { folder, made_from }) = header {
            read.files.retain(|path| !path.starts_with(&folder));
            read.files.extend(made_from);
        }
        output.printed = toolchain.messages(&output.printed);
        Ok((output, read))
    }

    /// What a confined build may read: the copy that it is made from, and what the user names for it.
    fn own_files(&self, steps: &StepRunner) -> Vec<PathBuf> {
        if steps.sandbox.is_none() {
            return Vec::new();
        }
        // A word that holds one of the program's own paths could be spelled so as to name any folder.
        let is_the_users = |word: &&String| {
            !word.contains('{')
                && !self.source.others.iter().any(|own| own.display().to_string() == **word)
        };
        let words = Vec::from_iter(self.command().iter().filter(is_the_users).cloned());
        let named = dependencies::named_by_build(&words, self.folder());
        let declared = Dependencies { declared: self.source.declared(), ..Dependencies::default() };
        let declared = declared.list_certain(steps.cancel).files;
        self.source.folder.iter().cloned().chain(named).chain(declared).collect()
    }

    /// The reported files as absolute paths, without those that the build made for itself.
    fn users_files(&self, read: &FilesRead, own_folders: [&Path; 2]) -> BTreeSet<PathBuf> {
        let is_own = |path: &Path| own_folders.iter().any(|folder| path.starts_with(folder));
        let resolve = |reported: &PathBuf| {
            let path = paths::resolve(self.folder(), reported);
            // Java may have reached the user's folder through a link in one of the build's.
            if is_own(&path) { path.canonicalize().ok() } else { Some(path) }
        };
        let real_folders = own_folders.map(|folder| folder.canonicalize().unwrap_or_default());
        let is_users = |path: &PathBuf| !real_folders.iter().any(|folder| path.starts_with(folder));
        read.files.iter().filter_map(resolve).filter(is_users).collect()
    }

    /// The files and the folders that the build command names.
    fn named(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let filled =
            |word: &String| fill(word, &self.source_placeholders()).to_string_lossy().into_owned();
        let words: Vec<String> = self.command().iter().map(filled).collect();
        let named = dependencies::named_by_build(&words, self.folder());
        named.into_iter().partition(|path| path.is_file())
    }

    fn dependencies(&self, reported: &BTreeSet<PathBuf>, is_complete: bool) -> Dependencies {
        let (named_files, named_folders) = self.named();
        let mut known = reported.clone();
        known.insert(self.source.path.clone());
        known.extend(self.source.others.iter().cloned());
        known.extend(named_files);
        known.extend(named_folders.iter().flat_map(|folder| dependencies::libraries_in(folder)));
        let surroundings = (!is_complete).then(|| {
            Surroundings::of(self.search_places().folders, self.folder(), &self.settings.catalog)
        });
        Dependencies { known, declared: self.source.declared(), surroundings }
    }

    fn lookups(
        &self,
        dependencies: &Dependencies,
        variables: Vec<String>,
        steps: &mut StepRunner,
    ) -> Result<Lookups> {
        let compiler = &self.command()[0];
        let toolchain = Toolchain::of(compiler);
        let mut lookups = Lookups { variables, ..Lookups::default() };
        if let Some(query) = toolchain.search_path_query(compiler) {
            let answer = steps.run_once(&query, self.folder(), self.name)?;
            lookups.system_folders = toolchain::search_path(&answer.printed);
            lookups.add_tested_headers(&dependencies.known);
        }
        // A new class in the source's own package hides one that a wildcard imports.
        lookups.extension = (toolchain == Toolchain::Javac).then(|| "java".into());
        Ok(lookups)
    }

    fn search_places(&self) -> SearchPlaces<'_> {
        let (_, mut folders) = self.named();
        folders.push(paths::folder_of(&self.source.path).to_owned());
        let variables =
            BUILD_VARIABLES.into_iter().filter(|name| name.ends_with("PATH") && *name != "GOPATH");
        for paths in variables.filter_map(std::env::var_os) {
            folders.extend(
                std::env::split_paths(&paths).map(|path| paths::resolve(self.folder(), path)),
            );
        }
        SearchPlaces { source: &self.source.path, folders }
    }

    /// Java compiles a renamed copy, but its messages must name the user's file.
    fn with_real_name(&self, log: Vec<Printable>, folder: &Path) -> Vec<Printable> {
        let copy = paths::path_between(self.folder(), &folder.join(self.java.file_name()))
            .display()
            .to_string();
        let original = self.settings.project.relative(&self.source.path).display().to_string();
        log.iter().map(|line| line.replace(&copy, &original).into()).collect()
    }
}
