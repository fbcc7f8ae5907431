//! Finding the problems at some paths, and verifying one after another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::problem::{ProblemToVerify, Verification};
use crate::config::{Settings, SolutionTable};
use crate::engine::{EngineCache, Resolver};
use crate::model::summary::{PackageReport, RunKind, Summary};
use crate::run::{FailureFiles, Observer, WorkerPool};
use crate::suite::{
    Consequence, Location, Omission, Package, package_above, packages_under, read_package,
    unused_suites,
};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::text::{Printable, path_text};

pub struct Contest {
    /// Each package's root. One that cannot be read stops no other.
    packages: Vec<(PathBuf, Result<Arc<Package>>)>,
    /// Where the cases of the config's own solutions are, if those are to be verified. With no
    /// paths they are wherever `run` would find them.
    pub paths_for_config: Option<Vec<PathBuf>>,
    /// What is left out, and belongs to no one problem.
    omissions: Vec<Omission>,
}

impl Contest {
    pub fn at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        let here = [PathBuf::from(".")];
        let mut roots = Vec::new();
        let mut contest =
            Self { packages: Vec::new(), paths_for_config: None, omissions: Vec::new() };
        for path in if paths.is_empty() { &here } else { paths } {
            let place = project.absolute(path);
            place.metadata().context(|| format!("cannot open {}", path.display()))?;
            if let Some(root) = package_above(&place) {
                roots.push(root.to_owned());
            } else if !settings.solutions.is_empty() {
                let for_config = contest.paths_for_config.get_or_insert_default();
                for_config.extend((!paths.is_empty()).then(|| path.clone()));
            } else {
                let (found, omissions) = packages_under(&place, project, cancel)?;
                if found.is_empty() {
                    return Err(no_package_in(path, &omissions));
                }
                roots.extend(found);
                contest.omissions.extend(omissions);
            }
        }
        let mut seen = HashSet::new();
        for root in roots.into_iter().filter(|root| seen.insert(root.clone())) {
            let package = read_package(&root, project, cancel).map(Arc::new);
            cancel.check()?;
            contest.packages.push((root, package));
        }
        if let [(_, Err(error))] = &contest.packages[..] {
            return Err(error.clone());
        }
        if contest.paths_for_config.is_none() {
            let cause =
                "[[solution]] tables are not verified, since a package files its own solutions";
            let place =
                |table: &SolutionTable| Location::Setting(settings.config_path(), Some(table.line));
            contest
                .omissions
                .extend(settings.solutions.first().map(|first| place(first).unverified(cause)));
            contest.omissions.extend(unused_suites(settings, cancel));
        }
        Ok(contest)
    }

    /// Those that are known before anything is built.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        self.packages.iter().flat_map(|(_, package)| package).flat_map(|package| {
            let of_cases = package.cases.iter().flat_map(|own| own.case.paths());
            of_cases.map(PathBuf::from).chain(package.files.iter().cloned())
        })
    }

    /// Also returns every file that was read.
    pub fn verify(
        &self,
        engines: &mut EngineCache,
        observer: &mut dyn Observer,
    ) -> Result<(Summary, Vec<PathBuf>)> {
        let Resolver { settings, cancel: interrupt, .. } = engines.resolver();
        let project = &settings.project;
        let pool = WorkerPool::new(settings, usize::MAX)?;
        let failure_files = FailureFiles::claim(project);
        let mut verification = Verification {
            pool: &pool,
            failure_files: &failure_files,
            engines,
            files_read: Vec::new(),
        };
        let mut parts = vec![self.omitted()];
        if self.paths_for_config.is_some() {
            parts.push(
                verification.run(ProblemToVerify::of_config(settings, interrupt)?, observer)?,
            );
        }
        for (root, package) in self.packages.iter().take_while(|_| !interrupt.is_set()) {
            let problem = package
                .clone()
                .and_then(|package| ProblemToVerify::of_package(package, settings, interrupt));
            parts.push(match problem.and_then(|problem| verification.run(problem, observer)) {
                Err(Error::Failed(why)) => without_results(PackageReport {
                    path: Printable::of(path_text(&project.relative(root))),
                    error: Some(project.shorten(&why).into()),
                    ..PackageReport::default()
                }),
                Err(Error::Cancelled) if !parts[1..].is_empty() => break,
                outcome => outcome?,
            });
        }
        let summary =
            Summary { strict: settings.strict, interrupted: interrupt.is_set(), ..join(parts) };
        let mut files_read = verification.files_read;
        files_read.extend(engines.files_read());
        Ok((summary, files_read))
    }

    fn omitted(&self) -> Summary {
        let mut summary = Summary::default();
        for omission in &self.omissions {
            let message = Printable::of(omission.to_string());
            match omission
                .file()
                .filter(|_| omission.consequence(RunKind::Verify) == Consequence::Fault)
            {
                Some(path) => summary.packages.push(PackageReport {
                    path: Printable::of(path_text(path)),
                    faults: vec![message],
                    ..PackageReport::default()
                }),
                None => summary.warnings.push(message),
            }
        }
        summary
    }
}

fn no_package_in(path: &Path, omissions: &[Omission]) -> Error {
    let advice = "verify needs a problem.yaml, a problem.xml, or a config with [[solution]] tables";
    let why = omissions.first().map_or(advice.into(), Omission::to_string);
    Error::NoCases(format!("no package in {}; {why}", path.display()))
}

fn without_results(report: PackageReport) -> Summary {
    Summary { packages: vec![report], ..Summary::default() }
}

/// Each solution's score has been worked out already.
fn join(parts: Vec<Summary>) -> Summary {
    let mut whole = Summary { kind: RunKind::Verify, ..Summary::of(Vec::new()) };
    for part in parts {
        whole.wall_ns.0 += part.wall_ns.0;
        whole.folder = whole.folder.or(part.folder);
        whole.warnings.extend(part.warnings);
        whole.failed_builds.extend(part.failed_builds);
        whole.solutions.extend(part.solutions);
        whole.packages.extend(part.packages);
        whole.results.extend(part.results);
    }
    whole.results.iter_mut().for_each(|result| result.share = None);
    let Summary { totals, results, .. } = Summary::of(whole.results);
    Summary { totals, results, ..whole }
}
