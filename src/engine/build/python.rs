//! Keeping Python programs that lie side by side from importing each other.
//!
//! Python looks for a module beside the script first. So one student could run another's work, and a
//! student called `heapq.py` would take the place of that module for the whole class.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::engine::built::{BuiltEngine, Engine};
use crate::os;
use crate::support::error::Result;
use crate::support::{files, paths};

const HOOK: &str = include_str!("hide-neighbours.py");
/// The hook leaves a file here, named by its place in the list, for each module that was asked for.
const ASKED: &str = "asked";

/// Python files that cannot be imported.
pub struct HiddenModules {
    paths: Vec<PathBuf>,
    home: Arc<TempDir>,
}

impl HiddenModules {
    /// Hides the `named` files, and each of the `engines` that has another beside it. All paths are
    /// absolute. There are none if none of those is a Python file.
    pub fn among(engines: &BTreeSet<PathBuf>, named: &[PathBuf]) -> Result<Option<Self>> {
        let is_python = |path: &&PathBuf| paths::extension(path) == "py";
        let mut by_folder: BTreeMap<&Path, Vec<&PathBuf>> = BTreeMap::new();
        for path in engines.iter().filter(is_python) {
            by_folder.entry(paths::folder_of(path)).or_default().push(path);
        }
        let neighbours = by_folder.into_values().filter(|paths| paths.len() > 1).flatten();
        let paths = Vec::from_iter(neighbours.chain(named.iter().filter(is_python)).cloned());
        if paths.is_empty() {
            return Ok(None);
        }
        // Python knows a script's folder by its real path.
        let real = |path: &PathBuf| paths::real_place(path).into_os_string().into_encoded_bytes();
        let listing = Vec::from_iter(paths.iter().map(real)).join(&0);
        let home = os::files::scratch_folder()?;
        files::create(&home.path().join("hidden.txt"), &|out| out.write_all(&listing))?;
        files::create(&home.path().join("sitecustomize.py"), &|out| {
            out.write_all(HOOK.as_bytes())
        })?;
        files::make_folder(&home.path().join(ASKED))?;
        Ok(Some(Self { paths, home: Arc::new(home) }))
    }

    /// The same engine, with them hidden from it.
    pub fn hide_from(&self, engine: Arc<Engine>) -> Arc<Engine> {
        let is_python =
            engine.source.main_file().is_some_and(|path| paths::extension(&path) == "py");
        // A confined program runs from a copy, which has no neighbours.
        if !is_python || engine.sandbox.is_some() {
            return engine;
        }
        let mut engine = Arc::unwrap_or_clone(engine);
        if let BuiltEngine::Program(program) = &mut engine.built {
            program.search_first = Some(("PYTHONPATH", self.home.path().into()));
            program.own_paths.push(self.home.path().join("hidden.txt"));
            program.temporary_folders.push(self.home.clone());
        }
        Arc::new(engine)
    }

    /// Those that a program has tried to import so far, which a rerun must hide as well.
    pub fn asked_for(&self) -> BTreeSet<&PathBuf> {
        let marks = files::entries_of(&self.home.path().join(ASKED));
        marks
            .filter_map(|mark| self.paths.get(mark.file_name().to_str()?.parse::<usize>().ok()?))
            .collect()
    }
}
