//! Where cases are looked for.

use std::path::PathBuf;

use super::own_cases::{OwnCases, source_of};
use crate::config::{EngineRef, Settings};
use crate::suite::package::formats::is_package;
use crate::support::error::{Error, Result, fail};

/// These are tried when nothing says where, after `cases` and a package.
pub const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "samples", "data"];

pub struct Places {
    pub paths: Vec<PathBuf>,
    /// Whether they are all that the project has, and not a part that the command line chose.
    pub are_all: bool,
}

impl Places {
    pub fn of(settings: &Settings) -> Result<Self> {
        let selection = &settings.selection;
        if !selection.named_paths.is_empty() {
            return Ok(Self { paths: selection.named_paths.clone(), are_all: false });
        }
        let paths = Self::of_the_project(settings);
        if paths.is_empty() {
            Self::named_for_sources(settings)
        } else {
            Ok(Self { paths, are_all: true })
        }
    }

    /// What the config names, or else the first usual folder that is there. These come before the cases
    /// that are named for a source.
    pub fn of_the_project(settings: &Settings) -> Vec<PathBuf> {
        let selection = &settings.selection;
        if !selection.configured_paths.is_empty() {
            return selection.configured_paths.clone();
        }
        let folder = &settings.catalog.folder;
        let package =
            Some(folder.clone()).filter(|folder| selection.reads_packages && is_package(folder));
        let mut usual = [folder.join("cases")]
            .into_iter()
            .chain(package)
            .chain(USUAL_FOLDERS.map(|name| folder.join(name)));
        Vec::from_iter(
            usual.find(|path| path.is_dir()).map(|found| settings.project.relative(found)),
        )
    }

    fn named_for_sources(settings: &Settings) -> Result<Self> {
        let rulebook = &settings.rulebook;
        let mut paths = Vec::new();
        if rulebook.flags.engine.is_empty() {
            for options in
                rulebook.suites.iter().map(|suite| &suite.options).chain([&rulebook.top_level])
            {
                paths.extend(shared_cases(&options.engine, settings)?);
            }
        } else {
            paths = shared_cases(&rulebook.flags.engine, settings)?;
        }
        if !paths.is_empty() {
            paths.sort();
            paths.dedup();
            return Ok(Self { paths, are_all: rulebook.flags.engine.is_empty() });
        }
        let source = rulebook.flags.engine.iter().find_map(|engine| source_of(engine, settings));
        Err(Error::NoCases(match source.map(|path| settings.project.relative(path)) {
            Some(source) => {
                let stem = source.with_extension("");
                let (stem, source) = (stem.display(), source.display());
                format!(
                    "there is no `cases` folder here, and {source} has no cases of its own, such as {stem}/1.in or {stem}1.in; \
                     `caserun add {source}` asks for one, and `caserun listen` gets them from your browser"
                )
            }
            None => "there is no `cases` folder here; name a folder or a source, or start one with `caserun init`".into(),
        }))
    }
}

/// Engines that run side by side are given the same cases, so they must be for one problem.
fn shared_cases(engines: &[EngineRef], settings: &Settings) -> Result<Vec<PathBuf>> {
    let with_cases = |engine| Some((engine, OwnCases::of(&source_of(engine, settings)?, settings)));
    let mut all = engines.iter().filter_map(with_cases).filter(|(_, cases)| !cases.is_empty());
    let Some((first, cases)): Option<(&EngineRef, _)> = all.next() else { return Ok(Vec::new()) };
    if let Some((other, _)) = all.find(|(_, others)| *others != cases) {
        fail!(
            "{} and {} each have cases of their own; run one at a time, or name the cases",
            first.text,
            other.text
        );
    }
    Ok(cases.paths())
}
