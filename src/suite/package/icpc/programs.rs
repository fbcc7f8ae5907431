//! A package's validators.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::problem::Problem;
use crate::config::{EngineRef, InputForm};
use crate::os;
use crate::suite::package::Validator;
use crate::suite::package::metadata::error_at;
use crate::support::digest::digest;
use crate::support::error::{Context, Result, fail};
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
            return self.engine(&program).map(Some);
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
                engine: self.engine(&path)?,
                acceptances: if is_grammar { &[0, 42] } else { &[42] },
                input_form: InputForm::Raw,
            })
        };
        entries
            .filter(|path| !HEADER_EXTENSIONS.contains(&paths::extension(path)))
            .map(validator)
            .collect()
    }

    /// A program that uses constants, or builds itself in place, is copied to the state folder.
    fn engine(&self, program: &Path) -> Result<EngineRef> {
        let mut needs_copy = program.join("build").is_file();
        let mut contents = Vec::new();
        if needs_copy || !self.problem.constants.is_empty() {
            for path in files::files_under(program)? {
                let original =
                    std::fs::read(&path).context(|| format!("cannot read {}", path.display()))?;
                let filled = self
                    .problem
                    .constants
                    .iter()
                    .fold(original.clone(), |text, (name, value)| text.replace(name, value));
                needs_copy |= filled != original;
                contents.push((path, filled));
            }
        }
        let place = if needs_copy { self.copy(program, &contents)? } else { program.into() };
        Ok(EngineRef::of_path(&place, self.project))
    }

    /// The copy's folder is named after its contents, so one that exists is up to date.
    fn copy(&self, program: &Path, contents: &[(PathBuf, Vec<u8>)]) -> Result<PathBuf> {
        let parts =
            contents.iter().flat_map(|(path, text)| [path.as_os_str().as_encoded_bytes(), text]);
        let folder = self.project.writable_state_path("packages")?.join(digest(parts));
        let in_copy =
            |path: &Path| folder.join(path.strip_prefix(paths::folder_of(program)).unwrap_or(path));
        for (path, text) in contents {
            let copy = in_copy(path);
            files::create(&copy, &|out| out.write_all(text))?;
            path.metadata()
                .and_then(|original| std::fs::set_permissions(&copy, original.permissions()))
                .context(|| format!("cannot write {}", copy.display()))?;
        }
        Ok(in_copy(program))
    }
}
