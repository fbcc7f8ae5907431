//! Polygon's packages, as their `problem.xml` describes them.

mod probes;
mod programs;
mod recipe;
mod resources;
mod solutions;
mod test_set;
mod unread;
mod xml;

use std::path::Path;

use roxmltree::Node;

use self::xml::{LARGEST_NUMBER, Reader, children, listed};
use super::metadata;
use super::package::{Margins, Package, builds_of};
use super::package_case::AnswerRole;
use crate::config::options::CaseOptions;
use crate::config::{CaseSetup, HelperLimits, IoFiles};
use crate::model::Location;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths;
use crate::support::project::Project;
use crate::support::text::LineStarts;
use crate::support::units::{ByteSize, Nanos};

pub const FILE_NAME: &str = "problem.xml";

/// Other judges have a `problem.xml` too, but none with a test set in it.
pub fn is_at(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    let has_polygons_folders =
        || folder.join("files").is_dir() || folder.join("solutions").is_dir();
    path.is_file()
        && (has_polygons_folders()
            || metadata::text_of(&path).map_or(true, |text| text.contains("<judging")))
}

pub fn has_parts(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("files") && has("solutions") && (has("tests/01") || has("files/testlib.h"))
}

pub fn read(root: &Path, project: &Project, _: &Cancel) -> Result<Package> {
    let path = root.join(FILE_NAME);
    let text = metadata::text_of(&path)?;
    let document = xml::parse(&text, &path)?;
    let reader = Reader { root, path, lines: LineStarts::of(&text), project };
    let problem = document.root_element();
    let judging = reader.child(problem, "judging")?;
    let testset =
        match children(judging, "testset").find(|set| set.attribute("name") == Some("tests")) {
            Some(main) => main,
            None => reader.child(judging, "testset")?,
        };
    let assets = reader.child(problem, "assets")?;
    let named = problem.descendants().filter_map(|node| node.attribute("path"));
    let mut files = Vec::from_iter(named.map(|path| paths::resolve(root, path)));
    files.push(reader.path.clone());
    // An interactor leaves a file for the checker, and an answer need not be such a file.
    let is_interactive = children(assets, "interactor").next().is_some();
    let answer_role = if is_interactive { AnswerRole::ForChecker } else { AnswerRole::Output };
    let mut cases = reader.cases(testset, answer_role)?;
    let mut notices = reader.unread_elements(problem, testset);
    notices.extend(reader.undeclared_files(&cases, &files));
    let score_groups = reader.score_groups(testset, &mut cases, &mut notices)?;
    test_set::set_markings(judging, &mut cases);
    let solutions = reader.solutions(assets, testset, &cases, &mut notices)?;
    let recipe = reader.recipe(problem, testset, &cases);
    let count = cases.len();
    cases.retain(|case| project.absolute(&case.case.input).exists());
    if cases.len() < count {
        let advice = "run `caserun generate`, or download the full package";
        let cause = format!("{} of its {count} tests are absent; {advice}", count - cases.len());
        notices.push(Location::Setting(reader.path.clone(), None).absent(cause));
    }
    let validators = listed(assets, "validators", "validator").map(|node| reader.validator(node));
    let includes = reader.includes(problem, &mut notices);
    Ok(Package {
        root: root.into(),
        data_folder: root.into(),
        origin: format!("{FILE_NAME} (Polygon)"),
        options: reader.options(judging, testset, assets)?,
        cases,
        usual_setup: CaseSetup::default(),
        score_groups,
        grader: None,
        input_validators: validators.collect::<Result<_>>()?,
        answer_validators: Vec::new(),
        probes: reader.probes(assets, &mut notices)?,
        builds: builds_of(&solutions, includes),
        solutions: Ok(solutions),
        recipe: Some(recipe),
        helper_limits: HelperLimits::default(),
        margins: Margins { above: 2.0, ..Margins::default() },
        files,
        notices,
    })
}

impl Reader<'_> {
    fn options(&self, judging: Node, testset: Node, assets: Node) -> Result<CaseOptions> {
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return Err(self.error(judging, "a run-count other than 1 is not supported"));
        }
        let file =
            |name| judging.attribute(name).filter(|name| !matches!(*name, "" | "stdin" | "stdout"));
        let io_files = match (file("input-file"), file("output-file")) {
            (None, None) => None,
            (Some(_), None) => {
                return Err(
                    self.error(judging, "an input-file without an output-file is not supported")
                );
            }
            (input, Some(output)) => {
                let names = format!("{},{output}", input.unwrap_or("stdin"));
                Some(names.parse::<IoFiles>().map_err(|why| self.error(judging, why))?)
            }
        };
        let program =
            |role| children(assets, role).next().map(|node| self.program(node)).transpose();
        let interactor = program("interactor")?;
        Ok(CaseOptions {
            time_limit: Some(Nanos(
                (self.number_in(testset, "time-limit", 1.0..=1e9)? * 1e6) as u64,
            )),
            memory_limit: Some(ByteSize(self.number_in(
                testset,
                "memory-limit",
                1.0..=LARGEST_NUMBER,
            )? as u64)),
            // With an interactor, these name the files that it uses itself.
            io_files: io_files.filter(|_| interactor.is_none()),
            checker: program("checker")?,
            interactor,
            ..CaseOptions::default()
        })
    }
}
