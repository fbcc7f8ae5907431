//! The commands by which Polygon makes a package's tests.

use std::collections::HashMap;

use roxmltree::Node;

use super::xml::{Reader, children, listed};
use crate::config::ProgramRef;
use crate::features::packages::package_case::PackageCase;
use crate::features::packages::recipe::command::{GeneratorCommand, GeneratorOutput, words_of};
use crate::features::packages::recipe::steps::{CaseSource, NewInput, Recipe, Step};
use crate::support::error::Result;
use crate::support::paths::Shown;

type Executables = HashMap<String, ProgramRef>;

impl Reader<'_> {
    /// `cases` are all that the test set declares.
    pub fn recipe(&self, problem: Node, testset: Node, cases: &[PackageCase]) -> Result<Recipe> {
        let executables = self.executables(problem)?;
        let mut recipe = Recipe::new(self.path.clone(), self.root, entry_for);
        let mut tests = listed(testset, "tests", "test");
        for case in cases {
            let test = tests.next();
            let place = self.place(test.unwrap_or(testset));
            match test.map_or(Ok(CaseSource::Manual), |test| source_of(test, &executables)) {
                Ok(source) => recipe.steps.push(Step::new(place, case.clone(), source)),
                Err(cause) => recipe.unsupported.push(place.unused(cause)),
            }
        }
        let other_sets = testset.parent().into_iter().flat_map(|all| children(all, "testset"));
        for other in other_sets.filter(|other| *other != testset) {
            if listed(other, "tests", "test").any(|test| test.has_attribute("cmd")) {
                let cause = "only the main test set can be generated, and this is another";
                recipe.unsupported.push(self.place(other).unused(cause));
            }
        }
        // testlib takes its seed from the whole command, so one more word gives another input.
        let commands = recipe.steps.iter().filter_map(Step::command);
        let printing = commands.filter(|command| command.output == GeneratorOutput::Stdout);
        recipe.random_commands = printing.cloned().map(GeneratorCommand::taking_a_seed).collect();
        Ok(recipe)
    }

    /// A command calls each by its source's name, without the extension.
    fn executables(&self, problem: Node) -> Result<Executables> {
        let mut executables = Executables::new();
        for files in children(problem, "files") {
            for node in listed(files, "executables", "executable") {
                let program = self.program(node)?;
                let name = program.path().file_stem().unwrap_or_default().display().to_string();
                executables.insert(name, program);
            }
        }
        Ok(executables)
    }
}

fn source_of(test: Node, executables: &Executables) -> Result<CaseSource, String> {
    match test.attribute("method") {
        None | Some("manual") => return Ok(CaseSource::Manual),
        Some("generated") => {}
        Some(other) => return Err(format!("the method `{other}` is not supported")),
    }
    let words = words_of(test.attribute("cmd").unwrap_or_default())?;
    let (name, arguments) = words.split_first().ok_or("this generated test has no cmd")?;
    let program = executables.get(name).ok_or(format!("no <executable> is called `{name}`"))?;
    let mut command = GeneratorCommand::new(name, program.clone(), arguments.into());
    if let Some(file) = test.attribute("from-file") {
        // Polygon's own scripts take a test's number with up to two zeros before it.
        let names = ["", "0", "00"].map(|zeros| format!("{zeros}{file}"));
        command.output = GeneratorOutput::File(names.into());
    }
    Ok(command.into())
}

fn entry_for(input: &NewInput) -> String {
    let test = match &input.command {
        Some(words) => {
            let command = shell_words::join(words);
            format!(r#"<test method="generated" cmd="{}"/>"#, quick_xml::escape::escape(command))
        }
        None => format!(r#"<test method="manual"/> <!-- a copy of {} -->"#, input.path.shown()),
    };
    format!("{test} <!-- last in <tests>, with one more in <test-count> -->")
}
