//! Taking away the reports of an earlier run when this one could not be made, since a later step
//! of CI would publish them as this run's.
//!
//! The error may be in the command line or in the config, so neither is read as strictly as usual.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::command::Command;
use super::destination::SUMMARY_FILE;
use super::state::Session;
use crate::config::{ConfigSearch, paths_in_config};
use crate::report::console::Console;
use crate::report::format::Format;
use crate::support::error::Error;
use crate::support::paths::{Shown, real_path};
use crate::support::project::Project;
use crate::support::seams::Seams;

/// `words` are the command line, with the command's name in second place.
fn retire_all(words: &[OsString], project: &Project, seams: Seams, console: &Console) {
    if !words
        .get(1)
        .and_then(|word| Command::named(word.to_str()?, seams))
        .is_some_and(Command::writes_reports)
    {
        return;
    }
    // A flag's value may follow it after `=`.
    let words = words.iter().skip(2).map(|word| word.to_string_lossy().into_owned());
    let words = Vec::from_iter(words.flat_map(|word| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => vec![flag.to_owned(), value.to_owned()],
        _ => vec![word],
    }));
    let typed = |flag: &str| {
        words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| project.absolute(&pair[1]))
    };
    let config = typed("--config").or_else(|| config_near(&words, project, seams));
    let configured = config.map(|file| paths_in_config(&file, project)).unwrap_or_default();
    let named = |flag: &str| typed(flag).or(configured.get(flag.trim_start_matches('-')).cloned());
    let has_no_reports = words.iter().any(|word| word == "--no-reports");
    let kept = Vec::from_iter(
        [named("--baseline"), project.state_path(SUMMARY_FILE)]
            .into_iter()
            .flatten()
            .map(|path| real_path(&path)),
    );
    for format in Format::all(seams) {
        let typed = typed(&format.flag());
        let Some(path) = named(&format.flag()).filter(|_| typed.is_some() || !has_no_reports)
        else {
            continue;
        };
        let times_named = words.iter().filter(|word| project.absolute(word) == path).count();
        let is_an_input =
            times_named > usize::from(typed.is_some()) || kept.contains(&real_path(&path));
        if !is_an_input {
            retire(format, &path, project, console);
        }
    }
}

/// That `--failed` selects nothing only confirms the reports that there are.
pub fn are_outdated_by(error: &Error, words: &[OsString]) -> bool {
    match error {
        Error::Cancelled => false,
        Error::NoCases(_) => !words.iter().any(|word| word == "--failed"),
        _ => true,
    }
}

/// Moves the file at this absolute path to the state folder, if it is such a report.
pub fn retire(format: &Format, path: &Path, project: &Project, console: &Console) {
    if !(format.is_disposable)(path) {
        return;
    }
    // On a full disk there can be no copy, and a report can be made again.
    let copy = project.keep_copy("replaced", path).ok();
    if std::fs::remove_file(real_path(path)).is_ok() {
        let place = copy.map(|copy| format!("; a copy is in {}", copy.shown())).unwrap_or_default();
        console.note(&format!(
            "{} was from an earlier run, so it is removed{place}",
            project.relative(path).shown()
        ));
    }
}

fn config_near(words: &[String], project: &Project, seams: Seams) -> Option<PathBuf> {
    let mut search = ConfigSearch::new(project, seams);
    let mut paths = words.iter().map(PathBuf::from).filter(|path| project.absolute(path).exists());
    search.from(project.root()).file.or_else(|| search.of_cases(&[paths.next()?]).ok()?)
}

impl Session {
    pub fn retire_old_reports(&self) {
        retire_all(&self.words, &self.project, self.seams, &self.console);
    }
}
