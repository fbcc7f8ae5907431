//! A package's validators.

use std::path::{Path, PathBuf};

use super::problem::Problem;
use crate::config::{EngineRef, InputForm};
use crate::os;
use crate::suite::package::Validator;
use crate::suite::package::metadata::error_at;
use crate::support::error::{Result, fail};
use crate::support::project::Project;
use crate::support::{files, paths};

/// These are scripts for other tools, which accept by exiting with 0.
const GRAMMAR_EXTENSIONS: [&str; 2] = ["ctd", "viva"];
const HEADER_EXTENSIONS: [&str; 3] = ["h", "hpp", "md"];

pub struct Programs<'a> {
    pub root: &'a Path,
    pub problem: &'a Problem,
    pub project: &'a Project,
}

/// What a folder holds, in order, without what is hidden, switched off or compiled.
pub fn visible_entries(folder: &Path) -> Vec<PathBuf> {
    let is_visible = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_left_over = name.starts_with('.') || name.ends_with('~') || name == "__pycache__";
        !is_left_over
            && !matches!(paths::extension(path), "disabled" | "template")
            && !os::files::is_compiled(path)
    };
    let mut entries =
        Vec::from_iter(files::entries_of(folder).map(|entry| entry.path()).filter(is_visible));
    entries.sort();
    entries
}

impl Programs<'_> {
    pub fn output_validator(&self) -> Result<Option<EngineRef>> {
        if self.problem.is_legacy && !self.problem.needs_validator {
            return Ok(None);
        }
        for folder in ["output_validator", "output_validators"].map(|name| self.root.join(name)) {
            let program = match &visible_entries(&folder)[..] {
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

    pub fn input_validators(&self) -> Result<Vec<Validator>> {
        let folders = ["input_validators", "input_format_validators"];
        let entries = folders.iter().flat_map(|name| visible_entries(&self.root.join(name)));
        let validator = |path: PathBuf| {
            let is_grammar = GRAMMAR_EXTENSIONS.contains(&paths::extension(&path));
            Ok(Validator {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                engine: self.engine(&path),
                acceptances: if is_grammar { &[0, 42] } else { &[42] },
                input_form: InputForm::Raw,
            })
        };
        entries
            .filter(|path| !HEADER_EXTENSIONS.contains(&paths::extension(path)))
            .map(validator)
            .collect()
    }

    fn engine(&self, program: &Path) -> EngineRef {
        let constants = Some(self.problem.constants.clone());
        EngineRef { constants, ..EngineRef::of_path(program, self.project) }
    }
}
