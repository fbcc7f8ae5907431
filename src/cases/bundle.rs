//! A bundle is a folder that declares its own cases and their rules, which users know as a package.
//! This is the seam for its formats.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::options::case::CaseOptions;
use crate::config::{
    BundleBuilds, BundleRules, CaseSetup, HelperLimits, ProgramRef, Rules, Settings,
    icpc_comparison,
};
use crate::model::{Case, Location, Notice, NoticeKind, Role};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::project::Project;
use crate::support::seams::Seams;
use crate::support::search::is_dangling_link;

pub struct BundleFormat {
    /// The file that describes such a bundle.
    pub file_name: &'static str,
    pub is_at: fn(&Path) -> bool,
    /// Whether a folder that is no such bundle has the other parts of one.
    pub has_parts: fn(&Path) -> bool,
    /// Such a bundle has no secret cases, and does not say how the real judge compares.
    pub holds_only_samples: bool,
    pub read: fn(&Path, &Project, &Cancel) -> Result<Bundle>,
}

/// One that is known only so that it can be named.
pub struct ForeignFormat {
    pub name: &'static str,
    /// The files and folders by which it is known.
    pub parts: [&'static str; 2],
}

/// Among a bundle's extras: its problem is interactive, and nothing but a person can play the judge.
pub struct LacksInteractor;

/// Its paths are absolute, but for those of its cases and its notices.
pub struct Bundle {
    pub root: PathBuf,
    /// A path in it leads to the bundle's own cases, and not to any that the user has put there.
    pub data_folder: PathBuf,
    /// What it was read from, such as `problem.yaml (legacy)`.
    pub origin: String,
    /// Words to end its description with.
    pub traits: Vec<String>,
    /// What holds for every case.
    pub options: CaseOptions,
    pub cases: Vec<BundleCase>,
    /// The setup of an input that is none of its cases.
    pub usual_setup: CaseSetup,
    pub builds: Arc<BundleBuilds>,
    pub helper_limits: HelperLimits,
    /// Those that `bless` may take its answers from, the best first. Only that fails if they cannot be read.
    pub right_programs: Result<Vec<ProgramRef>>,
    /// The files that describe it, and those that they name. Some may not exist.
    pub files: Vec<PathBuf>,
    pub notices: Vec<Notice>,
    pub advice: Advice,
    pub extras: Extras,
}

#[derive(Clone)]
pub struct BundleCase {
    pub case: Case,
    pub setup: CaseSetup,
    /// Whether the bundle shows it to everybody.
    pub is_sample: bool,
}

/// What to tell somebody whose bundle lacks something.
pub struct Advice {
    pub without_cases: &'static str,
    pub without_time_limit: &'static str,
}

#[derive(Clone)]
pub struct DescribedBundle {
    pub bundle: Arc<Bundle>,
    /// One line that says how its cases are judged.
    pub description: String,
}

impl BundleFormat {
    pub fn at(folder: &Path, seams: Seams) -> Option<&'static Self> {
        seams.all::<Self>().find(|format| (format.is_at)(folder))
    }
}

pub fn is_folder_of_samples(folder: &Path, seams: Seams) -> bool {
    seams.all::<BundleFormat>().any(|format| format.holds_only_samples && (format.is_at)(folder))
}

/// The root of the bundle that is at this absolute path, or above it.
pub fn bundle_above(path: &Path, seams: Seams) -> Option<&Path> {
    path.ancestors().find(|folder| BundleFormat::at(folder, seams).is_some())
}

/// What to say of a folder that is not read as a bundle, though it has much of one.
pub fn half_bundle_at(folder: &Path, Settings { project, seams, .. }: &Settings) -> Option<Notice> {
    let is_here =
        |format: &&ForeignFormat| format.parts.iter().all(|part| folder.join(part).exists());
    if let Some(ForeignFormat { name, .. }) = seams
        .all::<ForeignFormat>()
        .find(is_here)
        .filter(|_| BundleFormat::at(folder, *seams).is_none())
    {
        let cause = format!(
            "is a {name} task, which is not supported, so its limits, subtasks and checker are not used"
        );
        return Some(
            Location::Judging(project.relative(folder)).notice(NoticeKind::HALF_PACKAGE, cause),
        );
    }
    let format = seams.all::<BundleFormat>().find(|format| (format.has_parts)(folder))?;
    let file = folder.join(format.file_name);
    if is_dangling_link(&file) {
        return Some(Location::file(project.relative(file)).dangling());
    }
    let lack = if file.is_file() { "tests" } else { format.file_name };
    let cause = format!("looks like a package, but has no {lack}, so it was not read as one");
    let place = Location::Judging(project.relative(folder));
    BundleFormat::at(folder, *seams)
        .is_none()
        .then(|| place.notice(NoticeKind::HALF_PACKAGE, cause))
}

impl Bundle {
    /// Its layer of the rules of a case.
    pub fn rules(&self, setup: &CaseSetup) -> BundleRules {
        BundleRules::new(&self.options, setup, &self.builds, self.helper_limits)
    }

    /// `rules` are those that its cases get, in which flags and the config have had their say.
    pub fn described(self: &Arc<Self>, rules: Option<&Rules>, seams: Seams) -> DescribedBundle {
        let name = self.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut parts = vec![name, self.origin.clone()];
        if let Some(rules) = rules {
            let is_worth_saying =
                rules.judging.uses_a_program() || !is_folder_of_samples(&self.root, seams);
            parts.extend(judging(rules).into_iter().filter(|_| is_worth_saying));
            let passes =
                self.options.max_passes.map(|_| rules.max_passes).filter(|&count| count > 1);
            parts.extend(passes.map(|count| format!("{count} passes")));
            let io_files = rules.invocation.io_files.as_ref();
            parts.extend(io_files.map(|names| format!("{} and {}", names.input, names.output)));
            parts.extend(self.options.time_limit.map(|_| rules.limits.time.to_string()));
            parts.push(rules.limits.memory.to_string());
        }
        parts.extend(self.traits.iter().cloned());
        DescribedBundle { bundle: self.clone(), description: parts.join(" · ") }
    }
}

fn judging(rules: &Rules) -> Vec<String> {
    if !rules.judging.uses_a_program() {
        let is_default = icpc_comparison(&rules.checker_args) == Ok(rules.comparison);
        let default = format!("default comparison {}", rules.checker_args.join(" "));
        return vec![if is_default { default.trim_end() } else { "caserun's comparison" }.into()];
    }
    let judges =
        [(Role::Interactor, rules.judging.interactor()), (Role::Checker, rules.judging.checker())];
    let by_file_name = |(role, named): (Role, Option<&ProgramRef>)| {
        Some(format!("{role} {}", named?.text.rsplit('/').next()?))
    };
    judges.into_iter().filter_map(by_file_name).collect()
}
