//! All that a package says of itself, whatever its format.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::options::CaseOptions;
use crate::config::{
    EngineRef, HelperLimits, Include, InputForm, MissingAnswerPolicy, PackageBuilds, PackageRules,
    Words,
};
use crate::model::summary::ScoreGroup;
use crate::model::{Case, ExpectedFile, Verdict};
use crate::suite::omission::Omission;
use crate::suite::solutions::{DeclaredSolution, ExpectedVerdicts};
use crate::support::error::Result;
use crate::support::paths;
use crate::support::units::Nanos;

/// Its paths are absolute, but for those of its cases and its omissions.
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
    pub grader: Option<EngineRef>,
    pub input_validators: Vec<Validator>,
    pub answer_validators: Vec<Validator>,
    /// Cases that test the validators and the checker.
    pub probes: Vec<Probe>,
    /// Only the commands that need these fail if they cannot be read.
    pub solutions: Result<Vec<DeclaredSolution>>,
    pub builds: Arc<PackageBuilds>,
    pub helper_limits: HelperLimits,
    pub margins: Margins,
    /// The files that describe it, and those that they name. Some may not exist.
    pub files: Vec<PathBuf>,
    pub omissions: Vec<Omission>,
}

#[derive(Clone)]
pub struct PackageCase {
    pub case: Case,
    pub setup: CaseSetup,
    pub input_validator_arguments: ValidatorArguments,
    pub answer_validator_arguments: ValidatorArguments,
    pub answer_role: AnswerRole,
}

/// What a case's answer file is.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerRole {
    /// A right output, which the checker must accept.
    Output,
    /// Nearly always a right output, though the format lets it be anything.
    LikelyOutput,
    /// Something that only the checker understands.
    ForChecker,
}

/// What a package may set differently for each case.
#[derive(Clone, Default, PartialEq)]
pub struct CaseSetup {
    pub checker_args: Vec<String>,
    /// An absolute path.
    pub working_files: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct ValidatorArguments {
    pub for_all: Vec<String>,
    pub by_name: HashMap<String, Vec<String>>,
}

/// A program that says whether an input or an answer is well formed.
#[derive(Clone)]
pub struct Validator {
    /// Those by which the package may give it arguments.
    pub names: Vec<String>,
    pub engine: EngineRef,
    /// The exit codes by which it accepts.
    pub acceptances: &'static [i32],
    pub input_form: InputForm,
    /// False for a grammar, which reads stdin and nothing else.
    pub takes_arguments: bool,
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
    pub fn right_solutions(&self) -> Result<Vec<&EngineRef>> {
        let is_right =
            |own: &&DeclaredSolution| own.expectations.iter().any(ExpectedVerdicts::demands_a_pass);
        let is_c = |own: &DeclaredSolution| {
            matches!(paths::extension(own.engine.text.as_ref()), "c" | "cc" | "cpp")
        };
        let solutions = self.solutions.as_ref().map_err(Clone::clone)?;
        let mut right = Vec::from_iter(solutions.iter().filter(is_right));
        right.sort_by_key(|own| (!own.is_main, !is_c(own)));
        Ok(right.into_iter().map(|own| &own.engine).collect())
    }

    /// Its layer of the rules of a case.
    pub fn rules(&self, setup: &CaseSetup) -> PackageRules {
        let options = CaseOptions {
            checker_args: Some(Words(setup.checker_args.clone())),
            // A checker that is handed an empty file for an answer may accept anything.
            answers: Some(MissingAnswerPolicy::Required),
            ..self.options.clone()
        };
        PackageRules {
            options,
            working_files: setup.working_files.clone(),
            builds: self.builds.clone(),
            helper_limits: self.helper_limits,
        }
    }
}

impl PackageCase {
    /// One with no settings of its own.
    pub fn plain(case: Case, answer_role: AnswerRole) -> Self {
        Self {
            case,
            setup: CaseSetup::default(),
            input_validator_arguments: ValidatorArguments::default(),
            answer_validator_arguments: ValidatorArguments::default(),
            answer_role,
        }
    }

    /// Absent if the file is.
    pub fn answer(&self) -> Option<&Path> {
        self.case.expectation.files().find(|file| file.is_found()).map(ExpectedFile::path)
    }
}

impl ValidatorArguments {
    pub fn of(&self, validator: &Validator) -> &[String] {
        validator.names.iter().find_map(|name| self.by_name.get(name)).unwrap_or(&self.for_all)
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
) -> Arc<PackageBuilds> {
    let engines = solutions.into_iter().map(|solution| &solution.engine);
    let hints = engines.map(|engine| (engine.path(), engine.hints.clone())).collect();
    Arc::new(PackageBuilds { hints, includes })
}
