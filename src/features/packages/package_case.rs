//! What a package says of one case, and of the validators that read it.

use std::collections::HashMap;
use std::path::Path;

use crate::config::{CaseSetup, InputForm, ProgramRef};
use crate::model::{Case, ExpectedFile};

#[derive(Clone)]
pub struct PackageCase {
    pub case: Case,
    /// Whether its package shows it to contestants.
    pub is_sample: bool,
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
    pub program: ProgramRef,
    /// The exit codes by which it accepts.
    pub acceptances: &'static [i32],
    pub input_form: InputForm,
    /// False for a grammar, which reads stdin and nothing else.
    pub takes_arguments: bool,
}

impl PackageCase {
    /// One with no settings of its own.
    pub fn plain(case: Case, answer_role: AnswerRole) -> Self {
        Self {
            case,
            is_sample: false,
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
