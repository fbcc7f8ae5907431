//! The ICPC problem package format: legacy, 2023-07 and 2025-09.

mod data;
mod data_folder;
mod domjudge;
mod folders;
mod group_file;
mod languages;
mod legacy_scoring;
mod limits;
mod probes;
mod problem;
pub mod programs;
mod recipe;
mod scoring;
mod source_marks;
mod submission_keys;
mod submissions;
mod usual_verdicts;

use std::num::NonZeroU32;
use std::path::Path;

use self::data::DataReader;
use self::data_folder::Folder;
use self::problem::ProblemSettings;
use self::programs::Programs;
use self::submissions::Submissions;
use super::package::Package;
use super::package_case::PackageCase;
use crate::config::options::CaseOptions;
use crate::config::{CompareChoice, Protocol, installed_pypy};
use crate::model::Marking;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::project::Project;

pub use folders::{FILE_NAME, has_parts, is_at};

use crate::support::paths::Shown;

pub fn read(root: &Path, project: &Project, cancel: &Cancel) -> Result<Package> {
    let mut notices = Vec::new();
    let problem = ProblemSettings::read(&root.join(FILE_NAME), &mut notices)?;
    let unsupported = root.join("static_validator");
    if !folders::visible_entries(&unsupported)?.is_empty() {
        fail!("{} is not supported; --no-package ignores the package", unsupported.shown());
    }
    let programs = Programs { root, problem: &problem, project };
    let options = options(&problem, &programs)?;
    let validators = programs.validators()?;
    let data_folder = root.join("data");
    let mut reader =
        DataReader::new(&data_folder, &problem, &options, &validators, project, cancel)?;
    let top = reader.top()?;
    let mut secret = reader.child(&top, "secret")?;
    reader.require_cases(&mut secret);
    let secret_groups = secret.groups();
    let usual_setup = reader.setup_of(&secret.settings)?;
    let mut data = Folder { children: vec![reader.child(&top, "sample")?, secret], ..top.clone() };
    let score_groups = if problem.is_scored {
        scoring::groups(&mut data, &problem, &mut notices)?
    } else {
        Vec::new()
    };
    let grader = programs.grader(&score_groups, &mut notices)?;
    let mut probes = probes::in_their_folders(&mut reader, &top)?;
    data.children[0].all_cases().into_iter().for_each(|declared| declared.is_sample = true);
    probes::hold_samples_to_their_answers(&mut data.children[0], project);
    let mut cases = Vec::from_iter(data.all_cases().into_iter().map(|case| case.clone()));
    cases.sort_by(|a, b| a.case.input.cmp(&b.case.input));
    if !problem.is_interactive && !problem.is_multi_pass {
        probes.extend(probes::of_shown_outputs(&cases, project));
    }
    let is_unbounded =
        |declared: &PackageCase| declared.case.marking == Marking::AtMost(f64::INFINITY);
    if options.compare.is_some() && cases.iter().any(is_unbounded) {
        fail!("{} has unbounded scores, but no output validator to give them", root.shown());
    }
    let recipe = recipe::read(root, &problem, reader.for_recipe(), project);
    notices.extend(recipe.iter().flat_map(|recipe| recipe::shortfall(root, recipe, project)));
    let (mut files, unread_data) = reader.finish();
    files.extend(problem.files().chain([submissions::settings_file(root)]));
    notices.extend(unread_data);
    notices.extend(folders::unread_parts(root)?);
    notices.extend(folders::programs_without_source(root)?);
    notices.extend(programs.unused_output_validators()?);
    let includes = languages::includes(root, &problem.constants, &mut notices)?;
    // Judges run Python on PyPy, so a package's time limit holds only there.
    let python = installed_pypy();
    let submissions = Submissions {
        root,
        problem: &problem,
        cases: &cases,
        secret_groups: &secret_groups,
        project,
        cancel,
        includes: &includes,
        python,
    };
    let (solutions, builds) = submissions.read(&mut notices);
    Ok(Package {
        root: root.into(),
        data_folder,
        origin: format!("{FILE_NAME} ({})", problem.version),
        options,
        builds,
        solutions,
        recipe,
        cases,
        usual_setup,
        score_groups,
        grader,
        input_validators: validators.of_inputs,
        answer_validators: validators.of_answers,
        probes,
        helper_limits: problem.limits.helpers,
        margins: problem.limits.margins,
        files,
        notices,
    })
}

fn options(problem: &ProblemSettings, programs: &Programs) -> Result<CaseOptions> {
    let mut options = CaseOptions {
        time_limit: problem.limits.time,
        memory_limit: Some(problem.limits.memory),
        raw_input: Some(true),
        is_stderr_limited: !problem.is_legacy && !problem.is_interactive,
        ..CaseOptions::default()
    };
    // A dialogue's length is for its interactor to judge.
    options.output_limit = Some(problem.limits.output).filter(|_| !problem.is_interactive);
    let mut validators = programs.output_validators()?.into_iter();
    match validators.next() {
        None => options.compare = Some(CompareChoice::Icpc),
        Some(validator) => {
            let role =
                if problem.is_interactive { &mut options.interactor } else { &mut options.checker };
            *role = Some(validator);
            options.more_checkers = validators.collect();
            options.protocol = Some(Protocol::Icpc);
            options.max_passes =
                NonZeroU32::new(if problem.is_multi_pass { problem.limits.passes } else { 1 });
        }
    }
    Ok(options)
}
