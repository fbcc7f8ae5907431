//! What `generate` has written for one recipe, and from what.
//!
//! It is a file of JSON lines, which lies with the recipe so that it is found from any folder. A
//! line is added before each write, so a run that is killed leaves no file unaccounted for. A line
//! that cannot be read is passed over, which at worst means that a case is made again.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::features::packages::Recipe;
use crate::os;
use crate::program::ReadsId;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::{self, Shown, path_from};
use crate::support::project::Project;
use crate::support::{files, locked};

/// Its paths are absolute. In the file they start from the recipe's root.
pub struct Record {
    root: PathBuf,
    /// The files that each program was made from, by its name.
    pub programs: BTreeMap<String, Vec<PathBuf>>,
    /// By each case's input.
    pub cases: HashMap<PathBuf, CaseEntry>,
    /// Every state in which `generate` may have left each file.
    pub written: HashMap<PathBuf, Vec<String>>,
    /// Those of them that it is known to have written itself, and not to have found right already.
    made: HashSet<(PathBuf, String)>,
    /// The copies that have been kept of the other files.
    pub copies: Mutex<Vec<PathBuf>>,
    /// Absent unless it has been opened for writing.
    journal: Option<Journal>,
}

struct Journal {
    path: PathBuf,
    /// Absent once the record has been written afresh. Windows may refuse to replace a file that is open.
    file: Mutex<Option<File>>,
    length_at_first: u64,
    _lock: File,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CaseEntry {
    pub source: Part,
    pub answer: Part,
}

/// The files that one program, or the recipe itself, gave a case.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    /// A digest of all that they were made from, and of the files themselves.
    pub key: String,
    pub files: Vec<PathBuf>,
    /// What its program read, in the store at the recipe's root. Release 3 did not know that.
    pub reads: Option<ReadsId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Program(String, Vec<PathBuf>),
    Case(PathBuf, CaseEntry),
    /// It wrote the file in this state, or found it so. Release 3 did not tell the two apart.
    Wrote(PathBuf, String),
    /// It wrote the file in this state.
    Made(PathBuf, String),
}

impl Record {
    pub fn read(recipe: &Recipe) -> Self {
        let mut record = Self {
            root: recipe.root.clone(),
            programs: BTreeMap::new(),
            cases: HashMap::new(),
            written: HashMap::new(),
            made: HashSet::new(),
            copies: Mutex::default(),
            journal: None,
        };
        let path = Project::at(&recipe.root).state_path(&file_name(recipe));
        let text = path.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let lines = text.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Line>);
        for line in lines {
            match line.with_paths(|path| paths::resolve(&recipe.root, path)) {
                Line::Program(name, files) => drop(record.programs.insert(name, files)),
                Line::Case(input, entry) => drop(record.cases.insert(input, entry)),
                Line::Wrote(path, state) => record.written.entry(path).or_default().push(state),
                Line::Made(path, state) => {
                    record.written.entry(path.clone()).or_default().push(state.clone());
                    record.made.insert((path, state));
                }
            }
        }
        record
    }

    /// Waits for any other `generate` of this recipe, and keeps the next one waiting.
    pub fn open(recipe: &Recipe, cancel: &Cancel) -> Result<Self> {
        let path = Project::at(&recipe.root).writable_state_path(&file_name(recipe))?;
        let _lock = files::lock(&path.with_extension("lock"), cancel)?;
        let cannot_write = || format!("cannot write {}", path.shown());
        let file = File::options().create(true).append(true).open(&path).context(cannot_write)?;
        let length_at_first = file.metadata().context(cannot_write)?.len();
        let journal = Some(Journal { path, file: Some(file).into(), length_at_first, _lock });
        Ok(Self { journal, ..Self::read(recipe) })
    }

    /// Takes in the writes that workers have noted since it was opened.
    pub fn catch_up(&mut self, recipe: &Recipe) {
        let Self { written, made, .. } = Self::read(recipe);
        (self.written, self.made) = (written, made);
    }

    pub fn has_written(&self, path: &Path, state: &str) -> bool {
        self.written.get(path).is_some_and(|states| states.iter().any(|known| known == state))
    }

    /// For a file that is about to be replaced or removed. One that was only found to be right may be
    /// somebody's own work.
    pub fn keep_unless_made(&self, path: &Path, state: String, project: &Project) -> Result<()> {
        if !path.is_symlink() && !self.made.contains(&(path.into(), state)) {
            let copy = project.keep_copy("replaced", path)?;
            locked(&self.copies).push(copy);
        }
        Ok(())
    }

    /// These four add to the file only, since workers call them.
    pub fn note_program(&self, name: &str, files: &[PathBuf]) -> Result<()> {
        self.add(Line::Program(name.into(), files.into()))
    }

    pub fn note_case(&self, input: &Path, entry: &CaseEntry) -> Result<()> {
        self.add(Line::Case(input.into(), entry.clone()))
    }

    pub fn note_write(&self, path: &Path, state: &str) -> Result<()> {
        self.add(Line::Made(path.into(), state.into()))
    }

    pub fn note_right(&self, path: &Path, state: &str) -> Result<()> {
        self.add(Line::Wrote(path.into(), state.into()))
    }

    fn add(&self, line: Line) -> Result<()> {
        let Some(Journal { path, file, .. }) = &self.journal else { return Ok(()) };
        let text = self.text_of(line);
        locked(file)
            .iter_mut()
            .try_for_each(|file| file.write_all(&text))
            .context(|| format!("cannot write {}", path.shown()))
    }

    /// The line end comes first, so that a line which was cut short does not spoil the next.
    fn text_of(&self, line: Line) -> Vec<u8> {
        let line = line.with_paths(|path| path_from(&self.root, path));
        [b"\n".to_vec(), serde_json::to_vec(&line).unwrap_or_default()].concat()
    }

    /// Writes it afresh, without what no longer holds. `state_of` gives a file's state today.
    pub fn tidy(&self, recipe: &Recipe, state_of: impl Fn(&Path) -> Option<String>) -> Result<()> {
        let Some(Journal { path, file, length_at_first, .. }) = &self.journal else {
            return Ok(());
        };
        drop(locked(file).take());
        if path.metadata().is_ok_and(|now| now.len() == *length_at_first) {
            return Ok(());
        }
        let Self { programs, cases, written, made, .. } = Self::read(recipe);
        let line = |file: (PathBuf, String)| {
            if made.contains(&file) {
                Line::Made(file.0, file.1)
            } else {
                Line::Wrote(file.0, file.1)
            }
        };
        let programs = programs.into_iter().map(|(name, files)| Line::Program(name, files));
        let cases = cases.into_iter().filter(|(input, _)| input.exists());
        let written = written.into_iter().flat_map(|(path, states)| {
            // A file that was edited keeps all its states, since the edit may be undone.
            let kept = match state_of(&path) {
                None => BTreeSet::new(),
                Some(state) if states.contains(&state) => BTreeSet::from([state]),
                Some(_) => BTreeSet::from_iter(states),
            };
            kept.into_iter().map(move |state| line((path.clone(), state)))
        });
        let lines =
            programs.chain(cases.map(|(input, entry)| Line::Case(input, entry))).chain(written);
        let text = Vec::from_iter(lines.flat_map(|line| self.text_of(line)));
        os::files::replace(path, &|out| out.write_all(&text))
    }
}

impl CaseEntry {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.files.iter().chain(&self.answer.files)
    }
}

impl Line {
    fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let all = match &mut self {
            Self::Program(_, files) => Vec::from_iter(files),
            Self::Case(input, CaseEntry { source, answer }) => {
                source.files.iter_mut().chain(&mut answer.files).chain([input]).collect()
            }
            Self::Wrote(path, _) | Self::Made(path, _) => vec![path],
        };
        all.into_iter().for_each(|path| *path = change(path));
        self
    }
}

/// One folder may hold several configs.
fn file_name(recipe: &Recipe) -> String {
    format!("generated/{}.jsonl", recipe.file.file_name().unwrap_or_default().display())
}
