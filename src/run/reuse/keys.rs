//! What a result comes from, boiled down to a key.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Serialize;

use crate::config::{Cwd, Rules};
use crate::engine::placeholders::{CASE_DIR, CASE_PATH};
use crate::engine::{Document, Engine, EngineId, EngineSource, Origin};
use crate::judge::CaseJudge;
use crate::model::Case;
use crate::os::files::Stamp;
use crate::run::file_digests::FileDigests;
use crate::run::pool::locked;
use crate::support::cancel::Cancel;
use crate::support::digest::{digest, sha256_of};
use crate::support::error::Result;
use crate::support::paths::folder_of;
use crate::support::project::{Project, STATE_FOLDER};
use crate::support::search::{files_under, search};

/// Variables that start with one of these differ from one shell or terminal to the next.
const PASSING_VARIABLES: [&str; 10] = [
    "OLDPWD", "SHLVL", "SSH_", "TMUX", "TERM_SESSION_ID", "ITERM_SESSION_ID", "WT_SESSION",
    "WINDOWID", "VSCODE_", "XDG_SESSION_ID",
];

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
    /// There is nothing for an engine that cannot be reused.
    engines: Mutex<HashMap<EngineId, Option<Arc<FileSet>>>>,
    folders: Mutex<HashMap<PathBuf, Arc<FileSet>>>,
    /// Whether each engine has a `depends-on` that can be relied on.
    declaring: Mutex<HashMap<EngineId, bool>>,
    /// Why each of those engines cannot, where the user can mend that.
    obstacles: Mutex<BTreeSet<String>>,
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
        let is_lasting = |name: &str| {
            name != "_" && !PASSING_VARIABLES.iter().any(|start| name.starts_with(start))
        };
        let variables = std::env::vars_os().filter(|(name, _)| is_lasting(&name.to_string_lossy()));
        let variables = BTreeMap::from_iter(variables).into_iter().flat_map(<[_; 2]>::from);
        // A copy of the binary on another machine, or another version, has another stamp.
        let binary = std::env::current_exe().ok().and_then(|path| Stamp::of(&path));
        Ok(Self {
            digests: FileDigests::load(project)?,
            setting: digest([digest(variables.map(|own| own.into_encoded_bytes())), json(&binary)]),
            engines: Mutex::default(),
            folders: Mutex::default(),
            declaring: Mutex::default(),
            obstacles: Mutex::default(),
            project: project.clone(),
            cancel: cancel.clone(),
        })
    }

    /// `kind` keeps the keys of different kinds of result apart.
    pub fn start(&self, kind: &str) -> KeyParts<'_> {
        let parts = vec![kind.into(), self.setting.clone()];
        KeyParts { maker: self, parts, sources: Vec::new(), is_known: true }
    }

    pub fn obstacles(&self) -> BTreeSet<String> {
        locked(&self.obstacles).clone()
    }

    /// The files under `own_paths` go by their places there, since a build's folder gets a new name each time.
    fn file_set(
        &self,
        paths: BTreeSet<PathBuf>,
        own_paths: &[PathBuf],
        words: &[String],
    ) -> Arc<FileSet> {
        let describe = |path: &PathBuf| {
            let name = own_paths.iter().find_map(|own| path.strip_prefix(own).ok()).unwrap_or(path);
            format!("{} {}", name.display(), self.digests.of(path).unwrap_or_default())
        };
        let described = BTreeSet::from_iter(paths.iter().map(describe));
        let digest = digest([digest(words), digest(described)]);
        Arc::new(FileSet { paths, digest })
    }

    fn files_of(&self, engine: &Engine) -> Option<Arc<FileSet>> {
        let mut words = vec![engine.name.clone()];
        let Some(program) = engine.program() else {
            return engine.can_run().then(|| self.file_set(BTreeSet::new(), &[], &words));
        };
        // A package's program is all in its own file or folder, even if it runs as a command.
        let is_whole = engine.is_a_folder()
            || engine.student.is_some()
            || engine.reference.hints.constants.is_some();
        if matches!(engine.source, EngineSource::Command { .. })
            && !is_whole
            && !self.declares_files(engine)
        {
            self.note_obstacle(engine, "is a command with no `depends-on`");
            return None;
        }
        let mut listed = engine.made_from(&self.cancel);
        // A submission's copy has all that it was made from, and a zip's entries have a new path each time.
        listed.files.retain(|_| engine.student.is_none());
        listed.files.extend(program.own_files(&self.cancel).ok()?);
        listed.files.extend(program.argv.first().map(PathBuf::from));
        words.extend(program.plain_words().iter().map(|word| word.display().to_string()));
        words.push(json(&program.search_first.as_ref().map(|(variable, _)| variable)));
        if let EngineSource::File(file) = &engine.source {
            listed.files.extend(file.arguments.iter().map(|word| self.project.absolute(word)));
        }
        listed.is_complete.then(|| self.file_set(listed.files, &program.own_paths, &words))
    }

    /// A pattern that matches nothing is a slip, and says nothing of what the engine reads.
    fn declares_files(&self, engine: &Engine) -> bool {
        let mut known = locked(&self.declaring);
        *known.entry(engine.id.clone()).or_insert_with(|| {
            let has_patterns = engine
                .source
                .setup()
                .is_some_and(|setup| setup.depends_on.searches().next().is_some());
            has_patterns && engine.dependencies.list_certain(&self.cancel).unmatched.is_empty()
        })
    }

    fn note_obstacle(&self, engine: &Engine, why: &str) {
        locked(&self.obstacles).insert(format!("{} {why}", engine.name));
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

    pub fn engine(self, engine: &Engine) -> Self {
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
        if invocation.prepare.is_some() && !self.maker.declares_files(&judge.engine) {
            self.maker.note_obstacle(&judge.engine, "has a `prepare` step and no `depends-on`");
            self.is_known = false;
        }
        let named = judge.files_named_by_arguments(case);
        let points = case.share.map(|share| share.points);
        self = judge.engines().fold(self, |key, engine| key.engine(engine));
        self = self
            .value(&(&rules, rules.limits.stack()))
            .value(&(case.id(), &case.arguments, case.expectation.exit, points, case.marking))
            .files(case.paths().map(PathBuf::from).chain(named))
            .working_files(invocation.working_files.as_deref());
        // A program that is led to a folder may read anything there.
        let is_led_to_its_case = invocation.cwd == Some(Cwd::Case)
            || judge
                .engines()
                .any(|own| [CASE_DIR, CASE_PATH].iter().any(|name| own.uses(name, invocation)));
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
