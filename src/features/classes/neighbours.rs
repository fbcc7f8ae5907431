//! Keeping programs that lie side by side from using each other.
//!
//! Python looks for a module beside the script first. So one student could run another's work, and a
//! student called `heapq.py` would take the place of that module for the whole class.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tempfile::TempDir;

use super::options::gives_feedback;
use crate::config::Settings;
use crate::config::options::words::one_or_many;
use crate::features::scoring::has_points;
use crate::model::summary::Summary;
use crate::model::{Level, Notice, NoticeKind};
use crate::os;
use crate::program::{Built, Program, ProgramCache};
use crate::report::format::CSV;
use crate::run::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::text::shell_path;
use crate::support::{files, paths};

const HOOK: &str = include_str!("hide-neighbours.py");
/// The hook leaves a file here, named by its place in the list, for each module that was asked for.
const ASKED: &str = "asked";

#[derive(clap::Args, Deserialize)]
pub struct HideOptions {
    /// Keep a Python engine from importing this file; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Class")]
    #[serde(default, deserialize_with = "one_or_many")]
    hide: Vec<PathBuf>,
}

pub fn keep_apart(plan: &mut RunPlan, cache: &mut ProgramCache) -> Result<()> {
    let settings = cache.settings();
    let mut seen = HashSet::new();
    let used =
        plan.jobs.iter().map(|job| &job.judge.engine).filter(|_| !plan.rival_sources.is_empty());
    let used = used.filter(|engine| seen.insert(&engine.id));
    plan.preamble
        .notices
        .extend(used.flat_map(|engine| borrowings(engine, &plan.rival_sources, settings)));

    let given = settings.options::<HideOptions>();
    let named =
        given.with_folder(|options| Some(options.hide.clone()).filter(|files| !files.is_empty()));
    let named = Vec::from_iter(
        named
            .iter()
            .flat_map(|(files, folder)| files.iter().map(|file| paths::resolve(folder, file))),
    );
    let Some(hidden) = HiddenModules::among(&plan.rival_sources, &named)? else { return Ok(()) };
    let mut judges = HashMap::new();
    for job in &mut plan.jobs {
        // The old judge stays in the map, so that no new one gets its address.
        let (_, new) = judges.entry(Arc::as_ptr(&job.judge)).or_insert_with(|| {
            (
                job.judge.clone(),
                Arc::new(job.judge.with_engine(hidden.hide_from(job.judge.engine.clone()))),
            )
        });
        job.judge = new.clone();
    }
    plan.preamble.extras.set(hidden);
    Ok(())
}

fn borrowings(engine: &Program, rivals: &BTreeSet<PathBuf>, settings: &Settings) -> Vec<Notice> {
    let Some(source) = engine.source.main_file().filter(|source| rivals.contains(source)) else {
        return Vec::new();
    };
    // One version of a program may well include another. Only where marks are given is that a fault.
    let has_a_sheet = settings.reports.iter().any(|report| report.format == CSV.key);
    let level = if has_points(settings) || has_a_sheet || gives_feedback(settings) {
        Level::Fault
    } else {
        Level::Warning
    };
    let notice = |path| {
        let path = settings.project.relative(path);
        let cause =
            format!("{} is built from {}, which is another engine", engine.name, path.shown());
        NoticeKind::BORROWED_SOURCE.says(cause).at_level(level)
    };
    engine
        .dependencies
        .known
        .intersection(rivals)
        .filter(|path| **path != source)
        .map(notice)
        .collect()
}

pub fn hide_in_reruns(summary: &mut Summary, plan: &RunPlan, settings: &Settings, _: &Cancel) {
    let Some(hidden) = plan.preamble.extras.get::<HiddenModules>() else { return };
    let flag = |path| format!(" --hide {}", shell_path(&settings.project.relative(path)));
    let flags = String::from_iter(hidden.asked_for().into_iter().map(flag));
    summary.results.iter_mut().for_each(|result| result.extend_rerun(&flags));
}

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
    pub fn hide_from(&self, engine: Arc<Program>) -> Arc<Program> {
        let is_python =
            engine.source.main_file().is_some_and(|path| paths::extension(&path) == "py");
        // A confined program runs from a copy, which has no neighbours.
        if !is_python || engine.sandbox.is_some() {
            return engine;
        }
        let mut engine = Arc::unwrap_or_clone(engine);
        if let Built::Executable(program) = &mut engine.built {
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

impl NoticeKind {
    /// One engine is built from another's source.
    pub const BORROWED_SOURCE: Self = Self::fault("borrowed-source");
}
