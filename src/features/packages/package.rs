//! All that a package says of itself, whatever its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::package_case::{PackageCase, Validator};
use super::recipe::steps::Recipe;
use super::solutions::{DeclaredSolution, ExpectedVerdicts};
use crate::cases::{Advice, Bundle, BundleCase};
use crate::config::options::CaseOptions;
use crate::config::{BundleBuilds, BundleRules, CaseSetup, HelperLimits, Include, ProgramRef};
use crate::features::scoring::ScoreGroup;
use crate::model::{Notice, Verdict};
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::paths;
use crate::support::units::Nanos;

/// Its paths are absolute, but for those of its cases and its notices.
pub struct Package {
    pub root: PathBuf,
    /// The folder from which the package's own rules name its cases.
    pub data_folder: PathBuf,
    /// The file and the version that it was read by, such as `problem.yaml (legacy)`.
    pub origin: String,
    /// What holds for every case.
    pub options: CaseOptions,
    /// In the package's order.
    pub cases: Vec<PackageCase>,
    /// The setup of an input that is none of its cases.
    pub usual_setup: CaseSetup,
    pub score_groups: Vec<ScoreGroup>,
    /// The program for those score groups that have arguments for one.
    pub grader: Option<ProgramRef>,
    pub input_validators: Vec<Validator>,
    pub answer_validators: Vec<Validator>,
    /// Cases that test the validators and the checker.
    pub probes: Vec<Probe>,
    /// Only the commands that need these fail if they cannot be read.
    pub solutions: Result<Vec<DeclaredSolution>>,
    /// Only the commands that need it fail if it cannot be read.
    pub recipe: Option<Result<Recipe>>,
    pub builds: Arc<BundleBuilds>,
    pub helper_limits: HelperLimits,
    pub margins: Margins,
    /// The files that describe it, and those that they name. Some may not exist.
    pub files: Vec<PathBuf>,
    pub notices: Vec<Notice>,
}

pub struct Probe {
    pub kind: ProbeKind,
    pub case: PackageCase,
    /// What the input validators must say of its input, if they are to be asked.
    pub is_input_valid: Option<bool>,
}

#[derive(Clone, PartialEq)]
pub enum ProbeKind {
    /// It is about nothing but its input.
    Input,
    /// An answer validator or the checker must refuse its answer.
    InvalidAnswer,
    /// The checker must give this file, which starts from the project's root, this verdict.
    Output(PathBuf, Verdict),
}

/// How far a time limit must lie from the solutions on each side of it.
#[derive(Clone, Copy)]
pub struct Margins {
    /// The limit is at least this many times the slowest accepted solution.
    pub below: f64,
    /// A slow solution takes at least this many times the limit.
    pub above: f64,
    /// A limit that is derived is a multiple of this.
    pub resolution: Nanos,
}

impl Default for Margins {
    fn default() -> Self {
        Self { below: 2.0, above: 1.5, resolution: Nanos::seconds(1) }
    }
}

impl Package {
    /// The accepted solutions, with the best to write answers with first. That is one that is singled
    /// out, and then one in C or C++, since that is likely to be quick and to build anywhere.
    pub fn right_solutions(&self) -> Result<Vec<&ProgramRef>> {
        let is_right = |solution: &&DeclaredSolution| {
            solution.expectations.iter().any(ExpectedVerdicts::demands_a_pass)
        };
        let is_c = |solution: &DeclaredSolution| {
            matches!(paths::extension(solution.engine.text.as_ref()), "c" | "cc" | "cpp")
        };
        let solutions = self.solutions.as_ref().map_err(Clone::clone)?;
        let mut right = Vec::from_iter(solutions.iter().filter(is_right));
        right.sort_by_key(|solution| (!solution.is_main, !is_c(solution)));
        Ok(right.into_iter().map(|solution| &solution.engine).collect())
    }

    /// The case that has this input. For another input it is the last case, since samples and early
    /// subtasks may be held to more than the rest.
    pub fn case_like(&self, input: &Path) -> Option<&PackageCase> {
        let planned = self.recipe.iter().flatten().flat_map(|recipe| &recipe.steps);
        let mut planned = planned.filter(|step| step.is_validated).map(|step| &step.case);
        let exact = self.cases.iter().find(|declared| declared.case.input == input);
        exact.or(self.cases.last()).or(planned.next_back())
    }

    /// Its layer of the rules of a case.
    pub fn rules(&self, setup: &CaseSetup) -> BundleRules {
        BundleRules::new(&self.options, setup, &self.builds, self.helper_limits)
    }

    /// The part of it that a run needs. It has the whole among its extras.
    pub fn bundle(self: &Arc<Self>) -> Bundle {
        let case = |declared: &PackageCase| BundleCase {
            case: declared.case.clone(),
            setup: declared.setup.clone(),
            is_sample: declared.is_sample,
        };
        let mut extras = Extras::default();
        extras.set(self.clone());
        Bundle {
            root: self.root.clone(),
            data_folder: self.data_folder.clone(),
            origin: self.origin.clone(),
            traits: Vec::from_iter((!self.score_groups.is_empty()).then(|| "scored".into())),
            options: self.options.clone(),
            cases: self.cases.iter().map(case).collect(),
            usual_setup: self.usual_setup.clone(),
            builds: self.builds.clone(),
            helper_limits: self.helper_limits,
            right_programs: self.right_solutions().map(|all| all.into_iter().cloned().collect()),
            files: self.files.clone(),
            notices: self
                .notices
                .iter()
                .filter(|notice| !notice.is_for_the_jury())
                .cloned()
                .collect(),
            advice: Advice {
                without_cases: match self.recipe {
                    Some(_) => "run `caserun generate`",
                    None => "its data may not have been generated yet",
                },
                without_time_limit: "; `caserun verify` derives its own",
            },
            extras,
        }
    }

    /// Absent for a bundle of another feature's.
    pub fn of(bundle: &Bundle) -> Option<&Arc<Self>> {
        bundle.extras.get()
    }
}

impl Probe {
    /// They start from the project's root, and some may not exist.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let output = match &self.kind {
            ProbeKind::Output(file, _) => Some(&**file),
            ProbeKind::Input | ProbeKind::InvalidAnswer => None,
        };
        self.case.case.paths().chain(output)
    }
}

/// So that a package's solution is built in the same way however a command names it.
pub fn builds_of<'a>(
    solutions: impl IntoIterator<Item = &'a DeclaredSolution>,
    includes: Vec<Include>,
) -> Arc<BundleBuilds> {
    let engines = solutions.into_iter().map(|solution| &solution.engine);
    let hints = engines.map(|engine| (engine.path(), engine.hints.clone())).collect();
    Arc::new(BundleBuilds { hints, includes })
}
