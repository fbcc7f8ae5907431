//! The ICPC problem package format: legacy, 2023-07 and 2025-09.

mod data;
mod problem;
mod programs;
mod scoring;
mod submissions;

use std::num::NonZeroU32;
use std::path::Path;

use data::{DataReader, Folder};
use problem::Problem;
use programs::Programs;
pub use submissions::{python_of, solutions};

use super::{Format, Package, PackageCase, Probe, ProbeKind};
use crate::config::options::CaseOptions;
use crate::config::{CompareChoice, Protocol};
use crate::support::error::{Result, fail};
use crate::support::project::Project;

const FILE_NAME: &str = "problem.yaml";
/// Other tools have a `problem.yaml` too, but none of these beside it.
const SIGNS: [&str; 5] =
    ["data/sample", "data/secret", "submissions", "problem_statement", "statement"];
const UNSUPPORTED_FOLDERS: [&str; 2] = ["include", "static_validator"];
const PROBE_FOLDERS: [(&str, ProbeKind); 5] = [
    ("invalid_input", ProbeKind::InvalidInput),
    ("invalid_inputs", ProbeKind::InvalidInput),
    ("invalid_output", ProbeKind::InvalidOutput),
    ("invalid_outputs", ProbeKind::InvalidOutput),
    ("valid_output", ProbeKind::ValidOutput),
];

pub fn is_at(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() && SIGNS.iter().any(|sign| folder.join(sign).is_dir())
}

pub fn read(root: &Path, project: &Project) -> Result<Package> {
    let problem = Problem::read(&root.join(FILE_NAME))?;
    for folder in UNSUPPORTED_FOLDERS.map(|name| root.join(name)) {
        if !programs::visible_entries(&folder).is_empty() {
            fail!("{} is not supported; --no-package ignores the package", folder.display());
        }
    }
    let programs = Programs { root, problem: &problem, project };
    let options = options(&problem, &programs)?;
    let mut reader = DataReader {
        data: root.join("data"),
        project,
        common_checker_args: &problem.validator_flags,
        is_compared: options.compare.is_some(),
        warnings: problem.warnings.clone(),
    };
    let top = reader.top()?;
    let mut data = Folder {
        children: vec![reader.child(&top, "sample")?, reader.child(&top, "secret")?],
        ..top.clone()
    };
    let score_groups =
        if problem.is_scored { scoring::groups(&mut data, &problem)? } else { Vec::new() };
    let mut probes = Vec::new();
    for (name, kind) in PROBE_FOLDERS {
        let probe = |case: &mut PackageCase| Probe { kind, case: case.clone() };
        probes.extend(reader.child(&top, name)?.all_cases().into_iter().map(probe));
    }
    let mut cases = Vec::from_iter(data.all_cases().into_iter().map(|case| case.clone()));
    cases.sort_by(|a, b| a.case.input.cmp(&b.case.input));
    Ok(Package {
        root: root.into(),
        format: Format::Icpc { is_legacy: problem.is_legacy },
        origin: format!("{FILE_NAME} ({})", problem.version),
        options,
        cases,
        score_groups,
        validators: programs.input_validators()?,
        probes,
        margins: problem.margins,
        warnings: reader.warnings,
    })
}

fn options(problem: &Problem, programs: &Programs) -> Result<CaseOptions> {
    let mut options = CaseOptions {
        time_limit: problem.time_limit,
        memory_limit: Some(problem.memory),
        ..CaseOptions::default()
    };
    // A dialogue's length is for its interactor to judge.
    options.output_limit = Some(problem.output).filter(|_| !problem.is_interactive);
    match programs.output_validator()? {
        None => options.compare = Some(CompareChoice::Icpc),
        Some(validator) => {
            let role =
                if problem.is_interactive { &mut options.interactor } else { &mut options.checker };
            *role = Some(validator);
            options.protocol = Some(Protocol::Icpc);
            options.max_passes = NonZeroU32::new(problem.passes);
        }
    }
    Ok(options)
}
