//! Telling a package from other folders, and handing it to the reader of its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::package::{Package, Probe};
use super::{icpc, library_checker, polygon};
use crate::cases::ForeignFormat;
use crate::cases::{BundleFormat, half_bundle_at};
use crate::config::Settings;
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::{self, Shown};
use crate::support::project::Project;
use crate::support::search::{Entry, EntryKind, is_hidden, is_skipped_folder, search};

struct Format {
    /// The file that describes a package.
    file_name: &'static str,
    is_at: fn(&Path) -> bool,
    /// Whether a folder that is no package has the other parts of one.
    has_parts: fn(&Path) -> bool,
    read: fn(&Path, &Project, &Cancel) -> Result<Package>,
}

const FORMATS: [Format; 3] = [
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

pub const FOREIGN_FORMATS: [ForeignFormat; 3] = [
    ForeignFormat { name: "tps", parts: ["problem.json", "subtasks.json"] },
    ForeignFormat { name: "CMS", parts: ["task.yaml", "gen/GEN"] },
    ForeignFormat { name: "CMS", parts: ["task.yaml", "input"] },
];

pub fn bundle_formats() -> [BundleFormat; 3] {
    FORMATS.map(|Format { file_name, is_at, has_parts, .. }| BundleFormat {
        file_name,
        is_at,
        has_parts,
        holds_only_samples: false,
        read: |root, project, cancel| Ok(Arc::new(read_package(root, project, cancel)?).bundle()),
    })
}

/// Any YAML file in a package may hold its settings.
pub fn protect(real: &Path, _: &Settings) -> Option<&'static str> {
    let holds_settings =
        paths::extension(real) == "yaml" && real.is_file() && package_above(real).is_some();
    holds_settings.then_some("a package's settings")
}

/// Whether it has the name of the file that describes a package.
pub fn is_description(file: &Path) -> bool {
    FORMATS.iter().any(|format| file.ends_with(format.file_name))
}

pub fn is_package(folder: &Path) -> bool {
    FORMATS.iter().any(|format| (format.is_at)(folder))
}

/// The root of the package that is at this absolute path, or above it.
pub fn package_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_package(folder))
}

/// `root` is absolute.
pub fn read_package(root: &Path, project: &Project, cancel: &Cancel) -> Result<Package> {
    let Some(format) = FORMATS.iter().find(|format| (format.is_at)(root)) else {
        fail!("{} is no package", root.shown());
    };
    let mut package = (format.read)(root, project, cancel)?;
    let shared_root: Arc<Path> = root.into();
    package.cases.iter_mut().for_each(|declared| declared.case.bundle = Some(shared_root.clone()));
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

/// The absolute roots of the packages under a folder, in order, and what else may have been one.
pub fn packages_under(
    folder: &Path,
    settings: &Settings,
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
        let shown = settings.project.relative(&path);
        match kind {
            EntryKind::Folder => notices.extend(half_bundle_at(&path, settings)),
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
