//! Whether a case is still what its recipe would make. Nothing is built or run to find that out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::record::{CaseEntry, Part, Record};
use crate::config::{InputForm, ProgramRef};
use crate::features::packages::{Answerer, CaseSource, FileSource, GeneratorOutput, Recipe, Step};
use crate::os::files::Stamp;
use crate::program::{Program, ReadStore, ReadsId, Resolver, Standing};
use crate::run::FileDigests;
use crate::support::digest::{digest, sha256_of};
use crate::support::error::Result;
use crate::support::paths::{self, Shown, path_from};
use crate::support::project::Project;
use crate::support::text::Content;

pub struct Freshness<'a> {
    pub recipe: &'a Recipe,
    pub record: Record,
    pub digests: &'a FileDigests,
    pub reads: ReadStore,
    resolver: Resolver<'a>,
    /// A digest of each of the recipe's programs as it is today, by its spelling.
    versions: HashMap<&'a str, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct CaseState {
    pub source: Standing,
    pub answer: Standing,
}

/// The files that one program has just given a case, and what it read.
pub type MadeFiles = (Vec<PathBuf>, Option<ReadsId>);

impl CaseState {
    pub fn whole(self) -> Standing {
        self.source.max(self.answer)
    }
}

impl<'a> Freshness<'a> {
    pub fn new(
        recipe: &'a Recipe,
        record: Record,
        digests: &'a FileDigests,
        resolver: Resolver<'a>,
    ) -> Result<Self> {
        let reads = ReadStore::of(&Project::at(&recipe.root));
        let mut freshness =
            Self { recipe, record, digests, reads, resolver, versions: HashMap::new() };
        freshness.look_at_programs()?;
        Ok(freshness)
    }

    /// This must be done again once a file is written that a program may be made from.
    pub fn look_at_programs(&mut self) -> Result<()> {
        let recipe = self.recipe;
        self.versions.clear();
        for program in recipe.steps.iter().flat_map(|step| recipe.programs_of(step)) {
            if !self.versions.contains_key(&*program.text) {
                self.versions.insert(&program.text, self.version_of(program)?);
            }
        }
        Ok(())
    }

    pub fn project(&self) -> &'a Project {
        &self.resolver.settings.project
    }

    /// The absolute path of a step's input.
    pub fn input_of(&self, step: &Step) -> PathBuf {
        self.project().absolute(step.input())
    }

    pub fn state(&self, step: &Step) -> CaseState {
        let Some(CaseEntry { source, answer }) = self.record.cases.get(&self.input_of(step)) else {
            return CaseState { source: Standing::InDoubt, answer: Standing::InDoubt };
        };
        let standing = |part: &Part, key: String, has_a_program: bool| match &part.reads {
            _ if part.key != key => Standing::Changed,
            _ if !has_a_program => Standing::Same,
            Some(reads) => self.reads.standing(reads),
            None => Standing::InDoubt,
        };
        let is_solved = !answer.files.is_empty() && self.recipe.solution_of(step).is_some();
        CaseState {
            source: standing(
                source,
                self.source_key(step, &source.files),
                step.command().is_some(),
            ),
            answer: match step.answerer {
                Answerer::NotNeeded => Standing::Same,
                _ => standing(answer, self.answer_key(step, &answer.files), is_solved),
            },
        }
    }

    /// A file that belongs to no case, which `generate` would write or remove.
    pub fn stale_fixed_file(&self) -> Option<&PathBuf> {
        let Self { recipe, record, .. } = self;
        let is_outdated = |(path, source): &&(PathBuf, FileSource)| {
            let FileSource::Text(text) = source else { return false };
            let wanted = InputForm::Normalised.of(&text.clone().into_bytes().into());
            let actual = Content::open(path).and_then(|content| InputForm::Normalised.of(&content));
            wanted.and_then(|content| sha256_of(&content)).ok()
                != actual.and_then(|content| sha256_of(&content)).ok()
        };
        let of_cases = record.cases.values().flat_map(CaseEntry::files);
        let named: HashSet<_> =
            of_cases.chain(recipe.fixed_files.iter().map(|file| &file.0)).collect();
        let is_left_over = |path: &&PathBuf| {
            paths::extension(path) == "yaml" && !named.contains(path) && path.exists()
        };
        let outdated = recipe.fixed_files.iter().find(is_outdated).map(|(path, _)| path);
        outdated.or_else(|| record.written.keys().filter(is_left_over).min())
    }

    /// For a case whose files have just been made.
    pub fn entry(&self, step: &Step, source: MadeFiles, answer: MadeFiles) -> CaseEntry {
        CaseEntry {
            source: Part {
                key: self.source_key(step, &source.0),
                files: source.0,
                reads: source.1,
            },
            answer: Part {
                key: self.answer_key(step, &answer.0),
                files: answer.0,
                reads: answer.1,
            },
        }
    }

    /// Notes what a program has just been built from. The build started after `began`.
    pub fn learn(&mut self, program: &'a ProgramRef, built: &Program, began: &Stamp) -> Result<()> {
        let files = Vec::from_iter(built.made_from(self.resolver.cancel).files);
        let name = self.name_of(program);
        self.record.note_program(&name, &files)?;
        // A program's own build step may write files, which are no sign of an edit.
        let is_settled =
            |path: &PathBuf| Stamp::of(path).is_none_or(|stamp| stamp.is_older_than(began));
        let was_edited = !built.source.has_own_build_step() && !files.iter().all(is_settled);
        self.record.programs.insert(name, files);
        // What an edited program makes must be stale next time, so it gets a version that none has.
        let version = if was_edited { String::new() } else { self.version_of(program)? };
        self.versions.insert(&program.text, version);
        Ok(())
    }

    /// What tells this file from any other, or nothing if there is none.
    pub fn state_of(&self, path: &Path) -> Option<String> {
        match path.read_link() {
            Ok(target) => Some(link_state(&target)),
            Err(_) => self.digests.of(path).or_else(|| path.exists().then(|| "unreadable".into())),
        }
    }

    fn name_of(&self, program: &ProgramRef) -> String {
        if program.is_path { self.shown_from_root(&program.path()) } else { program.text.clone() }
    }

    fn shown_from_root(&self, path: &Path) -> String {
        path_from(&self.recipe.root, path).shown()
    }

    fn version_of(&self, program: &ProgramRef) -> Result<String> {
        // Where the headers are changes when the package is moved, and what they hold is covered.
        let mut plain = program.clone();
        plain.hints.header_folders.clear();
        let source = self.resolver.resolve(&plain, Path::new(""))?.source;
        let name = self.name_of(program);
        // A program's own path is spelled from the current folder, which may differ from run to run.
        let is_own_path = |word: &&String| program.is_path && word.ends_with(&program.text);
        let words = Vec::from_iter(source.words().into_iter().filter(|word| !is_own_path(word)));
        let constants = program.hints.constants.iter().flat_map(|all| all.iter());
        let includes =
            program.hints.includes.iter().map(|include| self.shown_from_root(&include.path));
        let mut files = source.declared_files(self.resolver.cancel);
        files.extend(self.record.programs.get(&name).into_iter().flatten().cloned());
        Ok(digest([
            self.with_named_files(&words),
            digest(constants.flat_map(|(name, value)| [name, value])),
            digest(includes.chain(source.main_file().map(|path| self.shown_from_root(&path)))),
            digest(files.iter().map(|path| self.digests.of(path).unwrap_or_default())),
            name,
        ]))
    }

    /// A digest of some arguments, and of each file that one of them names by its whole path.
    fn with_named_files(&self, words: &[impl AsRef<str>]) -> String {
        let words = words.iter().map(AsRef::as_ref);
        let named = words.clone().filter_map(|word| word.rsplit('=').next()).map(Path::new);
        let contents =
            named.filter(|path| path.is_absolute()).filter_map(|path| self.digests.of(path));
        digest([digest(words), digest(contents)])
    }

    fn source_key(&self, step: &Step, files: &[PathBuf]) -> String {
        let mut parts = self.states_of(files);
        match &step.source {
            CaseSource::Manual => parts.extend(self.digests.of(&self.input_of(step))),
            CaseSource::Included(original) => {
                let originals =
                    self.record.cases.get(original).into_iter().flat_map(CaseEntry::files);
                parts.extend(self.states_of(originals));
            }
            CaseSource::Made { command, files } => {
                if let Some(command) = command {
                    parts.extend(self.versions.get(&*command.program.text).cloned());
                    parts.extend([
                        self.with_named_files(&command.words()),
                        command.attempts.to_string(),
                    ]);
                    if let GeneratorOutput::File(names) = &command.output {
                        parts.push(digest(names));
                    }
                }
                for (path, source) in files {
                    parts.push(self.shown_from_root(path));
                    parts.push(match source {
                        FileSource::Text(text) => digest([text]),
                        FileSource::CopyOf(original) => {
                            self.digests.of(original).unwrap_or_default()
                        }
                        FileSource::LinkTo(target) => self.shown_from_root(target),
                    });
                }
            }
        }
        digest(parts)
    }

    fn answer_key(&self, step: &Step, files: &[PathBuf]) -> String {
        let mut parts = self.states_of(files);
        let answerer = match &step.answerer {
            Answerer::Empty => "empty",
            Answerer::NotNeeded => "not needed",
            // Where the source gave the answer, no solution had a part in it.
            _ if files.is_empty() => "given",
            _ => self.recipe.solution_of(step).map_or("", |named| &self.versions[&*named.text]),
        };
        let case = &step.case.case;
        let expected = case.expectation.files().map(|file| file.path().file_name());
        parts.push(digest(expected.flatten().map(|name| name.as_encoded_bytes())));
        parts.extend([
            answerer.to_owned(),
            step.solution_settings.clone(),
            digest(&case.arguments),
        ]);
        digest(parts)
    }

    fn states_of<'p>(&self, files: impl IntoIterator<Item = &'p PathBuf>) -> Vec<String> {
        files.into_iter().map(|path| self.state_of(path).unwrap_or_default()).collect()
    }
}

pub fn link_state(target: &Path) -> String {
    format!("link to {}", target.shown())
}
