//! Telling a package from other folders, and handing it to the reader of its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::{Package, Probe};
use super::{icpc, library_checker, polygon, samples};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::project::Project;
use crate::support::search::{
    Entry, EntryKind, is_dangling_link, is_hidden, is_skipped_folder, search,
};

struct Format {
    /// The file that describes a package.
    file_name: &'static str,
    is_at: fn(&Path) -> bool,
    /// Whether a folder that is no package has the other parts of one.
    has_parts: fn(&Path) -> bool,
    read: fn(&Path, &Project, &Cancel) -> Result<Package>,
}

const FORMATS: [Format; 4] = [
    Format {
        file_name: samples::FILE_NAME,
        is_at: samples::is_at,
        has_parts: |_| false,
        read: samples::read,
    },
    Format {
        file_name: icpc::FILE_NAME,
        is_at: icpc::is_at,
        has_parts: icpc::has_parts,
        read: icpc::read,
    },
    Format {
        file_name: polygon::FILE_NAME,
        is_at: polygon::is_at,
        has_parts: polygon::has_parts,
        read: polygon::read,
    },
    Format {
        file_name: library_checker::FILE_NAME,
        is_at: library_checker::is_at,
        has_parts: library_checker::has_parts,
        read: library_checker::read,
    },
];

pub fn is_package(folder: &Path) -> bool {
    FORMATS.iter().any(|format| (format.is_at)(folder))
}

/// The root of the package that is at this absolute path, or above it.
pub fn package_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_package(folder))
}

/// Whether this is a file of a package's settings, even of one that cannot be read.
pub fn is_package_settings(path: &Path) -> bool {
    let has_such_a_name = paths::extension(path) == "yaml"
        || FORMATS.iter().any(|format| path.ends_with(format.file_name));
    has_such_a_name && path.is_file() && package_above(path).is_some()
}

/// `root` is absolute.
pub fn read_package(root: &Path, project: &Project, cancel: &Cancel) -> Result<Package> {
    let Some(format) = FORMATS.iter().find(|format| (format.is_at)(root)) else {
        fail!("{} is no package", root.display());
    };
    let mut package = (format.read)(root, project, cancel)?;
    let shared_root: Arc<Path> = root.into();
    for own in &mut package.cases {
        own.case.package = Some(shared_root.clone());
        own.case.is_hidden = !own.is_sample;
    }
    let main_solution =
        package.right_solutions().ok().and_then(|all| all.first().copied().cloned());
    if let Some(Ok(recipe)) = &mut package.recipe {
        recipe.main_solution = main_solution;
        recipe.refuse_stray_steps(project);
        package.files.push(recipe.file.clone());
    }
    let of_probes = package.probes.iter().flat_map(Probe::files);
    package.files.extend(of_probes.map(|path| project.absolute(path)));
    package.notices =
        package.notices.into_iter().map(|notice| notice.relative_to(project)).collect();
    Ok(package)
}

/// What to say of a folder that is not read as a package, though it has much of one.
pub fn half_package_at(folder: &Path, project: &Project) -> Option<Notice> {
    let format = FORMATS.iter().find(|format| (format.has_parts)(folder))?;
    let file = folder.join(format.file_name);
    if is_dangling_link(&file) {
        return Some(Location::file(project.relative(file)).dangling());
    }
    let lack = if file.is_file() { "tests" } else { format.file_name };
    let cause = format!("looks like a package, but has no {lack}, so it was not read as one");
    (!is_package(folder)).then(|| {
        Location::Judging(project.relative(folder)).notice(NoticeKind::HALF_PACKAGE, cause)
    })
}

/// The absolute roots of the packages under a folder, in order, and what else may have been one.
pub fn packages_under(
    folder: &Path,
    project: &Project,
    cancel: &Cancel,
) -> Result<(Vec<PathBuf>, Vec<Notice>)> {
    let mut roots = Vec::new();
    let mut notices = Vec::new();
    let is_entered = |folder: &Path| {
        let is_root = !folder.file_name().is_some_and(is_hidden) && is_package(folder);
        roots.extend(is_root.then(|| folder.to_owned()));
        !is_root && !is_skipped_folder(folder)
    };
    for entry in search(folder, cancel, is_entered) {
        let Entry { path, kind } = entry?;
        let shown = project.relative(&path);
        match kind {
            EntryKind::Folder => notices.extend(half_package_at(&path, project)),
            _ if is_skipped_folder(&path) => {}
            // A link with an extension stood for a file, such as a statement that was not built.
            EntryKind::DanglingLink if path.extension().is_none() => {
                notices.push(Location::file(shown).dangling())
            }
            EntryKind::UnreadableFolder(why) => notices.push(
                Location::File(shown).absent(format!("cannot be searched for packages: {why}")),
            ),
            _ => {}
        }
    }
    roots.sort();
    notices.sort();
    Ok((roots, notices))
}
