//! Where cases are looked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::own_cases::{OwnCases, source_of};
use crate::cases::bundle::BundleFormat;
use crate::config::{ProgramRef, Settings};
use crate::model::{Location, Notice};
use crate::support::error::{Error, Result, fail};
use crate::support::files::entries_of;
use crate::support::paths::Shown;

/// These are tried when nothing says where, after `cases` and a bundle.
const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "samples", "data"];
/// Whether a new folder of this name would hide other cases.
pub fn is_reserved_name(name: &str) -> bool {
    name == "cases" || USUAL_FOLDERS.contains(&name)
}

#[derive(Default)]
pub struct Places {
    pub paths: Vec<PathBuf>,
    /// Whether they are all that the project has, and not a part that the command line chose.
    pub are_all: bool,
    /// On cases that the user may have expected, and that are not among them.
    pub notices: Vec<Notice>,
}

impl Places {
    pub fn of(settings: &Settings) -> Result<Self> {
        let selection = &settings.selection;
        if !selection.named_paths.is_empty() {
            return Ok(Self { paths: selection.named_paths.clone(), ..Self::default() });
        }
        if let Some(nearer) = Self::nearer_than_the_config(settings)? {
            return Ok(nearer);
        }
        let paths = Self::of_the_project(settings);
        if !paths.is_empty() {
            let notices = Vec::from_iter(note_on_passed_over(&paths, settings).map(Notice::note));
            return Ok(Self { paths, are_all: true, notices });
        }
        let places = match &settings.rulebook.flags.engine[..] {
            [] => Self::of_configured_sources(settings)?,
            engines => Self::of_sources(engines, settings)?,
        };
        if places.paths.is_empty() { Err(no_cases(settings)) } else { Ok(places) }
    }

    /// What the config names, or else the first usual folder that is there. These come before the cases
    /// that are named for a source.
    pub fn of_the_project(settings: &Settings) -> Vec<PathBuf> {
        let selection = &settings.selection;
        if !selection.configured_paths.is_empty() {
            return selection.configured_paths.clone();
        }
        Vec::from_iter(usual_folder_in(&settings.catalog.folder, settings))
    }

    /// A config that many problems share names no cases, and each problem's folder has its own.
    fn nearer_than_the_config(settings: &Settings) -> Result<Option<Self>> {
        let Settings { project, catalog, selection, rulebook, .. } = settings;
        if !catalog.is_from_elsewhere || !selection.configured_paths.is_empty() {
            return Ok(None);
        }
        let of_config = usual_folder_in(&catalog.folder, settings);
        if of_config.is_some_and(|folder| project.root().starts_with(project.absolute(folder))) {
            return Ok(None);
        }
        let places = match usual_folder_in(project.root(), settings) {
            Some(folder) => Self { paths: vec![folder], ..Self::default() },
            None => Self::of_sources(&rulebook.flags.engine, settings)?,
        };
        Ok(Some(places).filter(|places| !places.paths.is_empty()))
    }

    /// Engines that run side by side are given the same cases, so they must be for one problem.
    fn of_sources(engines: &[ProgramRef], settings: &Settings) -> Result<Self> {
        let sources = engines.iter().filter_map(|engine| source_of(engine, settings));
        let mut all = sources
            .map(|source| (OwnCases::of(&source, settings), settings.project.relative(source)))
            .filter(|(cases, _)| !cases.is_empty());
        let Some((cases, first)) = all.next() else { return Ok(Self::default()) };
        if let Some((_, other)) = all.find(|(others, _)| others.paths() != cases.paths()) {
            fail!(
                "{} and {} each have cases of their own; run one at a time, or name the cases",
                first.shown(),
                other.shown()
            );
        }
        let notices = cases.notes(&first).into_iter().map(Notice::note).collect();
        Ok(Self { paths: cases.paths(), notices, ..Self::default() })
    }

    /// A problem that was begun after the config was written must not go unnoticed.
    fn of_configured_sources(settings: &Settings) -> Result<Self> {
        let rulebook = &settings.rulebook;
        let mut paths = BTreeSet::new();
        for options in
            rulebook.suites.iter().map(|suite| &suite.options).chain([&rulebook.top_level])
        {
            paths.extend(Self::of_sources(&options.engine, settings)?.paths);
        }
        let has_other_cases = |source: &PathBuf| {
            !paths.is_empty()
                && settings.catalog.language_of(source).is_some()
                && OwnCases::of(source, settings).paths().iter().any(|path| !paths.contains(path))
        };
        let cause = "has cases of its own, but the config does not name it, so they are not run";
        let notices = entries_of(&settings.catalog.folder)
            .map(|entry| entry.path())
            .filter(has_other_cases)
            .map(|source| Location::Judging(settings.project.relative(source)).unused(cause))
            .collect();
        Ok(Self { paths: Vec::from_iter(paths), are_all: true, notices })
    }
}

/// `folder` is absolute, and the result starts from the project's root.
fn usual_folder_in(folder: &Path, settings: &Settings) -> Option<PathBuf> {
    let bundle = Some(folder.to_owned()).filter(|folder| {
        settings.selection.reads_bundles && BundleFormat::at(folder, settings.seams).is_some()
    });
    let mut usual = [folder.join("cases")]
        .into_iter()
        .chain(bundle)
        .chain(USUAL_FOLDERS.map(|name| folder.join(name)));
    usual.find(|path| path.is_dir()).map(|found| settings.project.relative(found))
}

/// Where the project's cases, which are at `paths`, have come before a source's own.
fn note_on_passed_over(paths: &[PathBuf], settings: &Settings) -> Option<String> {
    let project = &settings.project;
    let [engine] = &settings.rulebook.flags.engine[..] else { return None };
    let source = source_of(engine, settings)?;
    let is_searched = |file: &PathBuf| {
        paths.iter().any(|path| project.absolute(file).starts_with(project.absolute(path)))
    };
    let passed_over =
        OwnCases::of(&source, settings).paths().into_iter().find(|path| !is_searched(path))?;
    Some(format!(
        "{} is named for {}, but {} comes first; to run it, name it too",
        passed_over.shown(),
        project.relative(source).shown(),
        paths[0].shown()
    ))
}

fn no_cases(settings: &Settings) -> Error {
    let source =
        settings.rulebook.flags.engine.iter().find_map(|engine| source_of(engine, settings));
    Error::NoCases(match source.map(|path| settings.project.relative(path)) {
        Some(source) => {
            let stem = source.with_extension("");
            let (stem, source) = (stem.shown(), source.shown());
            format!(
                "there is no `cases` folder here, and {source} has no cases of its own, such as {stem}/1.in or {stem}1.in\n\
                 `caserun FOLDER {source}` runs any others, `caserun add {source}` asks for one, and `caserun listen` gets them from your browser"
            )
        }
        None => "there is no `cases` folder here; name a folder or a source, or start one with `caserun init`".into(),
    })
}
