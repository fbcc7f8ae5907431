//! What the paths that `verify` is given turn out to be: packages, solutions or a config's cases.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::configured::{SolutionTable, solution_tables};
use crate::cases::unused_suites;
use crate::config::Settings;
use crate::features::generate::Account;
use crate::features::packages::{
    DeclaredSolution, Package, package_above, packages_under, read_package,
};
use crate::features::scoring::weigh_idle_suite;
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::paths::Shown;

#[derive(Default)]
pub struct Targets {
    pub packages: Vec<PackageTarget>,
    pub config: Option<ConfigTarget>,
    /// What is left out, and belongs to no one problem.
    pub notices: Vec<Notice>,
}

pub struct PackageTarget {
    pub root: PathBuf,
    /// One that cannot be read stops no other.
    pub package: Result<Arc<Package>>,
    /// The absolute paths of the solutions that were asked for. There are none if it is all wanted.
    pub solution_paths: Vec<PathBuf>,
}

/// The config's own solutions.
#[derive(Default)]
pub struct ConfigTarget {
    /// With no paths, the cases are wherever `run` would find them.
    pub case_paths: Vec<PathBuf>,
    pub solution_paths: Vec<PathBuf>,
}

impl Targets {
    pub fn at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        let here = [PathBuf::from(".")];
        let mut targets = Self::default();
        // Each package's root, with a path at it or in it.
        let mut named = Vec::new();
        for path in if paths.is_empty() { &here } else { paths } {
            let place = project.absolute(path);
            place.metadata().context(|| format!("cannot open {}", path.shown()))?;
            if let Some(root) = package_above(&place) {
                named.push((
                    root.to_owned(),
                    if paths.is_empty() { root.into() } else { place.clone() },
                ));
            } else if !solution_tables(settings).is_empty() {
                let config = targets.config.get_or_insert_default();
                if is_configured_solution(&place, settings, cancel)? {
                    config.solution_paths.push(place);
                } else if !paths.is_empty() {
                    config.case_paths.push(path.clone());
                }
            } else {
                let (found, notices) = packages_under(&place, settings, cancel)?;
                if found.is_empty() {
                    return Err(no_package_in(path, &notices));
                }
                named.extend(found.into_iter().map(|root| (root.clone(), root)));
                targets.notices.extend(notices);
            }
        }
        targets.read_packages(named, settings, cancel)?;
        if let [PackageTarget { package: Err(error), .. }] = &targets.packages[..] {
            return Err(error.clone());
        }
        if targets.config.is_none() {
            let cause =
                "[[solution]] tables are not verified, since a package files its own solutions";
            let place =
                |table: &SolutionTable| Location::Setting(settings.config_path(), Some(table.line));
            targets.notices.extend(
                solution_tables(settings).first().map(|first| place(first).unverified(cause)),
            );
            let mut idle_suites = unused_suites(settings, cancel);
            idle_suites.iter_mut().for_each(|notice| weigh_idle_suite(notice, settings));
            targets.notices.extend(idle_suites);
        }
        Ok(targets)
    }

    /// A problem whose cases were not all generated cannot pass.
    pub fn note_generation(&mut self, account: Account, settings: &Settings) {
        self.notices.extend(account.notices.into_iter().filter(Notice::is_warning));
        let mut faults = account.first_faults;
        let cause = |fault: Notice| {
            format!(
                "was not generated in full: {}",
                fault.to_string().lines().next().unwrap_or_default()
            )
        };
        for package in
            self.packages.iter_mut().flat_map(|target| &mut target.package).flat_map(Arc::get_mut)
        {
            let fault = faults.remove(&package.root).map(|notice| format!("it {}", cause(notice)));
            package.notices.extend(fault.map(|cause| NoticeKind::NOT_GENERATED.says(cause)));
        }
        let of_config = faults.into_values().map(|notice| {
            Location::File(settings.config_path()).notice(NoticeKind::NOT_GENERATED, cause(notice))
        });
        self.notices.extend(of_config);
    }

    /// Those that are known before anything is built.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        self.packages.iter().flat_map(|target| &target.package).flat_map(|package| {
            let of_cases = package.cases.iter().flat_map(|declared| declared.case.paths());
            of_cases.map(PathBuf::from).chain(package.files.iter().cloned())
        })
    }

    /// A path in a package that is no solution's stands for the whole package.
    fn read_packages(
        &mut self,
        named: Vec<(PathBuf, PathBuf)>,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<()> {
        let mut paths_by_root: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
        for (root, path) in &named {
            paths_by_root.entry(root.clone()).or_default().push(path.clone());
        }
        for (root, _) in named {
            let Some(paths) = paths_by_root.remove(&root) else { continue };
            let package = read_package(&root, &settings.project, cancel).map(Arc::new);
            cancel.check()?;
            let solutions = package.iter().flat_map(|package| package.solutions.iter().flatten());
            let is_a_solution = |path: &PathBuf| {
                *path != root && solutions.clone().any(|solution| solution.is_at(path))
            };
            let (mut solution_paths, others): (Vec<_>, Vec<_>) =
                paths.into_iter().partition(is_a_solution);
            for source in others
                .iter()
                .filter(|path| settings.catalog.language_of(path).is_some() && path.is_file())
            {
                let cause = "is none of its package's solutions, so the whole package was verified";
                self.notices
                    .push(Location::file(settings.project.relative(source)).unverified(cause));
            }
            if !others.is_empty() {
                solution_paths.clear();
            }
            self.packages.push(PackageTarget { root, package, solution_paths });
        }
        Ok(())
    }
}

/// A folder that only holds solutions is not one, since it may hold the cases too.
fn is_configured_solution(path: &Path, settings: &Settings, cancel: &Cancel) -> Result<bool> {
    let solutions = DeclaredSolution::configured(settings, &mut Vec::new(), cancel)?;
    Ok(solutions.iter().any(|solution| solution.engine.is_path && solution.engine.path() == path))
}

fn no_package_in(path: &Path, notices: &[Notice]) -> Error {
    let advice = "verify needs a problem.yaml, a problem.xml, an info.toml, or a config with [[solution]] tables";
    let why = notices.first().map_or(advice.into(), Notice::to_string);
    Error::NoCases(format!("no package in {}; {why}", path.shown()))
}
