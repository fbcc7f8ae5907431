//! The ICPC problem package format: legacy, 2023-07 and 2025-09.

mod data;
mod domjudge;
mod folders;
mod group_file;
mod problem;
mod programs;
mod scoring;
mod submissions;
mod usual_verdicts;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use data::{DataReader, Folder};
use problem::ProblemSettings;
use programs::Programs;
use submissions::Submissions;

use super::contents::{Package, PackageCase, Probe, ProbeKind};
use crate::config::options::CaseOptions;
use crate::config::{CompareChoice, Protocol};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::project::Project;

pub use folders::{FILE_NAME, has_parts, is_at};

const UNSUPPORTED_FOLDERS: [&str; 2] = ["include", "static_validator"];
const PROBE_FOLDERS: [(&str, ProbeKind); 5] = [
    ("invalid_input", ProbeKind::InvalidInput),
    ("invalid_inputs", ProbeKind::InvalidInput),
    ("invalid_output", ProbeKind::InvalidOutput),
    ("invalid_outputs", ProbeKind::InvalidOutput),
    ("valid_output", ProbeKind::ValidOutput),
];

pub fn read(root: &Path, project: &Project, cancel: &Cancel) -> Result<Package> {
    let problem = ProblemSettings::read(&root.join(FILE_NAME))?;
    for folder in UNSUPPORTED_FOLDERS.map(|name| root.join(name)) {
        if !folders::visible_entries(&folder)?.is_empty() {
            fail!("{} is not supported; --no-package ignores the package", folder.display());
        }
    }
    let programs = Programs { root, problem: &problem, project };
    let options = options(&problem, &programs)?;
    let validators = programs.input_validators()?;
    let data_folder = root.join("data");
    let mut reader =
        DataReader::new(&data_folder, &problem, &options, &validators, project, cancel)?;
    let top = reader.top()?;
    let mut secret = reader.child(&top, "secret")?;
    reader.require_cases(&mut secret);
    let usual_setup = reader.setup_of(&secret.settings);
    let mut data = Folder { children: vec![reader.child(&top, "sample")?, secret], ..top.clone() };
    let mut omissions = problem.omissions.clone();
    let score_groups = if problem.is_scored {
        scoring::groups(&mut data, &problem, &mut omissions)?
    } else {
        Vec::new()
    };
    let mut probes = Vec::new();
    for (name, kind) in PROBE_FOLDERS {
        let probe = |case: &mut PackageCase| Probe { kind, case: case.clone() };
        probes.extend(reader.child(&top, name)?.all_cases().into_iter().map(probe));
    }
    let mut cases = Vec::from_iter(data.all_cases().into_iter().map(|case| case.clone()));
    cases.sort_by(|a, b| a.case.input.cmp(&b.case.input));
    let (mut files, unread_data) = reader.finish();
    files.extend(problem.files().chain([submissions::settings_file(root)]));
    let of_probes = probes
        .iter()
        .flat_map(|probe| probe.case.case.paths().map(PathBuf::from).chain(probe.output()));
    files.extend(of_probes.map(|path| project.absolute(path)));
    omissions.extend(unread_data);
    omissions.extend(folders::unread_parts(root)?);
    omissions.extend(folders::programs_without_source(root)?);
    omissions.extend(programs.unused_output_validators()?);
    let submissions = Submissions { root, problem: &problem, cases: &cases, project, cancel };
    Ok(Package {
        root: root.into(),
        data_folder,
        origin: format!("{FILE_NAME} ({})", problem.version),
        options,
        solutions: submissions.solutions(&mut omissions),
        variants: submissions.variants(),
        cases,
        usual_setup,
        score_groups,
        accepts_partial_marks: true,
        validators,
        probes,
        margins: problem.margins,
        files,
        omissions,
    })
}

fn options(problem: &ProblemSettings, programs: &Programs) -> Result<CaseOptions> {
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
