//! Compiling a source file, or finding that an earlier build of it is still good.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cache_entry::CacheEntry;
use super::compilation::Compilation;
use super::evidence::Evidence;
use super::system_flags::{self, Concession};
use super::{advice, go};
use crate::support::IS_WINDOWS;
use bstr::ByteSlice;

use super::precompiled::{HeaderUse, PrecompiledHeader};
use super::steps::{Step, StepOutput, StepRunner, find_tool};
use super::toolchain::{self, Toolchain};
use crate::config::{Limits, Verbosity};
use crate::os;
use crate::os::files::Stamp;
use crate::program::command::dependencies::{self, Dependencies};
use crate::program::command::placeholders::fill;
use crate::program::reads::store::{ReadStore, ReadsId};
use crate::program::sandbox::Sandbox;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::text::{Printable, encoding, path_text};
use crate::support::{files, paths};

pub struct Compiled {
    /// The folder that holds the program, or the compiler's message.
    pub outcome: Result<PathBuf, Vec<Printable>>,
    pub dependencies: Dependencies,
    /// Keeps the folder in being, in a read-only checkout.
    pub temporary_folder: Option<Arc<TempDir>>,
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
        let store = ReadStore::of(&self.settings.project);
        if let Some((folder, id)) = entry.kept::<ReadsId>()
            && let Some(reads) = store.recall(&id)
        {
            return Ok(Compiled {
                outcome: Ok(folder),
                dependencies: self.dependencies(reads),
                temporary_folder,
            });
        }
        (steps.announce)(&format!("building {}", self.name));
        let header = PrecompiledHeader::find(self.source, self.text, &compiler, header_use, steps);
        let folder = entry.new_folder()?;
        let output = self.compile(steps, &folder, header)?;
        let dependencies = self.dependencies(output.reads.clone());
        if let Some(mut log) = output.failure_log(self.folder()) {
            log.extend(advice::hint_for(&log));
            let _ = os::files::remove_tree(&folder);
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

        // The key was made from the text as it was read before the build began.
        let is_same_text = encoding::read(&self.source.path).is_ok_and(|now| now == self.text);
        match output.reads.why_incomplete() {
            None if is_same_text && temporary_folder.is_none() => {
                entry.keep(&folder, store.keep(&output.reads))?
            }
            Some(why) if self.settings.screen.verbosity == Verbosity::Verbose => {
                (steps.announce)(&format!("the build of {why}, so it is not kept"))
            }
            _ => {}
        }
        Ok(Compiled { outcome: Ok(folder), dependencies, temporary_folder })
    }

    /// Covers all that is known before the build: the source, the command and the compiler.
    fn cache_key(&self, compiler: &str, steps: &StepRunner) -> String {
        let sources = [&self.source.path].into_iter().chain(&self.source.others);
        let declared = self.declared().list_certain(steps.cancel).files;
        let parts = [
            digest(sources.map(|path| path.as_os_str().as_encoded_bytes())),
            digest([self.text, self.folder().as_os_str().as_encoded_bytes()]),
            digest(self.command()),
            digest(
                declared
                    .iter()
                    .chain([&self.source.program_name])
                    .map(|path| path.as_os_str().as_encoded_bytes()),
            ),
            compiler.to_owned(),
            format!("{:?}", self.source.hints.stack),
        ];
        // What was built with no sandbox may have included an answer.
        digest(parts.into_iter().chain(steps.sandbox.as_ref().map(Sandbox::digest)))
    }

    /// A digest of the compiler's path, its file and its version.
    fn compiler_identity(&self, steps: &mut StepRunner) -> Result<String> {
        let compiler = find_tool(self.command()[0].as_ref(), self.folder(), self.name)?;
        let size_and_time = compiler.metadata().map(|found| (found.len(), found.modified().ok()));
        let stamp = serde_json::to_vec(&size_and_time.ok()).unwrap_or_default();
        Ok(digest([compiler.as_os_str().as_encoded_bytes(), &stamp, &self.version(steps)?]))
    }

    /// What the compiler says of itself.
    fn version(&self, steps: &mut StepRunner) -> Result<Vec<u8>> {
        match &self.source.language.version[..] {
            [] => Ok(Vec::new()),
            command => Ok(steps.run_once(command, self.folder(), self.name)?.printed),
        }
    }

    /// GCC on Windows cannot take every path.
    fn as_given(&self, path: &Path) -> PathBuf {
        if Toolchain::of(&self.command()[0]) == Toolchain::Cc {
            os::files::for_old_tools(path)
        } else {
            path.into()
        }
    }

    fn with_path_as_given(&self, word: OsString) -> OsString {
        let text = word.to_string_lossy();
        let (flag, path) =
            text.split_at(if text.starts_with("-I") || text.starts_with("-L") { 2 } else { 0 });
        if Path::new(path).is_absolute() {
            format!("{flag}{}", self.as_given(path.as_ref()).shown()).into()
        } else {
            word
        }
    }

    /// The command with its placeholders filled in.
    fn words(&self, folder: &Path, notes: &Path, steps: &mut StepRunner) -> Result<Vec<OsString>> {
        let mut values = [self.source_placeholders(), self.build_placeholders(folder)].concat();
        if self.uses("{source_root}") {
            values.push(("{source_root}", self.java.source_root(&self.source.path, notes)?));
        }

        let mut words = Vec::new();
        for word in self.command() {
            words.push(fill(word, &values));
            if word == "{source}" && !toolchain::finds_other_sources(&self.command()[0]) {
                words.extend(self.source.others.iter().map(OsString::from));
            }
        }
        if IS_WINDOWS {
            let stack = self.source.hints.stack.unwrap_or_else(|| Limits::default().stack());
            let flags = system_flags::for_windows(
                &self.source.language,
                &self.version(steps)?,
                self.text,
                stack,
            );
            words = words
                .into_iter()
                .map(|word| self.with_path_as_given(word))
                .chain(flags.into_iter().map(OsString::from))
                .collect();
        }
        Ok(words)
    }

    fn compile(
        &self,
        steps: &mut StepRunner,
        folder: &Path,
        header: Option<PrecompiledHeader>,
    ) -> Result<StepOutput> {
        let notes = os::files::scratch_folder()?;
        let (notes, began) = (notes.path(), Stamp::after_a_pause()?);
        if self.uses("{exe}") {
            files::make_folder(paths::folder_of(&self.program_in(folder)))?;
        }
        if self.uses("{class_source}") {
            files::create(&folder.join(self.java.file_name()), &|out| out.write_all(self.text))?;
        }
        let toolchain = Toolchain::of(&self.command()[0]);
        let mut plain = self.words(folder, notes, steps)?;
        let mut env = toolchain::listening_variables(&self.as_given(notes));
        // The compiler's temporary files then lie in a known place, and are not taken for inputs.
        env.push((os::files::TEMP_VARIABLE.into(), self.as_given(notes).into()));
        let mut own_files = self.own_files(steps);
        own_files.extend(header.iter().map(|header| header.folder.clone()));
        if steps.sandbox.is_some() && self.source.language.is_usually_built("go") {
            let loan = go::lend(notes, steps, self.name)?;
            env.extend(loan.env);
            own_files.extend(loan.readable);
        }
        let mut concessions = Vec::new();
        let mut run = |argv| {
            let step = Step { argv, folder: self.folder(), env: env.clone(), engine: self.name };
            steps.run_on(step, own_files.clone(), &[folder, notes])
        };
        let mut helping_flags = toolchain.flags(notes);
        helping_flags
            .extend(header.iter().flat_map(|header| ["-I".into(), header.folder.clone().into()]));
        let mut output = run([&plain[..], &helping_flags].concat())?;
        // What caserun adds must never be why a build fails.
        if !output.is_success()
            && (header.is_some() || output.printed.contains_str(toolchain::LINKER_FLAG))
        {
            output = run(plain.clone())?;
        }
        while !output.is_success()
            && !self.source.language.has_configured_build()
            && let Some(concession) = system_flags::concede(&mut plain, &output.printed)
        {
            concessions.push(concession);
            output = run([&plain[..], &helping_flags].concat())?;
        }
        // The later edition refuses some of what the earlier one takes, so it comes second.
        if !output.is_success()
            && self.source.language.is_usually_built("rust")
            && toolchain == Toolchain::Rustc
            && output.printed.contains_str("2024")
        {
            let later =
                plain.iter().map(|word| if word == "2021" { "2024".into() } else { word.clone() });
            output = Some(run(later.chain(helping_flags).collect())?)
                .filter(StepOutput::is_success)
                .unwrap_or(output);
        }
        let query = toolchain
            .query(&self.source.path)
            .filter(|_| output.is_success() && output.reads.gap.is_some());
        let said = match query {
            Some(arguments) => {
                let answer = run([plain[..1].to_vec(), arguments].concat())?;
                toolchain.files_read(notes, if answer.is_success() { &answer.printed } else { b"" })
            }
            None => toolchain.files_read(notes, &output.printed),
        };
        for Concession { flag, lesser, .. } in concessions {
            let instead = if lesser.is_empty() {
                String::new()
            } else {
                format!(", so it got {}", lesser.join(" "))
            };
            (steps.announce)(&format!("this {} lacks {flag}{instead}", self.command()[0]));
        }
        output.printed = toolchain.messages(&output.printed);
        for path in self.source.path.ancestors() {
            let given = self.as_given(path);
            if given != path {
                output.printed = output.printed.replace(path_text(&given), path_text(path));
            }
        }
        let evidence = Evidence {
            observed: std::mem::take(&mut output.reads),
            said,
            header,
            own_folders: [folder, notes],
            began,
        };
        Ok(StepOutput { reads: self.reads(evidence, steps)?, ..output })
    }

    /// What a confined build may read: the copy that it is made from, and what the user names for it.
    fn own_files(&self, steps: &StepRunner) -> Vec<PathBuf> {
        if steps.sandbox.is_none() {
            return Vec::new();
        }
        // A word that holds one of the program's own paths could be spelled so as to name any folder.
        let is_the_users = |word: &&String| {
            !word.contains('{') && !self.source.others.iter().any(|path| path.shown() == **word)
        };
        let words = Vec::from_iter(self.command().iter().filter(is_the_users).cloned());
        let named = dependencies::named_by_build(&words, self.folder());
        let declared = self.declared().list_certain(steps.cancel).files;
        self.source.folder.iter().cloned().chain(named).chain(declared).collect()
    }

    /// Java compiles a renamed copy, but its messages must name the user's file.
    fn with_real_name(&self, log: Vec<Printable>, folder: &Path) -> Vec<Printable> {
        let copy = paths::path_between(self.folder(), &folder.join(self.java.file_name()))
            .shown()
            .to_string();
        let original = self.settings.project.relative(&self.source.path).shown();
        log.iter().map(|line| line.replace(&copy, &original).into()).collect()
    }
}
