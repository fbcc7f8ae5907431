//! A recipe as a list of steps.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use super::command::GeneratorCommand;
use crate::config::ProgramRef;
use crate::features::packages::package_case::PackageCase;
use crate::model::{Location, Notice};
use crate::support::error::Result;
use crate::support::paths::{self, Shown};
use crate::support::project::Project;
use crate::support::units::{Nanos, counted, grouped};

const MOST_STEPS: usize = 100_000;
const GENERATOR_TIME: Nanos = Nanos::seconds(60);

/// Its paths are absolute, but for those of its steps' cases.
pub struct Recipe {
    /// The file that states it.
    pub file: PathBuf,
    /// The folder that its cases belong to, which also keeps the record of what was written.
    pub root: PathBuf,
    /// Those that belong to no case, such as settings and headers. They are written first.
    pub fixed_files: Vec<(PathBuf, FileSource)>,
    pub steps: Vec<Step>,
    pub main_solution: Option<ProgramRef>,
    pub generator_time: Nanos,
    pub listed_digests: Option<ListedDigests>,
    /// Commands that give another valid input for each seed.
    pub random_commands: Vec<GeneratorCommand>,
    /// What would add an input to it.
    pub entry_for: fn(&NewInput) -> String,
    /// What it says that cannot be done.
    pub unsupported: Vec<Notice>,
}

/// The SHA-256 that some of the files should have.
pub struct ListedDigests {
    pub file: PathBuf,
    pub by_path: HashMap<PathBuf, String>,
}

/// The making of one case.
pub struct Step {
    pub place: Location,
    pub case: PackageCase,
    pub source: CaseSource,
    pub answerer: Answerer,
    /// What a config says of how the solution runs, as a text that changes when that does.
    pub solution_settings: String,
    /// False for an input that is meant to be refused.
    pub is_validated: bool,
    /// Each with the file that it should be found in.
    pub patterns: Vec<(PathBuf, Regex)>,
}

pub enum CaseSource {
    /// The input is the user's own file.
    Manual,
    /// The case is made of links to the files of the one that has this input.
    Included(PathBuf),
    /// The command runs first. A later file replaces an earlier one of its name.
    Made { command: Option<Box<GeneratorCommand>>, files: Vec<(PathBuf, FileSource)> },
}

#[derive(Clone)]
pub enum FileSource {
    Text(String),
    CopyOf(PathBuf),
    LinkTo(PathBuf),
}

/// What writes a case's answer, if its source does not.
#[derive(Clone)]
pub enum Answerer {
    MainSolution,
    Solution(Box<ProgramRef>),
    /// The answer is an empty file.
    Empty,
    /// Nothing does, so the source must.
    Source,
    NotNeeded,
}

/// An input that the recipe does not make yet.
pub struct NewInput<'a> {
    /// The name of one of the recipe's generators, and the arguments with which it prints the input.
    pub command: Option<Vec<String>>,
    /// Where it is saved.
    pub path: &'a Path,
}

impl Recipe {
    /// One that makes nothing yet.
    pub fn new(file: PathBuf, root: &Path, entry_for: fn(&NewInput) -> String) -> Self {
        Self {
            file,
            root: root.into(),
            fixed_files: Vec::new(),
            steps: Vec::new(),
            main_solution: None,
            generator_time: GENERATOR_TIME,
            listed_digests: None,
            random_commands: Vec::new(),
            entry_for,
            unsupported: Vec::new(),
        }
    }

    /// Fails if it cannot take this many more steps, which are asked for at `place`.
    pub fn require_room(&self, count: usize, place: &Location) -> Result<()> {
        if count <= MOST_STEPS - self.steps.len() {
            return Ok(());
        }
        let cause = format!("a recipe may make at most {} cases", grouped(MOST_STEPS));
        Err(place.clone().unused(cause).into())
    }

    pub fn solution_of<'a>(&'a self, step: &'a Step) -> Option<&'a ProgramRef> {
        match &step.answerer {
            Answerer::MainSolution => self.main_solution.as_ref(),
            Answerer::Solution(named) => Some(named),
            Answerer::Empty | Answerer::Source | Answerer::NotNeeded => None,
        }
    }

    /// The step's generator and its solution, where it has them.
    pub fn programs_of<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a ProgramRef> {
        step.command().map(|command| &command.program).into_iter().chain(self.solution_of(step))
    }

    /// Takes out each step that would write where an earlier one does, or outside the root.
    pub fn refuse_stray_steps(&mut self, project: &Project) {
        let mut seen = HashSet::new();
        self.steps.retain(|step| {
            let fault = step.case.case.paths().find_map(|path| {
                let full_path = project.absolute(path);
                if !full_path.starts_with(&self.root) {
                    Some(format!("{} lies outside the package", path.shown()))
                } else {
                    (!seen.insert(full_path)).then(|| format!("{} is made twice", path.shown()))
                }
            });
            let is_sound = fault.is_none();
            self.unsupported.extend(fault.map(|cause| step.place.clone().unused(cause)));
            is_sound
        });
    }
}

impl Step {
    /// One whose input is validated, and answered by the main solution.
    pub fn new(place: Location, case: PackageCase, source: CaseSource) -> Self {
        let answerer = Answerer::MainSolution;
        let solution_settings = String::new();
        Self {
            place,
            case,
            source,
            answerer,
            solution_settings,
            is_validated: true,
            patterns: Vec::new(),
        }
    }

    /// From the project's root.
    pub fn input(&self) -> &Path {
        &self.case.case.input
    }

    pub fn command(&self) -> Option<&GeneratorCommand> {
        match &self.source {
            CaseSource::Made { command, .. } => command.as_deref(),
            CaseSource::Manual | CaseSource::Included(_) => None,
        }
    }
}

impl From<GeneratorCommand> for CaseSource {
    fn from(command: GeneratorCommand) -> Self {
        Self::Made { command: Some(command.into()), files: Vec::new() }
    }
}

/// `3 of its 20 cases are absent; ...`, if any of these steps has yet to make its input.
pub fn absent_cases<'a>(
    steps: impl IntoIterator<Item = &'a Step>,
    project: &Project,
) -> Option<String> {
    let is_absent = |step: &Step| !project.root().join(step.input()).exists();
    let absences = Vec::from_iter(steps.into_iter().map(is_absent));
    let absent = absences.iter().filter(|&&is_absent| is_absent).count();
    let (all, verb) = (counted(absences.len(), "case"), if absent == 1 { "is" } else { "are" });
    (absent > 0).then(|| format!("{absent} of its {all} {verb} absent; run `caserun generate`"))
}

/// The file beside an input that has this ending in place of the input's own.
pub fn sibling(input: &Path, ending: &str) -> PathBuf {
    let mut name = input.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{ending}"));
    paths::folder_of(input).join(name)
}
