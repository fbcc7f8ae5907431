//! The recipe that a config's `[[generate]]` tables make up.

use super::command::GeneratorCommand;
use super::steps::{Answerer, NewInput, Recipe, Step};
use crate::config::Settings;
use crate::model::Location;
use crate::suite::discovery::declared::CaseNamer;
use crate::suite::package::package_case::{AnswerRole, PackageCase};
use crate::support::error::Result;

impl Recipe {
    /// There is none if the config has no such table.
    pub fn configured(settings: &Settings) -> Result<Option<Self>> {
        let Some(file) = settings.catalog.file.clone().filter(|_| !settings.generate.is_empty())
        else {
            return Ok(None);
        };
        let entry_for = |input: &NewInput| format!("copy {} to the cases", input.path.display());
        let mut recipe = Self::new(file, &settings.catalog.folder, entry_for);
        recipe.main_solution = settings.search.reference.clone();
        for table in &settings.generate {
            let place = Location::Setting(settings.config_path(), Some(table.line));
            recipe.require_room(table.count.get(), &place)?;
            let folder = settings.project.relative(&table.to);
            let namer = CaseNamer::new(&folder, &folder.join("1.in"), settings)?;
            let program = table.generator.clone();
            let command = GeneratorCommand::new(&table.generator.text, program, Vec::new());
            let command = command.taking_a_seed();
            for seed in 1..=table.count.get() as u64 {
                let case = PackageCase::plain(namer.case(&seed.to_string()), AnswerRole::Output);
                let mut step = Step::new(place.clone(), case, command.with_seed(seed).into());
                step.solution_settings =
                    settings.rulebook.how_programs_run(settings.suite_of(step.input()));
                if recipe.main_solution.is_none() {
                    step.answerer = Answerer::NotNeeded;
                }
                recipe.steps.push(step);
            }
        }
        Ok(Some(recipe))
    }
}
