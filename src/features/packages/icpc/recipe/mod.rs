//! BAPCtools' `generators/generators.yaml`.

mod case_entry;
mod folder_entry;
mod numbering;
mod reader;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use self::numbering::Numbers;
use self::reader::RecipeReader;
use super::data::DataReader;
use super::problem::ProblemSettings;
use crate::config::Constants;
use crate::features::packages::metadata;
use crate::features::packages::recipe::command::SEED;
use crate::features::packages::recipe::steps::{NewInput, Recipe, absent_cases};
use crate::features::packages::yaml::{Keys, Parsed};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::project::Project;

const FILE: &str = "generators/generators.yaml";

/// There is none if the package has no such file.
pub fn read(
    root: &Path,
    problem: &ProblemSettings,
    data: DataReader,
    project: &Project,
) -> Option<Result<Recipe>> {
    let file = root.join(FILE);
    metadata::is_there(&file).then(|| {
        let text = metadata::text_of(&file)?;
        let mut recipe = Recipe::new(file.clone(), root, entry_for);
        recipe.generator_time = problem.limits.generator_time.unwrap_or(recipe.generator_time);
        let keys = Keys::parse(&text, &file, &Constants::default(), &mut recipe.unsupported)?;
        let reader = RecipeReader {
            root,
            problem,
            data,
            project,

            generators: HashMap::new(),
            case_numbers: Numbers::up_to(0),
            inputs_by_key: HashMap::new(),
            recipe,
        };
        reader.read(keys)
    })
}

/// What somebody who only runs the package's cases should know of its recipe.
pub fn shortfall(root: &Path, recipe: &Result<Recipe>, project: &Project) -> Option<Notice> {
    let place = Location::file(root.join(FILE));
    let cause = match recipe {
        Ok(recipe) => absent_cases(&recipe.steps, project)?,
        Err(why) => {
            return Some(place.notice(NoticeKind::SKIPPED_CHECK, format!("cannot be used: {why}")));
        }
    };
    Some(Location::Setting(root.join(FILE), None).absent(cause))
}

impl RecipeReader<'_> {
    fn read(mut self, mut keys: Keys) -> Result<Recipe> {
        // None has any effect on the cases.
        for key in ["version", "parallel", "gitignore_generated", "type"] {
            keys.take(key);
        }
        for generator in keys.within("generators")?.rest() {
            let files = generator.texts()?;
            let files = files.iter().map(|name| self.in_generators(name, &generator));
            self.generators.insert(generator.key().into(), files.collect::<Parsed<_>>()?);
        }
        self.read_top_folder(keys)?;
        let secret = self.root.join("data/secret");
        let steps = self.recipe.steps.iter();
        let secret = steps.filter(|step| self.project.absolute(step.input()).starts_with(&secret));
        let mut seen = HashSet::new();
        let commands = secret.filter_map(|step| step.command()).filter(|command| {
            command.arguments.iter().any(|word| word.contains(SEED))
                && seen.insert((&command.name, &command.arguments))
        });
        self.recipe.random_commands = commands.cloned().collect();
        Ok(self.recipe)
    }
}

fn entry_for(input: &NewInput) -> String {
    let place = "in a list under `secret`, indented as its other items are";
    match &input.command {
        Some(words) => {
            format!(
                "# Put this {place}.\n- stress: {}",
                serde_json::Value::from(shell_words::join(words))
            )
        }
        None => {
            let copying = format!("Copy {} to generators/stress.in", input.path.shown());
            format!("# {copying}, and put this {place}.\n- stress: {{copy: stress}}")
        }
    }
}
