//! Gathering the cases at some paths. In a package they are those that it declares, and elsewhere
//! those that the layouts find.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exclusion::exclude;
use crate::config::{EngineRef, Settings};
use crate::model::summary::ScoreGroup;
use crate::model::{Case, Location, Notice};
use crate::suite::discovery::discover;
use crate::suite::discovery::found::Found;
use crate::suite::package::contents::Package;
use crate::suite::package::formats::is_package;
use crate::suite::package::formats::{half_package_at, package_above, read_package};
use crate::suite::package::package_case::{CaseSetup, PackageCase};
use crate::suite::package::samples;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::paths::folder_of;
use crate::support::project::Project;
use crate::support::text::Printable;

pub struct Gathered {
    pub found: Found,
    pub packages: Packages,
}

/// The packages of one run.
#[derive(Default)]
pub struct Packages {
    by_root: BTreeMap<PathBuf, Arc<Package>>,
    /// By each declared case's input, whether or not it was asked for.
    declared: HashMap<PathBuf, PackageCase>,
    pub score_groups: Vec<ScoreGroup>,
    /// Each with the place of a score group that it grades.
    pub graders: Vec<(usize, EngineRef)>,
}

/// The absolute paths that were asked for, each with whether it leads to a package's own cases.
type Places = HashMap<PathBuf, bool>;

impl Gathered {
    pub fn at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let mut gathered = Self::all_at(paths, settings, cancel)?;
        exclude(&mut gathered.found, settings);
        Ok(gathered)
    }

    /// Like [`Self::at`], before anything is excluded.
    fn all_at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        if !settings.selection.reads_packages {
            let found = discover(paths, |_| false, settings, cancel)?;
            return Ok(Self { found, packages: Packages::default() });
        }
        let mut packages = Packages::default();
        let mut places: Places = paths.iter().map(|path| (project.absolute(path), false)).collect();
        packages.read_above(paths.iter().chain(&settings.selection.rules_of), project, cancel)?;
        packages.claim(&mut places, project);
        let mut others = paths.to_vec();
        others.retain(|path| !places[&project.absolute(path)]);
        let mut found = discover(&others, is_package, settings, cancel)?;
        found.notices.extend(half_packages_above(&found.cases, project));
        for root in std::mem::take(&mut found.package_roots) {
            match packages.read_met(&root, settings, cancel) {
                Err(Error::Failed(_)) if settings.excludes(&root) => {
                    found.other_excluded.push(project.relative(&root))
                }
                notice => found.notices.extend(notice?),
            }
            places.insert(root, true);
        }
        let mut gathered = Self { found, packages };
        gathered.add_declared_cases(&places, project);
        gathered.follow_ruling_case(settings);
        Ok(gathered)
    }

    pub fn of_package(package: Arc<Package>, project: &Project) -> Self {
        let places = Places::from([(package.root.clone(), true)]);
        let by_root = BTreeMap::from([(package.root.clone(), package)]);
        let mut gathered =
            Self { found: Found::default(), packages: Packages { by_root, ..Packages::default() } };
        gathered.add_declared_cases(&places, project);
        gathered
    }

    /// With just one case, which is taken to have an answer.
    pub fn of_input(input: &Path, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let input = settings.project.relative(input);
        let is_file = settings.project.absolute(&input).is_file();
        let mut gathered =
            Self::all_at(&Vec::from_iter(is_file.then(|| input.clone())), settings, cancel)?;
        if !is_file && settings.selection.reads_packages && settings.selection.rules_of.is_none() {
            gathered.packages.read_above([&input], &settings.project, cancel)?;
        }
        let Found { cases, notices, answered_nearby, rival_answers, .. } = &mut gathered.found;
        cases.retain(|case| case.input == input);
        if cases.is_empty() {
            cases.push(Case::with_streams(input.clone(), Vec::new()));
        }
        notices.retain(Notice::bears_on_verdicts);
        rival_answers.clear();
        answered_nearby.push(input);
        gathered.follow_ruling_case(settings);
        Ok(gathered)
    }

    pub fn require_a_case(&self, project: &Project) -> Result<()> {
        let Found { cases, excluded, notices, advice, .. } = &self.found;
        if !cases.is_empty() {
            return Ok(());
        }
        if let Some(first) = excluded.first() {
            return Err(Error::NoCases(format!(
                "every case is excluded, such as {}",
                first.display()
            )));
        }
        let why = if let Some(package) =
            self.packages.all().find(|package| package.cases.is_empty())
        {
            let root = project.relative(&package.root);
            let advice = match package.recipe {
                Some(_) => "run `caserun generate`",
                None if samples::is_at(&package.root) => "`caserun add` asks for one",
                None => "its data may not have been generated yet",
            };
            format!("the package {} has no cases; {advice}", root.display())
        } else if let Some(absent) = notices.iter().find(|notice| notice.is_of_an_absent_file()) {
            format!("there are no cases; {absent}")
        } else {
            advice.clone().unwrap_or_default()
        };
        Err(Error::NoCases(why))
    }

    /// Adds each package's score groups, and those of its cases and notices that lie at the `places`.
    fn add_declared_cases(&mut self, places: &Places, project: &Project) {
        let Self { found, packages: Packages { by_root, declared, score_groups, graders } } = self;
        let is_asked_for = |path: &Path| {
            project.absolute(path).ancestors().find_map(|place| places.get(place)) == Some(&true)
        };
        for package in by_root.values() {
            let offset = score_groups.len();
            for mut own in package.cases.iter().cloned() {
                own.case.share.iter_mut().for_each(|share| share.group += offset);
                if own.case.paths().any(is_asked_for) {
                    found.cases.push(own.case.clone());
                }
                declared.insert(own.case.input.clone(), own);
            }
            let is_wanted = |notice: &&Notice| notice.file().is_none_or(is_asked_for);
            found.notices.extend(package.notices.iter().filter(is_wanted).cloned());
            for mut group in package.score_groups.iter().cloned() {
                group
                    .members
                    .iter_mut()
                    .chain(&mut group.requires)
                    .for_each(|index| *index += offset);
                if by_root.len() > 1 {
                    let root = project.relative(&package.root);
                    group.name = Printable::of(format!("{}/{}", root.display(), group.name));
                }
                let grader = package.grader.clone().filter(|_| group.grader_arguments.is_some());
                graders.extend(grader.map(|grader| (score_groups.len(), grader)));
                score_groups.push(group);
            }
        }
    }

    /// Under `--rules-of` a package's case, every input gets that case's arguments and points.
    fn follow_ruling_case(&mut self, settings: &Settings) {
        let ruling =
            settings.selection.rules_of.as_ref().and_then(|path| self.packages.declared.get(path));
        let Some(PackageCase { case: ruling, .. }) = ruling else { return };
        for case in &mut self.found.cases {
            case.arguments = ruling.arguments.clone();
            case.share = ruling.share;
            case.marking = ruling.marking;
        }
    }
}

impl Packages {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Package>> {
        self.by_root.values()
    }

    /// The package that holds this path, and what it says of a case there.
    pub fn of(&self, input: &Path, project: &Project) -> Option<(&Arc<Package>, &CaseSetup)> {
        if self.by_root.is_empty() {
            return None;
        }
        let package =
            project.absolute(input).ancestors().find_map(|folder| self.by_root.get(folder))?;
        Some((package, self.declared.get(input).map_or(&package.usual_setup, |own| &own.setup)))
    }

    fn read_above<'a>(
        &mut self,
        paths: impl IntoIterator<Item = &'a PathBuf>,
        project: &Project,
        cancel: &Cancel,
    ) -> Result<()> {
        let absolute = paths.into_iter().map(|path| project.absolute(path));
        let folders: BTreeSet<PathBuf> = absolute
            .map(|path| if path.is_dir() { path } else { folder_of(&path).into() })
            .collect();
        for root in folders.iter().filter_map(|folder| package_above(folder)) {
            self.read(root, project, cancel)?;
        }
        Ok(())
    }

    /// For a package that a search has met. A template or the like may be unreadable, and is only a
    /// warning as long as it holds no cases.
    fn read_met(
        &mut self,
        root: &Path,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Option<Notice>> {
        let project = &settings.project;
        let Err(error) = self.read(root, project, cancel) else { return Ok(None) };
        if !discover(&[root.into()], |_| false, settings, cancel)?.cases.is_empty() {
            return Err(error);
        }
        let cause = format!("was left out: {}", project.shorten(&error.to_string()));
        Ok(Some(Location::file(project.relative(root)).unused(cause)))
    }

    fn read(&mut self, root: &Path, project: &Project, cancel: &Cancel) -> Result<()> {
        if !self.by_root.contains_key(root) {
            self.by_root.insert(root.into(), Arc::new(read_package(root, project, cancel)?));
        }
        Ok(())
    }

    /// Marks the places that lead to a package's cases. Any other place in a package holds cases of
    /// the user's own.
    fn claim(&self, places: &mut Places, project: &Project) {
        for package in self.all() {
            let of_cases = package.cases.iter().flat_map(|own| own.case.paths());
            let of_cases = of_cases.map(|path| project.absolute(path)).filter(|path| path.exists());
            for path in of_cases.chain([package.data_folder.clone()]) {
                for place in path.ancestors().take_while(|place| place.starts_with(&package.root)) {
                    places.entry(place.into()).and_modify(|is_claimed| *is_claimed = true);
                }
            }
        }
    }
}

/// The cases of half a package are found by their names, and would be judged without its checker.
fn half_packages_above(cases: &[Case], project: &Project) -> Vec<Notice> {
    let mut folders = Vec::from_iter(cases.iter().map(|case| folder_of(&case.input)));
    folders.dedup_by_key(|folder| folder.as_os_str());
    let folders = Vec::from_iter(folders.into_iter().map(|folder| project.absolute(folder)));
    let above = folders.iter().flat_map(|folder| folder.ancestors());
    let roots: BTreeSet<&Path> = above
        .filter(|folder| folder.ends_with("data") || folder.ends_with("tests"))
        .map(folder_of)
        .collect();
    roots.into_iter().filter_map(|root| half_package_at(root, project)).collect()
}
