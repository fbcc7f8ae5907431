//! A package's validators.

use std::path::{Path, PathBuf};

use super::folders::{INPUT_VALIDATOR_FOLDERS, OUTPUT_VALIDATOR_FOLDERS, visible_entries};
use super::problem::ProblemSettings;
use crate::config::{EngineRef, InputForm};
use crate::suite::omission::{Location, Omission};
use crate::suite::package::contents::Validator;
use crate::suite::package::metadata::error_at;
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::project::Project;

/// These are scripts for other tools, which accept by exiting with 0.
const GRAMMAR_EXTENSIONS: [&str; 2] = ["ctd", "viva"];
const HEADER_EXTENSIONS: [&str; 3] = ["h", "hpp", "md"];

pub struct Programs<'a> {
    pub root: &'a Path,
    pub problem: &'a ProblemSettings,
    pub project: &'a Project,
}

impl Programs<'_> {
    pub fn output_validator(&self) -> Result<Option<EngineRef>> {
        if self.problem.is_legacy && !self.problem.needs_validator {
            return Ok(None);
        }
        for folder in OUTPUT_VALIDATOR_FOLDERS.map(|name| self.root.join(name)) {
            let program = match &visible_entries(&folder)?[..] {
                [] => continue,
                [only] if !only.ends_with("run") && !only.ends_with("build") => only.clone(),
                several if several.iter().all(|path| path.is_dir()) => {
                    fail!("{} holds several validators, which is not supported", folder.display())
                }
                _ => folder,
            };
            return Ok(Some(self.engine(&program)));
        }
        if self.problem.needs_validator {
            let key = if self.problem.is_legacy { "validation" } else { "type" };
            return Err(error_at(
                &self.problem.path,
                key,
                "this needs an output validator, but the package has none",
            ));
        }
        Ok(None)
    }

    /// The folders of output validators that [`Self::output_validator`] passes over.
    pub fn unused_output_validators(&self) -> Result<Vec<Omission>> {
        let mut folders = Vec::new();
        for folder in OUTPUT_VALIDATOR_FOLDERS.map(|name| self.root.join(name)) {
            if !visible_entries(&folder)?.is_empty() {
                folders.push(Location::Judging(folder));
            }
        }
        let (used, cause) = if self.problem.is_legacy && !self.problem.needs_validator {
            (0, "is not used, since problem.yaml does not say `validation: custom`")
        } else {
            (1, "is not used, since the package has `output_validator` too")
        };
        Ok(folders.into_iter().skip(used).map(|folder| folder.unused(cause)).collect())
    }

    pub fn input_validators(&self) -> Result<Vec<Validator>> {
        let mut entries = Vec::new();
        for name in INPUT_VALIDATOR_FOLDERS {
            entries.extend(visible_entries(&self.root.join(name))?);
        }
        entries.retain(|path| !HEADER_EXTENSIONS.contains(&paths::extension(path)));
        let validator = |path: PathBuf| {
            let is_grammar = GRAMMAR_EXTENSIONS.contains(&paths::extension(&path));
            Validator {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                engine: self.engine(&path),
                acceptances: if is_grammar { &[0, 42] } else { &[42] },
                input_form: InputForm::Raw,
            }
        };
        Ok(entries.into_iter().map(validator).collect())
    }

    fn engine(&self, program: &Path) -> EngineRef {
        let constants = Some(self.problem.constants.clone());
        EngineRef { constants, ..EngineRef::of_path(program, self.project) }
    }
}
