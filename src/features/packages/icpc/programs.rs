//! A package's validators and its grader.

use std::path::{Path, PathBuf};

use super::folders::{
    ANSWER_VALIDATOR_FOLDER, GRADER_FOLDER, INPUT_VALIDATOR_FOLDERS, OUTPUT_VALIDATOR_FOLDERS,
    visible_entries,
};
use super::languages;
use super::problem::ProblemSettings;
use crate::config::{InputForm, ProgramRef};
use crate::features::packages::package_case::Validator;
use crate::features::scoring::ScoreGroup;
use crate::model::{Location, Notice};
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::{files, paths};

/// These are scripts for other tools, which accept by exiting with 0.
const GRAMMAR_EXTENSIONS: [&str; 2] = ["ctd", "viva"];
const HEADER_EXTENSIONS: [&str; 3] = ["h", "hpp", "md"];

/// Those of the languages that the legacy format lists, and of the shell.
const SOURCE_EXTENSIONS: [&str; 20] = [
    "c", "cc", "cpp", "cxx", "c++", "C", "cs", "go", "hs", "java", "js", "kt", "pas", "php", "py",
    "py2", "py3", "rb", "rs", "sh",
];

pub struct Validators {
    pub of_inputs: Vec<Validator>,
    pub of_answers: Vec<Validator>,
}

pub struct Programs<'a> {
    pub root: &'a Path,
    pub problem: &'a ProblemSettings,
    pub project: &'a Project,
}

impl Programs<'_> {
    /// An output is right only if all of them accept it.
    pub fn output_validators(&self) -> Result<Vec<ProgramRef>> {
        if self.uses_the_default_validator() {
            return Ok(Vec::new());
        }
        for folder in OUTPUT_VALIDATOR_FOLDERS.map(|name| self.root.join(name)) {
            let programs = self.separate_validators_in(&folder)?;
            if programs.len() > 1 {
                if self.problem.is_interactive {
                    fail!(
                        "{} holds several programs, and only one can talk to a solution; put the files of one program in a folder of their own",
                        folder.shown()
                    );
                }
                return Ok(programs);
            }
            if let Some(program) = self.only_program(&folder)? {
                return Ok(vec![program]);
            }
        }
        match &self.problem.call_for_validator {
            Some(key) => Err(key
                .place()
                .unused("this needs an output validator, but the package has none")
                .into()),
            None => Ok(Vec::new()),
        }
    }

    /// In the legacy format each source and each folder there is a program, unless a script builds or runs the whole.
    fn separate_validators_in(&self, folder: &Path) -> Result<Vec<ProgramRef>> {
        let mut entries = visible_entries(folder)?;
        let has_a_script =
            entries.iter().any(|path| path.ends_with("run") || path.ends_with("build"));
        let holds_programs =
            self.problem.is_legacy && folder.ends_with("output_validators") && !has_a_script;
        let is_source = |path: &Path| SOURCE_EXTENSIONS.contains(&paths::extension(path));
        let is_a_program = |path: &Path| {
            is_source(path)
                || path.join("run").exists()
                || files::entries_of(path).any(|entry| is_source(&entry.path()))
        };
        entries.retain(|path| holds_programs && is_a_program(path));
        Ok(entries.iter().map(|path| self.engine(path)).collect())
    }

    /// The later formats use an output validator if there is one, and the legacy format only if told to.
    fn uses_the_default_validator(&self) -> bool {
        self.problem.is_legacy && self.problem.call_for_validator.is_none()
    }

    /// The folders of output validators that [`Self::output_validators`] passes over.
    pub fn unused_output_validators(&self) -> Result<Vec<Notice>> {
        let mut folders = Vec::new();
        for folder in OUTPUT_VALIDATOR_FOLDERS.map(|name| self.root.join(name)) {
            if !visible_entries(&folder)?.is_empty() {
                folders.push(Location::Judging(folder));
            }
        }
        let (used, cause) = if self.uses_the_default_validator() {
            (0, "is not used, since problem.yaml does not say `validation: custom`")
        } else {
            (1, "is not used, since the package has `output_validator` too")
        };
        Ok(folders.into_iter().skip(used).map(|folder| folder.unused(cause)).collect())
    }

    /// The program for the groups that say `grading: custom`, if any does.
    pub fn grader(
        &self,
        groups: &[ScoreGroup],
        notices: &mut Vec<Notice>,
    ) -> Result<Option<ProgramRef>> {
        let folder = self.root.join(GRADER_FOLDER);
        let graded = groups.iter().find(|group| group.grader_arguments.is_some());
        match (graded, self.only_program(&folder)?) {
            (Some(group), None) => fail!(
                "{} has no grader, though the group {} says `grading: custom`",
                folder.shown(),
                group.name
            ),
            (None, Some(_)) => {
                let cause = "is not used, since no scored group says `grading: custom`";
                notices.push(Location::Judging(folder).unverified(cause));
                Ok(None)
            }
            (_, grader) => Ok(grader),
        }
    }

    /// The program in a folder that may hold one, or that may be one.
    fn only_program(&self, folder: &Path) -> Result<Option<ProgramRef>> {
        Ok(match &visible_entries(folder)?[..] {
            [] => None,
            [only] if !only.ends_with("run") && !only.ends_with("build") => Some(self.engine(only)),
            several if several.iter().all(|path| path.is_dir()) => {
                fail!("{} holds several programs, which is not supported", folder.shown())
            }
            _ => Some(self.engine(folder)),
        })
    }

    pub fn validators(&self) -> Result<Validators> {
        Ok(Validators {
            of_inputs: self.validators_in(&INPUT_VALIDATOR_FOLDERS)?,
            of_answers: self.validators_in(&[ANSWER_VALIDATOR_FOLDER])?,
        })
    }

    fn validators_in(&self, folders: &[&str]) -> Result<Vec<Validator>> {
        let mut entries = Vec::new();
        for name in folders {
            entries.extend(visible_entries(&self.root.join(name))?);
        }
        entries.retain(|path| !HEADER_EXTENSIONS.contains(&paths::extension(path)));
        let validator = |path: PathBuf| {
            let is_grammar = GRAMMAR_EXTENSIONS.contains(&paths::extension(&path));
            let mut engine = self.engine(&path);
            engine.hints.runs_among_its_files = true;
            Validator {
                names: [path.file_name(), path.file_stem()]
                    .into_iter()
                    .flatten()
                    .map(|name| name.to_string_lossy().into())
                    .collect(),
                program: engine,
                acceptances: if is_grammar { &[0, 42] } else { &[42] },
                input_form: InputForm::Raw,
                takes_arguments: !is_grammar,
            }
        };
        Ok(entries.into_iter().map(validator).collect())
    }

    fn engine(&self, program: &Path) -> ProgramRef {
        let hints = languages::program_hints(&self.problem.constants);
        ProgramRef { hints, ..ProgramRef::of_path(program, self.project) }
    }
}
