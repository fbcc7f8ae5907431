//! Finding the cases under some paths, by their files' names.

pub mod advice;
pub mod declared;
pub mod found;
mod listing;
pub mod pairing;
mod possible_answers;
mod shapes;
pub mod side_files;
mod split_folder;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::declared::DeclaredLayouts;
use self::found::Found;
use self::listing::{FolderTests, Interest, Listings};
use self::shapes::Shape;
use self::side_files::SideFiles;
use super::layout::{SIGNS_OF_AN_ANSWER, has_case_name};
use crate::config::Settings;
use crate::model::Case;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;

/// Each path is a folder to search, or one file of a case. A folder under them for which
/// `is_bundle` holds is only noted.
pub fn discover(
    paths: &[PathBuf],
    is_bundle: impl Fn(&Path) -> bool,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<Found> {
    let project = &settings.project;
    let mut listings = Listings::new(project.root());
    let is_reserved = |path: &Path| settings.reserved_at(path).is_some();
    let declared = DeclaredLayouts::of(settings)?;
    let is_of_a_case = |folder: &Path| declared.is_folder_of_a_case(folder);
    for path in paths {
        if let Some(what) = settings.reserved_at(&project.absolute(path)) {
            fail!("{} lies among {what}, where nothing is a case", path.shown());
        }
        listings.add(
            &project.relative(path),
            &FolderTests {
                is_bundle: &is_bundle,
                is_reserved: &is_reserved,
                is_of_a_case: &is_of_a_case,
            },
            cancel,
        )?;
    }
    let mut found = Found {
        side_files: SideFiles::among(&listings),
        bundle_roots: std::mem::take(&mut listings.bundle_roots),
        notices: std::mem::take(&mut listings.notices),
        ..Found::default()
    };
    for (folder, why) in std::mem::take(&mut listings.unreadable_folders) {
        if !settings.excludes(&folder) {
            fail!("cannot search {}: {why}", folder.shown());
        }
        found.other_excluded.push(folder);
    }
    declared.take_cases(&mut listings, &mut found);
    pairing::pair_all(&listings, project.root(), &mut found);
    found.settle_unrecognised();
    if found.cases.is_empty() {
        found.advice = Some(advice::on_no_cases(paths, &listings, settings));
    }
    found.cases.iter_mut().for_each(|case| declared.add_other_files(case));
    found.warn_of_possible_answers();
    found.account_for(paths, settings);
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
    !cases_with([path], project).cases.is_empty()
}

/// Those of `files` that belong to a case by any layout. Each folder is read only once.
pub fn case_files_among<'a>(files: &[&'a Path], settings: &Settings) -> HashSet<&'a Path> {
    let project = &settings.project;
    let found = cases_with(files.iter().copied(), project);
    let rivals = found.rival_answers.iter().map(|rival| &*rival.other);
    let paired: HashSet<&Path> = found.cases.iter().flat_map(Case::paths).chain(rivals).collect();
    let declared = DeclaredLayouts::of(settings);
    let is_case_file = |file: &&Path| {
        let path = project.relative(file);
        has_case_name(file)
            || paired.contains(&*path)
            || declared.as_ref().is_ok_and(|declared| declared.is_case_file(&path))
    };
    files.iter().copied().filter(is_case_file).collect()
}

/// The cases, by the built-in layouts, that any of these files belongs to.
pub fn cases_with<'a>(files: impl IntoIterator<Item = &'a Path>, project: &Project) -> Found {
    let mut listings = Listings::new(project.root());
    for file in files {
        listings.add_file(&project.relative(file), Interest::Within);
    }
    let mut found = Found::default();
    pairing::pair_all(&listings, project.root(), &mut found);
    found
}

/// The cases in one folder and under it, by the built-in layouts. `folder` is absolute.
pub fn cases_under(folder: &Path, project: &Project, cancel: &Cancel) -> Result<Found> {
    let mut listings = Listings::under(folder, project, cancel)?;
    if let Some((folder, why)) = listings.unreadable_folders.first() {
        fail!("cannot search {}: {why}", folder.shown());
    }
    let mut found = Found { notices: std::mem::take(&mut listings.notices), ..Found::default() };
    pairing::pair_all(&listings, project.root(), &mut found);
    found.warn_of_possible_answers();
    found.sort();
    Ok(found)
}

/// What the files of the whole project look like, if they look like another runner's suite.
pub fn shape_of(project: &Project, cancel: &Cancel) -> Result<Option<Shape>> {
    let listings = Listings::under(project.root(), project, cancel)?;
    let files = listings.paths().collect();
    // Any two files may share a name, as a source and its header do, but few are named like an answer.
    let has_answers = |keys: &Vec<(&str, String)>| {
        keys[1..]
            .iter()
            .any(|(_, pattern)| SIGNS_OF_AN_ANSWER.iter().any(|sign| pattern.contains(sign)))
    };
    let of_pairs = || {
        Shape::of_pairs(
            &advice::keys_for_pairs(&listings).map(|(keys, _)| keys).filter(has_answers)?,
            &files,
        )
    };
    Ok(Shape::among(&files, project).or_else(of_pairs))
}
