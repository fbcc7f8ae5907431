//! What the parts of this reader share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::numbering::Numbers;
use crate::config::{Audience, BuildHints, Include, ProgramRef, installed_pypy};
use crate::features::packages::icpc::data::DataReader;
use crate::features::packages::icpc::languages;
use crate::features::packages::icpc::problem::ProblemSettings;
use crate::features::packages::recipe::steps::{Recipe, Step};
use crate::features::packages::yaml::{Parsed, Setting};
use crate::support::error::Result;
use crate::support::paths;
use crate::support::project::Project;

pub struct RecipeReader<'a> {
    pub root: &'a Path,
    pub problem: &'a ProblemSettings,
    pub data: DataReader<'a>,
    pub project: &'a Project,
    /// The files of each generator that the recipe defines, starting with its main one.
    pub generators: HashMap<String, Vec<PathBuf>>,
    /// The cases of all lists are numbered in one run.
    pub case_numbers: Numbers,
    /// For each key so far, the inputs of each case or folder that has it.
    pub inputs_by_key: HashMap<String, Vec<Vec<PathBuf>>>,
    pub recipe: Recipe,
}

impl RecipeReader<'_> {
    pub fn add(&mut self, step: Step) -> Result<()> {
        self.recipe.require_room(1, &step.place)?;
        self.recipe.steps.push(step);
        Ok(())
    }

    /// The path of something in the folder `generators`, which `setting` names.
    pub fn in_generators(&self, name: &str, setting: &Setting) -> Parsed<PathBuf> {
        let path = paths::resolve(&self.root.join("generators"), name);
        if name.starts_with('/') || !path.starts_with(self.root) {
            let cause = format!("`{name}` must be a path from `generators`, within the package");
            return Err(setting.place().unused(cause));
        }
        Ok(path)
    }

    pub fn generator(&self, name: &str, setting: &Setting) -> Parsed<ProgramRef> {
        let constants = &self.problem.constants;
        // As in BAPCtools.
        let mut hints =
            BuildHints { python: installed_pypy(), ..languages::program_hints(constants) };
        let main = match self.generators.get(name).and_then(|files| files.split_first()) {
            None => self.in_generators(name, setting)?,
            Some((main, others)) => {
                let include = |path: &PathBuf| Include {
                    path: path.clone(),
                    audience: Audience::All,
                    constants: constants.clone(),
                };
                hints.includes = others.iter().map(include).collect();
                hints.entry = main.file_name().map(PathBuf::from);
                main.clone()
            }
        };
        Ok(ProgramRef { hints, ..ProgramRef::of_path(&main, self.project) })
    }
}
