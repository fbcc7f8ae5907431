//! Gathering the cases at some paths. In a bundle they are those that it declares, and elsewhere
//! those that the layouts find.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exclusion::exclude;
use crate::cases::bundle::{Bundle, BundleCase, BundleFormat, bundle_above, half_bundle_at};
use crate::cases::discovery::discover;
use crate::cases::discovery::found::Found;
use crate::config::{CaseSetup, Settings};
use crate::model::{Case, Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::extras::Extras;
use crate::support::paths::{Shown, folder_of};
use crate::support::project::Project;

pub struct Gathered {
    pub found: Found,
    pub bundles: Bundles,
    /// They go on to the summary.
    pub extras: Extras,
}

/// The cases at these paths have been found, and no filter has left any out.
pub struct AfterGathering(pub fn(&mut Gathered, &[PathBuf], &Settings, &Cancel) -> Result<()>);

/// The bundles of one run.
#[derive(Default)]
pub struct Bundles {
    by_root: BTreeMap<PathBuf, Arc<Bundle>>,
    /// By each declared case's input, whether or not it was asked for.
    declared: HashMap<PathBuf, BundleCase>,
}

/// The absolute paths that were asked for, each with whether it leads to a bundle's own cases.
type Places = HashMap<PathBuf, bool>;

impl Gathered {
    fn new(found: Found, bundles: Bundles) -> Self {
        Self { found, bundles, extras: Extras::default() }
    }

    pub fn at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let mut gathered = Self::all_at(paths, settings, cancel)?;
        exclude(&mut gathered.found, settings);
        Ok(gathered)
    }

    /// Like [`Self::at`], before anything is excluded.
    fn all_at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        if !settings.selection.reads_bundles {
            let found = discover(paths, |_| false, settings, cancel)?;
            return Ok(Self::new(found, Bundles::default()));
        }
        let mut bundles = Bundles::default();
        let mut places: Places = paths.iter().map(|path| (project.absolute(path), false)).collect();
        bundles.read_above(paths.iter().chain(&settings.selection.rules_of), settings, cancel)?;
        bundles.claim(&mut places, project);
        let mut others = paths.to_vec();
        others.retain(|path| !places[&project.absolute(path)]);
        let mut found = discover(
            &others,
            |folder| BundleFormat::at(folder, settings.seams).is_some(),
            settings,
            cancel,
        )?;
        found.notices.extend(half_bundles_above(&found.cases, settings));
        for root in std::mem::take(&mut found.bundle_roots) {
            match bundles.read_met(&root, settings, cancel) {
                Err(Error::Failed(_)) if settings.excludes(&root) => {
                    found.other_excluded.push(project.relative(&root))
                }
                notice => found.notices.extend(notice?),
            }
            places.insert(root, true);
        }
        let mut gathered = Self::new(found, bundles);
        gathered.add_declared_cases(&places, project);
        gathered.follow_ruling_case(settings);
        Ok(gathered)
    }

    pub fn of_bundle(bundle: Arc<Bundle>, project: &Project) -> Self {
        let places = Places::from([(bundle.root.clone(), true)]);
        let by_root = BTreeMap::from([(bundle.root.clone(), bundle)]);
        let mut gathered = Self::new(Found::default(), Bundles { by_root, ..Bundles::default() });
        gathered.add_declared_cases(&places, project);
        gathered
    }

    /// With just one case, which is taken to have an answer.
    pub fn of_input(input: &Path, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let input = settings.project.relative(input);
        let is_file = settings.project.absolute(&input).is_file();
        let mut gathered =
            Self::all_at(&Vec::from_iter(is_file.then(|| input.clone())), settings, cancel)?;
        if !is_file && settings.selection.reads_bundles && settings.selection.rules_of.is_none() {
            gathered.bundles.read_above([&input], settings, cancel)?;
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
                first.shown()
            )));
        }
        let why = if let Some(bundle) = self.bundles.all().find(|bundle| bundle.cases.is_empty()) {
            let root = project.relative(&bundle.root);
            let advice = bundle.advice.without_cases;
            format!("the package {} has no cases; {advice}", root.shown())
        } else if let Some(absent) = notices.iter().find(|notice| notice.is_of_an_absent_file()) {
            format!("there are no cases; {absent}")
        } else {
            advice.clone().unwrap_or_default()
        };
        Err(Error::NoCases(why))
    }

    /// Adds those of each bundle's cases and notices that lie at the `places`.
    fn add_declared_cases(&mut self, places: &Places, project: &Project) {
        let Self { found, bundles: Bundles { by_root, declared }, .. } = self;
        let is_asked_for = |path: &Path| {
            project.absolute(path).ancestors().find_map(|place| places.get(place)) == Some(&true)
        };
        for bundle in by_root.values() {
            for entry in bundle.cases.iter().cloned() {
                if entry.case.paths().any(is_asked_for) {
                    found.cases.push(entry.case.clone());
                }
                declared.insert(entry.case.input.clone(), entry);
            }
            let is_wanted = |notice: &&Notice| notice.file().is_none_or(is_asked_for);
            found.notices.extend(bundle.notices.iter().filter(is_wanted).cloned());
        }
    }

    /// Under `--rules-of` a bundle's case, every input gets that case's arguments and points.
    fn follow_ruling_case(&mut self, settings: &Settings) {
        let Some(BundleCase { case: ruling, .. }) = self.bundles.ruling_case(settings) else {
            return;
        };
        for case in &mut self.found.cases {
            case.arguments = ruling.arguments.clone();
            case.points = ruling.points;
            case.extras = ruling.extras.clone();
            case.marking = ruling.marking;
        }
    }
}

impl Bundles {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Bundle>> {
        self.by_root.values()
    }

    pub fn declared(&self, input: &Path) -> Option<&BundleCase> {
        self.declared.get(input)
    }

    /// The one that `--rules-of` names.
    pub fn ruling_case(&self, settings: &Settings) -> Option<&BundleCase> {
        self.declared(settings.selection.rules_of.as_ref()?)
    }

    /// The bundle that holds this path, and what it says of a case there.
    pub fn of(&self, input: &Path, project: &Project) -> Option<(&Arc<Bundle>, &CaseSetup)> {
        if self.by_root.is_empty() {
            return None;
        }
        let bundle =
            project.absolute(input).ancestors().find_map(|folder| self.by_root.get(folder))?;
        Some((
            bundle,
            self.declared.get(input).map_or(&bundle.usual_setup, |declared| &declared.setup),
        ))
    }

    fn read_above<'a>(
        &mut self,
        paths: impl IntoIterator<Item = &'a PathBuf>,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<()> {
        let absolute = paths.into_iter().map(|path| settings.project.absolute(path));
        let folders: BTreeSet<PathBuf> = absolute
            .map(|path| if path.is_dir() { path } else { folder_of(&path).into() })
            .collect();
        for root in folders.iter().filter_map(|folder| bundle_above(folder, settings.seams)) {
            self.read(root, settings, cancel)?;
        }
        Ok(())
    }

    /// For a bundle that a search has met. A template or the like may be unreadable, and is only a
    /// warning as long as it holds no cases.
    fn read_met(
        &mut self,
        root: &Path,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Option<Notice>> {
        let project = &settings.project;
        let Err(error) = self.read(root, settings, cancel) else { return Ok(None) };
        if !discover(&[root.into()], |_| false, settings, cancel)?.cases.is_empty() {
            return Err(error);
        }
        let cause = format!("was left out: {}", project.shorten(&error.to_string()));
        Ok(Some(Location::file(project.relative(root)).unused(cause)))
    }

    fn read(&mut self, root: &Path, settings: &Settings, cancel: &Cancel) -> Result<()> {
        if !self.by_root.contains_key(root)
            && let Some(format) = BundleFormat::at(root, settings.seams)
        {
            self.by_root
                .insert(root.into(), Arc::new((format.read)(root, &settings.project, cancel)?));
        }
        Ok(())
    }

    /// Marks the places that lead to a bundle's cases. Any other place in a bundle holds cases of
    /// the user's own.
    fn claim(&self, places: &mut Places, project: &Project) {
        for bundle in self.all() {
            let of_cases = bundle.cases.iter().flat_map(|declared| declared.case.paths());
            let of_cases = of_cases.map(|path| project.absolute(path)).filter(|path| path.exists());
            for path in of_cases.chain([bundle.data_folder.clone()]) {
                for place in path.ancestors().take_while(|place| place.starts_with(&bundle.root)) {
                    places.entry(place.into()).and_modify(|is_claimed| *is_claimed = true);
                }
            }
        }
    }
}

/// The cases of half a bundle are found by their names, and would be judged without its checker.
fn half_bundles_above(cases: &[Case], settings: &Settings) -> Vec<Notice> {
    let project = &settings.project;
    let mut folders = Vec::from_iter(cases.iter().map(|case| folder_of(&case.input)));
    folders.dedup_by_key(|folder| folder.as_os_str());
    let folders = Vec::from_iter(folders.into_iter().map(|folder| project.absolute(folder)));
    let above = folders.iter().flat_map(|folder| folder.ancestors());
    let roots: BTreeSet<&Path> = above
        .filter(|folder| folder.ends_with("data") || folder.ends_with("tests"))
        .map(folder_of)
        .collect();
    roots.into_iter().filter_map(|root| half_bundle_at(root, settings)).collect()
}
