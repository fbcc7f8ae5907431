//! Finding the cases under some paths.

pub mod advice;
mod declared;
pub mod listing;
pub mod pairing;
mod possible_answers;
pub mod side_files;
mod split_folder;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use declared::DeclaredLayouts;
use listing::{Interest, Listing, Listings};
use side_files::SideFiles;
use split_folder::SplitFolder;

use super::layout::{self, Role};
use crate::config::Settings;
use crate::model::{Case, ExpectedFile};
use crate::support::error::Result;
use crate::support::paths::{folder_of, natural_key};
use crate::support::project::Project;

/// All paths here start from the project's root.
#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    /// Inputs that were not asked for, but lie beside one that was and have an answer.
    pub answered_nearby: Vec<PathBuf>,
    /// Each with the file that it concerns.
    pub warnings: Vec<(PathBuf, String)>,
    pub rival_answers: Vec<RivalAnswer>,
    pub side_files: SideFiles,
    /// What to tell the user, if there are no cases.
    pub advice: Option<String>,
    /// Files on the command line that no layout takes for an input, each as the case it would be.
    pub unrecognised: Vec<Case>,
    /// Inputs with no answer, whose names alone are too weak a sign.
    pub possible_cases: Vec<PossibleCase>,
    /// Each layout of such names that has made a pair, with the folder above that pair's.
    pub proven_layouts: HashSet<(usize, PathBuf)>,
}

/// A second answer to one input, which is worth a warning if it says something else.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RivalAnswer {
    pub input: PathBuf,
    pub used: PathBuf,
    pub other: PathBuf,
}

pub struct PossibleCase {
    pub case: Case,
    pub layout: usize,
    pub is_worth_a_warning: bool,
}

/// Each path is a folder to search, or one file of a case.
pub fn discover(paths: &[PathBuf], settings: &Settings) -> Result<Found> {
    let project = &settings.project;
    let mut listings = Listings::new(project.root());
    for path in paths {
        listings.add(&project.relative(path))?;
    }
    let declared = DeclaredLayouts::of(settings)?;
    let mut found = Found { side_files: SideFiles::among(&listings), ..Found::default() };
    declared.take_cases(&mut listings, &mut found);
    found.pair(&listings, project.root());
    found.settle_unrecognised();
    if found.cases.is_empty() {
        found.advice = Some(advice::on_no_cases(paths, &listings, settings));
    }
    found.cases.iter_mut().for_each(|case| declared.expect_stderr(case));
    found.warn_of_possible_answers();
    found.sort();
    Ok(found)
}

/// Like [`is_case_file`], but by the layouts that the settings declare.
pub fn is_declared_case_file(path: &Path, settings: &Settings) -> bool {
    DeclaredLayouts::of(settings)
        .is_ok_and(|declared| declared.is_case_file(&settings.project.relative(path)))
}

/// Whether `path` is an input, or the answer that an input has or lacks.
pub fn is_case_file(path: &Path, project: &Project) -> bool {
    let mut listings = Listings::new(project.root());
    listings.add_file(&project.relative(path), Interest::Within);
    let mut found = Found::default();
    found.pair(&listings, project.root());
    !found.cases.is_empty()
}

/// Like [`is_case_file`], but by the file's name alone, without looking at its folder.
pub fn has_case_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| layout::is_case_name(name.as_encoded_bytes()))
}

impl Found {
    /// Adds the cases that the built-in layouts make of these files.
    fn pair(&mut self, listings: &Listings, root: &Path) {
        let mut halves_by_place: BTreeMap<_, Vec<(Role, &Listing)>> = BTreeMap::new();
        for listing in listings.iter() {
            match SplitFolder::of(root, &listing.folder) {
                Some(half) => {
                    halves_by_place.entry(half.place()).or_default().push((half.role, listing))
                }
                None => pairing::pair(root, &[listing], self),
            }
        }
        for halves in halves_by_place.into_values() {
            let (roles, listings): (Vec<_>, Vec<_>) = halves.into_iter().unzip();
            // With no `in` folder beside it, an `out` folder is a folder like any other.
            let together = if roles.contains(&Role::Input) { listings.len() } else { 1 };
            listings.chunks(together).for_each(|listings| pairing::pair(root, listings, self));
        }
        self.settle_possible_cases();
    }

    pub fn answers(&self) -> impl Iterator<Item = &Path> {
        self.cases.iter().flat_map(|case| case.expectation.files()).map(ExpectedFile::path)
    }

    /// A named file is a case, whatever it is called. But `tests/*` names a README too, so among
    /// other cases one without an answer is only a warning.
    fn settle_unrecognised(&mut self) {
        let mut named = std::mem::take(&mut self.unrecognised);
        if named.is_empty() {
            return;
        }
        named.retain(|case| !advice::is_archive(&case.input));
        let has_answer = |case: &Case| case.expectation.has_stdout_file();
        let has_sure_cases = !self.cases.is_empty() || named.iter().any(has_answer);
        for case in named {
            if has_answer(&case) || !has_sure_cases {
                self.cases.push(case);
            } else if !self.side_files.contains(&case.input) {
                self.warn(
                    case.input,
                    "is not named like an input, such as 1.in, so it was not run",
                );
            }
        }
        let answers: HashSet<PathBuf> = self.answers().map(PathBuf::from).collect();
        self.warnings.retain(|(path, _)| !answers.contains(path));
    }

    pub fn warn(&mut self, path: PathBuf, remark: &str) {
        let warning = format!("{} {remark}", path.display());
        self.warnings.push((path, warning));
    }

    /// A doubtful input is a case if its layout has made a pair in its folder or in one beside it.
    fn settle_possible_cases(&mut self) {
        for PossibleCase { case, layout, is_worth_a_warning } in
            std::mem::take(&mut self.possible_cases)
        {
            let above = folder_of(folder_of(&case.input)).to_owned();
            if self.proven_layouts.contains(&(layout, above)) {
                self.cases.push(case);
            } else if is_worth_a_warning {
                self.warn(case.input, "looks like an input but has no answer, so it was not run");
            }
        }
    }

    fn warn_of_possible_answers(&mut self) {
        for case in &self.cases {
            if let Some(ExpectedFile::Absent { possible_answer: Some(other), .. }) =
                &case.expectation.stdout
            {
                let (other, input) = (other.display(), case.input.display());
                let warning =
                    format!("{other} may be the answer to {input}, but no layout pairs them");
                self.warnings.push((case.input.clone(), warning));
            }
        }
    }

    fn sort(&mut self) {
        self.cases.sort_by_cached_key(|case| {
            (natural_key(&case.input), case.input.as_os_str().to_owned())
        });
        self.warnings.sort();
        self.rival_answers.sort();
    }
}
