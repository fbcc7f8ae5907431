//! Letting the packages that cases lie in say what those cases are.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::summary::ScoreGroup;
use crate::suite::discovery::Found;
use crate::suite::package::{CaseSetup, Package};
use crate::support::error::Result;
use crate::support::paths::folder_of;
use crate::support::project::Project;
use crate::support::text::Printable;

/// The packages of one run.
#[derive(Default)]
pub struct Packages {
    by_root: BTreeMap<PathBuf, Arc<Package>>,
    /// By each case's input.
    setups: HashMap<PathBuf, CaseSetup>,
    pub score_groups: Vec<ScoreGroup>,
}

impl Packages {
    /// Reads the packages at or above `places` and the cases found there. Their own cases then
    /// take the place of whatever else was found in them, such as inputs that test a validator.
    pub fn adopt(found: &mut Found, places: &[PathBuf], project: &Project) -> Result<Self> {
        let places = Vec::from_iter(places.iter().map(|place| project.absolute(place)));
        let folders: HashSet<_> = found.cases.iter().map(|case| folder_of(&case.input)).collect();
        let mut packages = Self::default();
        for path in folders.into_iter().map(|folder| project.absolute(folder)).chain(places.clone())
        {
            if let Some(root) =
                Package::root_above(&path).filter(|root| !packages.by_root.contains_key(*root))
            {
                packages.by_root.insert(root.into(), Arc::new(Package::read(root, project)?));
            }
        }
        for package in Vec::from_iter(packages.by_root.values().cloned()) {
            packages.take_cases(&package, found, &places, project);
        }
        Ok(packages)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Package>> {
        self.by_root.values()
    }

    /// The package that holds this path, and what it says of the case there.
    pub fn of(
        &self,
        input: &Path,
        project: &Project,
    ) -> Option<(&Arc<Package>, Option<&CaseSetup>)> {
        if self.by_root.is_empty() {
            return None;
        }
        let package =
            project.absolute(input).ancestors().find_map(|folder| self.by_root.get(folder))?;
        let usual = || {
            package
                .cases
                .first()
                .map(|first| &first.setup)
                .filter(|setup| setup.working_files.is_none())
        };
        Some((package, self.setups.get(input).or_else(usual)))
    }

    fn take_cases(
        &mut self,
        package: &Package,
        found: &mut Found,
        places: &[PathBuf],
        project: &Project,
    ) {
        let is_under = |path: &Path, place: &Path| project.absolute(path).starts_with(place);
        let found_inputs: HashSet<PathBuf> =
            found.cases.iter().map(|case| case.input.clone()).collect();
        let is_asked_for = |input: &Path| {
            found_inputs.contains(input) || places.iter().any(|place| is_under(input, place))
        };
        let own = Vec::from_iter(package.cases.iter().filter(|own| is_asked_for(&own.case.input)));
        // A place that holds none of the package's cases is one of the user's own, and is left alone.
        let is_users = |place: &&PathBuf| {
            !package.data_folder().starts_with(place)
                && !own.iter().any(|own| is_under(&own.case.input, place))
        };
        let users_places = Vec::from_iter(places.iter().filter(is_users));
        let own_inputs: HashSet<&Path> = own.iter().map(|own| &*own.case.input).collect();
        let stays = |path: &Path| {
            !is_under(path, &package.root)
                || !own_inputs.contains(path)
                    && users_places.iter().any(|place| is_under(path, place))
        };
        found.cases.retain(|case| stays(&case.input));
        found.warnings.retain(|(path, _)| stays(path));
        found.rival_answers.retain(|rival| stays(&rival.input));
        let root = project.relative(&package.root);
        found.warnings.extend(
            package.warnings.iter().map(|warning| (root.clone(), project.shorten(warning))),
        );
        let offset = self.score_groups.len();
        for own in own {
            let mut case = own.case.clone();
            case.share.iter_mut().for_each(|share| share.group += offset);
            self.setups.insert(case.input.clone(), own.setup.clone());
            found.cases.push(case);
        }
        for mut group in package.score_groups.iter().cloned() {
            group.members.iter_mut().chain(&mut group.requires).for_each(|index| *index += offset);
            if self.by_root.len() > 1 {
                group.name = Printable::of(format!("{}/{}", root.display(), group.name));
            }
            self.score_groups.push(group);
        }
    }
}
