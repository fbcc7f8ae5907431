//! `-e auto`: the solution that lies nearest a case.

use std::path::{Path, PathBuf};

use super::entry_point::{self, is_preferred};
use super::named::{Unusable, UnusableCause};
use crate::config::Settings;
use crate::support::error::Result;
use crate::support::files;
use crate::support::paths::Shown;

/// Looks in `folder`, then in each folder above it, up to the project's root. A shell script is more
/// often a helper than a solution, so it counts only where there is nothing else.
pub fn nearest_source(folder: &Path, settings: &Settings) -> Result<PathBuf, Unusable> {
    for last_resort in [false, true] {
        for folder in folder.ancestors() {
            match &candidates(folder, last_resort, settings)[..] {
                [] => {}
                [only] => return Ok(only.clone()),
                tied => {
                    if let Some(start) = start_among(tied, folder, settings) {
                        return Ok(start);
                    }
                    let names: Vec<_> = tied.iter().map(|path| path.shown()).collect();
                    return Err(UnusableCause::Tie.because(format!(
                        "`auto` cannot choose between {}; name one with -e",
                        names.join(", ")
                    )));
                }
            }
        }
    }
    let folder = settings.project.relative(folder);
    Err(UnusableCause::NotFound.because(format!(
        "`auto` found no source file in or above {}; name one with -e",
        folder.shown()
    )))
}

fn candidates(folder: &Path, last_resort: bool, settings: &Settings) -> Vec<PathBuf> {
    let is_source = |entry: &std::fs::DirEntry| {
        let path = entry.path();
        let language = settings.catalog.language_of(&path);
        language.is_some_and(|language| language.is_last_resort == last_resort)
            && !entry.file_name().as_encoded_bytes().starts_with(b".")
            && path.is_file()
    };
    let entries = files::entries_of(&settings.project.absolute(folder)).filter(is_source);
    let mut sources: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    if sources.iter().any(|path| is_preferred(path)) {
        sources.retain(|path| is_preferred(path));
    }
    sources.sort();
    sources
}

/// The one that starts the program, where the others are its parts or its tests.
fn start_among(sources: &[PathBuf], folder: &Path, settings: &Settings) -> Option<PathBuf> {
    let names =
        Vec::from_iter(sources.iter().filter_map(|path| path.file_name()).map(PathBuf::from));
    let top = settings.project.absolute(folder);
    let choice = entry_point::find(&top, &names, &[], false, &settings.catalog).ok()?;
    Some(folder.join(choice.main.file_name()?)).filter(|_| choice.is_the_only_start)
}
