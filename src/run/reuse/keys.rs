//! What caserun itself puts into a result, boiled down to a key. What the programs then read is apart
//! from that.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Serialize;

use crate::config::{Cwd, Rules};
use crate::judge::CaseJudge;
use crate::model::Case;
use crate::os::FolderContents;
use crate::os::files::Stamp;
use crate::program::placeholders::{CASE_DIR, CASE_PATH};
use crate::program::{Document, Origin, Program, ProgramId, ProgramSource, Variables};
use crate::run::file_digests::FileDigests;
use crate::support::cancel::Cancel;
use crate::support::digest::{digest, sha256_of};
use crate::support::error::Result;
use crate::support::locked;
use crate::support::paths::{Shown, folder_of};
use crate::support::project::{Project, STATE_FOLDER};
use crate::support::search::{files_under, search};

pub struct Key {
    pub digest: String,
    /// If one of these changes during the run, the result may not belong to this key.
    pub sources: Vec<Arc<FileSet>>,
}

/// Some files, with a digest of their names and contents.
pub struct FileSet {
    pub paths: BTreeSet<PathBuf>,
    digest: String,
}

/// What all the keys of a run are made with.
pub struct KeyMaker {
    pub digests: FileDigests,
    /// A digest of this caserun on this machine, and of the environment that programs inherit.
    setting: String,
    /// There is nothing for an engine whose files cannot be listed.
    engines: Mutex<HashMap<ProgramId, Option<Arc<FileSet>>>>,
    folders: Mutex<HashMap<PathBuf, Arc<FileSet>>>,
    pub project: Project,
    cancel: Cancel,
}

/// A key that is being put together. It comes to nothing if one of its parts cannot be known.
pub struct KeyParts<'a> {
    maker: &'a KeyMaker,
    parts: Vec<String>,
    sources: Vec<Arc<FileSet>>,
    is_known: bool,
}

impl KeyMaker {
    pub fn new(project: &Project, cancel: &Cancel) -> Result<Self> {
        // A copy of the binary on another machine, or another version, has another stamp.
        let binary = std::env::current_exe().ok().and_then(|path| Stamp::of(&path));
        Ok(Self {
            digests: FileDigests::load(project)?,
            setting: digest([Variables::All.digest(), json(&binary), project.root().shown()]),
            engines: Mutex::default(),
            folders: Mutex::default(),
            project: project.clone(),
            cancel: cancel.clone(),
        })
    }

    /// `kind` keeps the keys of different kinds of result apart.
    pub fn start(&self, kind: &str) -> KeyParts<'_> {
        let parts = vec![kind.into(), self.setting.clone()];
        KeyParts { maker: self, parts, sources: Vec::new(), is_known: true }
    }

    /// The files under `own_paths` go by their places there, since a build's folder gets a new name each time.
    fn file_set(
        &self,
        paths: BTreeSet<PathBuf>,
        own_paths: &[PathBuf],
        words: &[String],
    ) -> Arc<FileSet> {
        let describe = |path: &PathBuf| {
            let name =
                own_paths.iter().find_map(|file| path.strip_prefix(file).ok()).unwrap_or(path);
            format!("{} {}", name.shown(), self.digests.of(path).unwrap_or_default())
        };
        let described = BTreeSet::from_iter(paths.iter().map(describe));
        let digest = digest([digest(words), digest(described)]);
        Arc::new(FileSet { paths, digest })
    }

    fn files_of(&self, engine: &Program) -> Option<Arc<FileSet>> {
        let mut words = vec![engine.name.clone()];
        let Some(program) = engine.executable() else {
            return engine.can_run().then(|| self.file_set(BTreeSet::new(), &[], &words));
        };
        let private = program.private_paths();
        let mut files = BTreeSet::new();
        for path in private.iter().chain(&program.working_files) {
            files.extend(files_under(path, &self.cancel).ok()?);
        }
        if engine.dependencies.is_declared(&self.cancel) {
            files.extend(engine.made_from(&self.cancel).files);
            files.extend(program.own_files(&self.cancel).ok()?);
            files.extend(program.argv.first().map(PathBuf::from));
            if let ProgramSource::File(file) = &engine.source {
                files.extend(file.arguments.iter().map(|word| self.project.absolute(word)));
            }
        }
        let from = program.workdir.paths_from();
        for word in &program.argv {
            let plain =
                |word: String, path: &PathBuf| word.replace(&*path.to_string_lossy(), "{own}");
            words.push(private.iter().fold(word.display().to_string(), plain));
            // A word that names a file may be passed on as that file's whole path.
            words.push(json(&from.map(|folder| folder.join(word).exists())));
        }
        words.push(json(&(from, program.search_first.as_ref().map(|(variable, _)| variable))));
        Some(self.file_set(files, &private, &words))
    }
}

impl KeyParts<'_> {
    pub fn value(mut self, value: &impl Serialize) -> Self {
        self.parts.push(json(value));
        self
    }

    /// Each starts from the project's root, and need not exist.
    pub fn files<P: AsRef<Path>>(self, paths: impl IntoIterator<Item = P>) -> Self {
        let paths = paths.into_iter().map(|path| self.maker.project.absolute(path));
        let set = self.maker.file_set(paths.collect(), &[], &[]);
        self.with_set(Some(set))
    }

    pub fn text(mut self, text: &Document) -> Self {
        if let Origin::File(path) = &text.origin {
            return self.files([path]);
        }
        let digest = sha256_of(&text.content).ok();
        self.is_known &= digest.is_some();
        self.value(&digest)
    }

    /// All the files that a program finds in the folder where it runs.
    pub fn working_files(mut self, folder: Option<&Path>) -> Self {
        let Some(folder) = folder else { return self };
        let files = files_under(folder, &self.maker.cancel);
        self.is_known &= files.is_ok();
        self.files(files.unwrap_or_default())
    }

    /// All that a case's folder holds, with links and modes. Any other path adds nothing.
    fn contents(mut self, path: &Path) -> Self {
        let (folder, cancel) = (self.maker.project.absolute(path), &self.maker.cancel);
        if !folder.is_dir() {
            return self.value(&false);
        }
        let digest =
            FolderContents::read(&folder, cancel).ok().and_then(|contents| contents.digest().ok());
        self.is_known &= digest.is_some();
        self.value(&digest).files(FolderContents::paths_under(&folder, cancel))
    }

    pub fn engine(self, engine: &Program) -> Self {
        let maker = self.maker;
        let mut known = locked(&maker.engines);
        let set = known.entry(engine.id.clone()).or_insert_with(|| maker.files_of(engine)).clone();
        self.with_set(set)
    }

    /// All that bears on this judge's verdict on this case, but for when the program is stopped.
    pub fn job(mut self, judge: &CaseJudge, case: &Case) -> Self {
        let mut rules = Rules { engines: Vec::new(), ..Rules::clone(&judge.rules) };
        rules.limits.stop_at = None;
        let invocation = &rules.invocation;

        self = judge.programs().fold(self, |key, engine| key.engine(engine));
        self = self
            .value(&(&rules, rules.limits.stack()))
            .value(&(case.id(), &case.arguments, case.expectation.exit, case.points, case.marking))
            .files(case.paths().map(PathBuf::from).chain(judge.files_named_by_arguments(case)))
            .working_files(invocation.working_files.as_deref());
        if invocation.works_on_a_folder() {
            self = case.folders().fold(self, Self::contents);
        }
        if !judge.programs().any(|program| program.dependencies.is_declared(&self.maker.cancel)) {
            return self;
        }
        // Nobody declares each case's own neighbours, and a program that is led to them may read any.
        let is_led_to_its_case = invocation.cwd == Some(Cwd::Case)
            || judge.programs().any(|program| {
                [CASE_DIR, CASE_PATH].iter().any(|name| program.uses(name, invocation))
            });
        if is_led_to_its_case {
            self = self.folder(folder_of(&case.input));
        }
        match &invocation.cwd {
            Some(Cwd::Folder(folder)) => self.folder(folder),
            _ => self,
        }
    }

    pub fn finish(self) -> Option<Key> {
        self.is_known.then(|| Key { digest: digest(self.parts), sources: self.sources })
    }

    fn folder(self, folder: &Path) -> Self {
        let maker = self.maker;
        let list = |folder: &PathBuf| {
            let is_entered =
                |inner: &Path| !inner.ends_with(".git") && !inner.ends_with(STATE_FOLDER);
            let entries = search(folder, &maker.cancel, is_entered).flatten();
            maker.file_set(entries.map(|entry| entry.path).collect(), &[], &[])
        };
        let folder = maker.project.absolute(folder);
        let set = locked(&maker.folders).entry(folder).or_insert_with_key(list).clone();
        self.with_set(Some(set))
    }

    fn with_set(mut self, set: Option<Arc<FileSet>>) -> Self {
        self.is_known &= set.is_some();
        self.parts.extend(set.iter().map(|set| set.digest.clone()));
        self.sources.extend(set);
        self
    }
}

/// JSON cannot hold a path that is not UTF-8, and then the time stands in, which no later run has.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| format!("{:?}", std::time::SystemTime::now()))
}
