//! How Library Checker makes a problem's cases.

use std::collections::HashMap;
use std::path::Path;

use toml::Value;

use super::info::TestTable;
use super::reader::Reader;
use crate::features::packages::metadata;
use crate::features::packages::package_case::{AnswerRole, PackageCase};
use crate::features::packages::recipe::command::GeneratorCommand;
use crate::features::packages::recipe::steps::{
    CaseSource, FileSource, ListedDigests, NewInput, Recipe, Step,
};
use crate::model::{Case, ExpectedFile, Location};
use crate::support::error::{Error, Result};
use crate::support::paths::{self, Shown};

const HASH_FILE: &str = "hash.json";

impl Reader<'_> {
    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = Recipe::new(self.file.path.clone(), self.root, entry_for);
        recipe.unsupported = self.file.unknown_recipe_keys();
        for table in &self.info.tests {
            let TestTable { name, number } = table.get_ref();
            let place = self.file.place(table);
            recipe.require_room(*number, &place)?;
            let source = self.root.join("gen").join(name);
            let command = GeneratorCommand::new(name, self.program(&source), Vec::new());
            let command = command.taking_a_seed();
            let is_copied = paths::extension(&source) == "in";
            for index in 0..*number {
                let stem =
                    format!("{}_{index:02}", source.file_stem().unwrap_or_default().display());
                // The judge shows the files of `example.in` in the statement.
                let case = PackageCase { is_sample: name == "example.in", ..self.case(&stem) };
                let origin = if is_copied {
                    let original = FileSource::CopyOf(source.with_file_name(format!("{stem}.in")));
                    let files = vec![(self.project.absolute(&case.case.input), original)];
                    CaseSource::Made { command: None, files }
                } else {
                    command.with_seed(index as u64).into()
                };
                recipe.steps.push(Step::new(place.clone(), case, origin));
            }
            // Other generators may take their argument for a place in a table.
            if name.contains("random") && !is_copied {
                recipe.random_commands.push(command);
            }
        }
        let header = self.params_header(&mut recipe);
        recipe.fixed_files.push((self.root.join("params.h"), FileSource::Text(header)));
        match self.listed_digests() {
            Ok(listed) => recipe.listed_digests = listed,
            Err(why) => recipe.unsupported.push(Location::Run.unused(why.to_string())),
        }
        Ok(recipe)
    }

    fn case(&self, stem: &str) -> PackageCase {
        let path = |end| self.project.relative(self.root.join(end).join(format!("{stem}.{end}")));
        let answer = ExpectedFile::at(path("out"), self.project.root());
        PackageCase::plain(Case::new(path("in"), answer), AnswerRole::Output)
    }

    /// It has the bytes that Library Checker's own script gives it.
    fn params_header(&self, recipe: &mut Recipe) -> String {
        let mut params = Vec::from_iter(&self.info.params);
        params.sort_by_key(|(_, value)| value.span().start);
        let mut header = String::new();
        for (name, value) in params {
            let definition = match value.get_ref() {
                Value::Integer(number) => format!("(long long){number}"),
                Value::Float(number) => format!("{number:?}"),
                Value::String(text) => format!("\"{text}\""),
                _ => {
                    let cause = format!("the parameter `{name}` must be a number or a text");
                    recipe.unsupported.push(self.file.place(value).unused(cause));
                    continue;
                }
            };
            header += &format!("#define {name} {definition}\n");
        }
        header
    }

    fn listed_digests(&self) -> Result<Option<ListedDigests>> {
        let file = self.root.join(HASH_FILE);
        if !metadata::is_there(&file) {
            return Ok(None);
        }
        let by_name: HashMap<String, String> = serde_json::from_str(&metadata::text_of(&file)?)
            .map_err(|error| Error::Failed(format!("{}: {error}", file.shown())))?;
        let path = |name: &str| self.root.join(paths::extension(Path::new(name))).join(name);
        let by_path = by_name.into_iter().map(|(name, digest)| (path(&name), digest)).collect();
        Ok(Some(ListedDigests { file, by_path }))
    }
}

/// A generator's cases are numbered from 0, so one seed cannot be singled out.
fn entry_for(input: &NewInput) -> String {
    let path = input.path.shown();
    format!("[[tests]]  # with {path} copied to gen/stress_00.in\nname = \"stress.in\"\nnumber = 1")
}
