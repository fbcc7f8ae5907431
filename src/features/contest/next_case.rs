//! `caserun add`: choosing the names of a source's next case, and writing it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::cases::{OwnCases, Places, SelectedCases, is_reserved_name, new_case};
use crate::config::Settings;
use crate::model::{Case, Stream};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::files::{self, Creation};
use crate::support::paths::{Shown, folder_of};

/// How many numbers are tried in one name. The `2` of `b2_sample.in` can never be raised for `b2.cpp`.
const MOST_STEPS: u64 = 100;

static LAST_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.*?)([0-9]{1,9})([^0-9]*)$").expect("the pattern is valid"));

/// Neither file exists. Both paths start from the project's root.
pub struct NextCase {
    pub input: PathBuf,
    pub answer: PathBuf,
}

impl NextCase {
    /// It goes where the source's last case is, and is named as that one is. `source` is absolute.
    pub fn of(source: &Path, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        let cases = all_cases(settings, cancel)?;
        let named = OwnCases::of(source, settings);
        let home = project.relative(folder_of(source));
        let goes_by_names =
            Places::of_the_project(settings).is_empty() && named.folder.as_ref() != Some(&home);
        let is_free = |next: &Self| {
            let names = [&next.input, &next.answer, &next.input.with_extension("ans")];
            let is_beside = folder_of(&project.absolute(&next.input)) == folder_of(source);
            let is_anothers = goes_by_names && is_beside && !named.would_take(&next.input);
            !is_anothers
                && names.iter().all(|path| project.absolute(path).symlink_metadata().is_err())
        };
        let soon_after =
            |last| (1..=MOST_STEPS).map_while(|step| Self::after(last, step)).find(is_free);
        if let Some(next) = cases.iter().rev().find_map(soon_after) {
            return Ok(next);
        }
        let stem = &named.stem;
        let own_folder = project.relative(source.with_file_name(stem));
        let beside =
            if stem.ends_with(char::is_numeric) { format!("{stem}.") } else { stem.into() };
        let (folder, lead) = match Places::of(settings).map(|places| places.paths[0].clone()) {
            Ok(folder) if project.absolute(&folder).is_dir() => (folder, ""),
            // A program that was compiled by hand may have the name that the folder would.
            Err(_) if !project.absolute(&own_folder).exists() && !is_reserved_name(stem) => {
                (own_folder.clone(), "")
            }
            _ => (folder_of(&own_folder).into(), &*beside),
        };
        for number in 1..=MOST_STEPS {
            let case =
                new_case(&folder, &format!("{lead}{number}"), &folder.join("case"), settings)?;
            let next = Self::at(&case).ok_or_else(no_name)?;
            if is_free(&next) {
                return Ok(next);
            }
        }
        fail!("the names for a new case of `{stem}` are taken; write its files yourself")
    }

    fn at(case: &Case) -> Option<Self> {
        Some(Self {
            input: case.input.clone(),
            answer: case.expectation.file_of(Stream::Stdout)?.path().into(),
        })
    }

    /// With the number in both of the case's names raised by `step`, if they have one.
    fn after(case: &Case, step: u64) -> Option<Self> {
        let raised = |path: &Path| {
            let (_, [before, digits, after]) =
                LAST_NUMBER.captures(path.file_name()?.to_str()?)?.extract();
            let number = digits.parse::<u64>().ok()? + step;
            Some(path.with_file_name(format!("{before}{number:00$}{after}", digits.len())))
        };
        let Self { input, answer } = Self::at(case)?;
        Some(Self { input: raised(&input)?, answer: raised(&answer)? })
    }

    /// The answer goes first, so that `--watch` never runs the input without it.
    pub fn write(&self, input: &[u8], answer: Option<&[u8]>, settings: &Settings) -> Result<()> {
        let wanted =
            answer.map(|text| (&self.answer, text)).into_iter().chain([(&self.input, input)]);
        for (path, text) in wanted {
            if files::create(&settings.project.absolute(path), &|out| out.write_all(text))?
                != Creation::Created
            {
                fail!("{} has just been made by something else; try again", path.shown());
            }
        }
        Ok(())
    }

    /// Whether a run of the source now has this case. A package may take only those that it declares.
    pub fn is_found(&self, settings: &Settings, cancel: &Cancel) -> Result<bool> {
        Ok(all_cases(settings, cancel)?.iter().any(|case| case.input == self.input))
    }
}

fn all_cases(settings: &Settings, cancel: &Cancel) -> Result<Vec<Case>> {
    match SelectedCases::find(settings, cancel) {
        Ok(selected) => Ok(selected.groups.into_iter().flat_map(|group| group.cases).collect()),
        Err(Error::NoCases(_)) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

fn no_name() -> Error {
    Error::Failed(
        "the cases here have no file for what a program prints, so none can be added".into(),
    )
}
