//! The cases that test a package's validators, and not its solutions.

use super::data::DataReader;
use super::data_folder::Folder;
use crate::features::packages::package::{Probe, ProbeKind};
use crate::features::packages::package_case::{AnswerRole, PackageCase};
use crate::model::Verdict;
use crate::support::error::Result;
use crate::support::project::Project;

#[derive(Clone, Copy)]
enum FiledAs {
    InvalidInput,
    InvalidAnswer,
    InvalidOutput,
    ValidOutput,
    /// An invalid answer if it has one, and otherwise an invalid input.
    Bad,
}

impl FiledAs {
    fn settled(self, declared: &PackageCase, project: &Project) -> Self {
        match self {
            Self::Bad if project.absolute(declared.case.input.with_extension("ans")).exists() => {
                Self::InvalidAnswer
            }
            other => other,
        }
    }
}

/// Those of answers are BAPCtools' own, as is the older `bad`.
const FOLDERS: [(&str, FiledAs); 8] = [
    ("bad", FiledAs::Bad),
    ("invalid_input", FiledAs::InvalidInput),
    ("invalid_inputs", FiledAs::InvalidInput),
    ("invalid_answer", FiledAs::InvalidAnswer),
    ("invalid_answers", FiledAs::InvalidAnswer),
    ("invalid_output", FiledAs::InvalidOutput),
    ("invalid_outputs", FiledAs::InvalidOutput),
    ("valid_output", FiledAs::ValidOutput),
];
/// With these, BAPCtools asks an output validator to be as strict as an answer needs.
const STRICT_FLAGS: [&str; 2] = ["case_sensitive", "space_change_sensitive"];

/// `top` is the folder `data`.
pub fn in_their_folders(reader: &mut DataReader, top: &Folder) -> Result<Vec<Probe>> {
    let mut probes = Vec::new();
    for (name, filed_as) in FOLDERS {
        let mut folder = reader.child(top, name)?;
        probes.extend(
            folder
                .all_cases()
                .into_iter()
                .map(|case| probe(case.clone(), filed_as.settled(case, reader.project))),
        );
    }
    Ok(probes)
}

fn probe(mut case: PackageCase, filed_as: FiledAs) -> Probe {
    let output = case.case.input.with_extension("out");
    let kind = match filed_as {
        FiledAs::InvalidInput | FiledAs::Bad => ProbeKind::Input,
        FiledAs::InvalidAnswer => {
            case.setup.checker_args.splice(..0, STRICT_FLAGS.map(String::from));
            ProbeKind::InvalidAnswer
        }
        FiledAs::InvalidOutput => ProbeKind::Output(output, Verdict::WrongAnswer),
        FiledAs::ValidOutput => ProbeKind::Output(output, Verdict::Accepted),
    };
    Probe { is_input_valid: Some(kind != ProbeKind::Input), kind, case }
}

/// An `.out` beside a case is the output that solvers are shown, so it must be right.
pub fn of_shown_outputs(cases: &[PackageCase], project: &Project) -> Vec<Probe> {
    let has_output = |declared: &&PackageCase| {
        project.absolute(declared.case.input.with_extension("out")).exists()
    };
    let of_case = |declared: &PackageCase| Probe {
        is_input_valid: None,
        ..probe(declared.clone(), FiledAs::ValidOutput)
    };
    cases.iter().filter(has_output).map(of_case).collect()
}

/// Solvers are shown a sample's answer as its output, unless another file is there to be shown.
pub fn hold_samples_to_their_answers(sample: &mut Folder, project: &Project) {
    for declared in sample.all_cases() {
        let exists =
            |extension| project.absolute(declared.case.input.with_extension(extension)).exists();
        if declared.answer_role == AnswerRole::LikelyOutput
            && !exists("out")
            && !exists("ans.statement")
        {
            declared.answer_role = AnswerRole::Output;
        }
    }
}
