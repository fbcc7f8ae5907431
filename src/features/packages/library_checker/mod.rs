//! Library Checker's problems, as their `info.toml` describes them.

pub mod info;
mod reader;
mod recipe;
mod solutions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::info::InfoFile;
use self::reader::Reader;
use self::solutions::MAIN_SOLUTION;
use super::metadata::Positive;
use super::package::{Margins, Package, builds_of};
use super::package_case::{PackageCase, Validator};
use super::recipe::steps::absent_cases;
use super::solutions::DeclaredSolution;
use crate::config::options::CaseOptions;
use crate::config::{CaseSetup, HelperLimits, InputForm};
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::project::Project;
use crate::support::units::ByteSize;
use crate::support::{files, paths};

pub const FILE_NAME: &str = "info.toml";
/// The judge has this limit for every problem.
const MEMORY_LIMIT: ByteSize = ByteSize::mib(1024);

/// Other tools have an `info.toml` too.
pub fn is_at(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() && folder.join("gen").is_dir() && folder.join("sol").is_dir()
}

pub fn has_parts(folder: &Path) -> bool {
    folder.join("verifier.cpp").exists() && folder.join("sol").join(MAIN_SOLUTION).exists()
}

pub fn read(root: &Path, project: &Project, _: &Cancel) -> Result<Package> {
    let file = InfoFile::read(&root.join(FILE_NAME))?;
    let common = root.ancestors().map(|above| above.join("common")).find(|path| path.is_dir());
    let reader = Reader { root, info: file.parse()?, file, common, project };
    let Reader { info, file, .. } = &reader;
    let Some(seconds) = Positive::parse(&info.timelimit.get_ref().to_string()) else {
        let cause = format!("`timelimit` must be {}", Positive::SHAPE);
        return Err(file.place(&info.timelimit).unused(cause).into());
    };
    let recipe = reader.recipe()?;
    let mut cases = Vec::from_iter(recipe.steps.iter().map(|step| step.case.clone()));
    let solutions = reader.solutions();
    let mut notices = file.unknown_keys();
    notices.extend(reader.undeclared_files(&cases, &solutions));
    let whole_file = Location::Setting(file.path.clone(), None);
    notices.extend(absent_cases(&recipe.steps, project).map(|cause| whole_file.absent(cause)));
    cases.retain(|declared| project.absolute(&declared.case.input).exists());
    let named = |name: &Option<String>, usual| root.join(name.as_deref().unwrap_or(usual));
    let verifier = Validator {
        names: Vec::new(),
        program: reader.program(&named(&info.verifier, "verifier.cpp")),
        acceptances: &[0],
        input_form: InputForm::Raw,
        takes_arguments: false,
    };
    Ok(Package {
        root: root.into(),
        data_folder: root.into(),
        origin: format!("{FILE_NAME} (Library Checker)"),
        options: CaseOptions {
            time_limit: Some(seconds.seconds()),
            memory_limit: Some(MEMORY_LIMIT),
            raw_input: Some(true),
            checker: Some(reader.program(&named(&info.checker, "checker.cpp"))),
            ..CaseOptions::default()
        },
        cases,
        usual_setup: CaseSetup::default(),
        score_groups: Vec::new(),
        grader: None,
        input_validators: vec![verifier],
        answer_validators: Vec::new(),
        probes: Vec::new(),
        builds: builds_of(&solutions, Vec::new()),
        solutions: Ok(solutions),
        recipe: Some(Ok(recipe)),
        helper_limits: HelperLimits::default(),
        // The format asks only that each solution is on its own side of the limit.
        margins: Margins { below: 1.0, above: 1.0, ..Margins::default() },
        files: Vec::new(),
        notices,
    })
}

impl Reader<'_> {
    /// Inputs and solutions that lie among the declared ones.
    fn undeclared_files(
        &self,
        cases: &[PackageCase],
        solutions: &[DeclaredSolution],
    ) -> Vec<Notice> {
        let inputs = cases.iter().map(|declared| self.project.absolute(&declared.case.input));
        let declared: HashSet<PathBuf> =
            inputs.chain(solutions.iter().map(|solution| solution.engine.path())).collect();
        let undeclared = |folder: &str, extensions: &[&str]| {
            let mut found = Vec::from_iter(
                files::entries_of(&self.root.join(folder)).map(|entry| entry.path()),
            );
            found.retain(|path| {
                extensions.contains(&paths::extension(path)) && !declared.contains(path)
            });
            found.sort();
            found.into_iter().map(Location::File)
        };
        let cause = "is not in info.toml, so it was not run";
        let inputs = undeclared("in", &["in"]).map(|place| place.unused(cause));
        inputs
            .chain(undeclared("sol", &["cpp", "py"]).map(|place| place.unverified(cause)))
            .collect()
    }
}
