//! The recipe that a config's `[[generate]]` tables make up.

use super::options::{generate_tables, reference};
use crate::cases::CaseNamer;
use crate::config::options::CaseOptions;
use crate::config::{Rulebook, Settings, SuiteIndex};
use crate::features::packages::{
    AnswerRole, Answerer, GeneratorCommand, NewInput, PackageCase, Recipe, Step,
};
use crate::model::Location;
use crate::support::error::Result;
use crate::support::paths::Shown;

impl Recipe {
    /// There is none if the config has no such table.
    pub fn configured(settings: &Settings) -> Result<Option<Self>> {
        let Some(file) =
            settings.catalog.file.clone().filter(|_| !generate_tables(settings).is_empty())
        else {
            return Ok(None);
        };
        let entry_for = |input: &NewInput| format!("copy {} to the cases", input.path.shown());
        let mut recipe = Self::new(file, &settings.catalog.folder, entry_for);
        recipe.main_solution = reference(settings);
        for table in generate_tables(settings) {
            let place = Location::Setting(settings.config_path(), Some(table.line));
            recipe.require_room(table.count.get(), &place)?;
            let folder = settings.project.relative(&table.to);
            let namer = CaseNamer::new(&folder, &folder.join("1.in"), settings)?;
            let program = table.generator.clone();
            let command = GeneratorCommand::new(&table.generator.text, program, Vec::new());
            let command = command.taking_a_seed();
            recipe.random_commands.push(command.clone());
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

impl Rulebook {
    /// Those of the config's own options for this suite that can change what a program prints.
    pub fn how_programs_run(&self, suite: Option<SuiteIndex>) -> String {
        let layers = [&self.top_level].into_iter().chain(suite.map(|at| &self.suites[at].options));
        let describe = |layer: &CaseOptions| {
            let CaseOptions {
                env,
                build_flags,
                io_files,
                raw_input,
                merge_stderr,
                prepare,
                redact,
                ..
            } = layer;
            let chosen = (env, build_flags, io_files, raw_input, merge_stderr, prepare, redact);
            serde_json::to_string(&chosen).unwrap_or_default()
        };
        let unset = describe(&CaseOptions::default());
        layers.map(describe).filter(|text| *text != unset).collect()
    }
}
