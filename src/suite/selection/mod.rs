//! From the settings to the cases that were asked for, and the rules of each.

mod directives;
mod filter;
mod packaged;
mod points;
pub mod programs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use directives::Directives;
use filter::filter;
use packaged::Packages;

use super::discovery::side_files::SideFiles;
use super::discovery::{Found, RivalAnswer, discover};
use super::package::{CaseSetup, Package};
use crate::config::options::CaseOptions;
use crate::config::{EngineRef, MissingAnswerPolicy, Protocol, Rules, Settings, SuiteIndex, Words};
use crate::model::summary::ScoreGroup;
use crate::model::{Case, Dialect};
use crate::support::error::{Error, Result};
use crate::support::project::Project;

/// Where cases are looked for when nothing says where, after `cases` and a package.
const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "samples", "data"];

/// There is always at least one.
pub struct SelectedCases {
    /// In natural order.
    pub groups: Vec<CaseGroup>,
    pub warnings: Vec<String>,
    pub rival_answers: Vec<RivalAnswer>,
    pub side_files: SideFiles,
    pub packages: Vec<Arc<Package>>,
    pub score_groups: Vec<ScoreGroup>,
    /// On options that have no effect, which is usually a slip.
    pub notes: Vec<String>,
    /// Whether `--filter` left cases out.
    pub is_partial: bool,
}

/// Neighbouring cases of one suite in one folder, which all run alike.
pub struct CaseGroup {
    pub cases: Vec<Case>,
    /// Where the search for their engine starts.
    pub folder: PathBuf,
    pub rules: Rules,
    /// Whether a case with no expected file is MISSING.
    pub answers: MissingAnswerPolicy,
    pub package: Option<Arc<Package>>,
    setup: Option<CaseSetup>,
    suite: Option<SuiteIndex>,
}

impl SelectedCases {
    pub fn find(settings: &Settings) -> Result<Self> {
        let (mut found, packages) = search(settings)?;
        let score_groups = points::of_suites(&mut found.cases, settings)
            .unwrap_or_else(|| packages.score_groups.clone());
        let found_count = found.cases.len();
        // What is known of a suite must not depend on which of its cases are selected.
        let suites = SuiteFacts::of(&found, settings);
        filter(&mut found, &settings.selection.filter)?;
        let is_partial = found.cases.len() < found_count;
        let groups = group(found.cases, &suites, &packages, settings)?;
        let mut notes = Vec::from_iter(idle_flags(settings, &groups).map(String::from));
        // Only a search of all the configured cases can show that a suite has none.
        if settings.selection.named_paths.is_empty() {
            let all = settings.rulebook.suites.iter().enumerate();
            let empty = all.filter(|(index, _)| !suites.with_cases.contains(&Some(*index)));
            notes.extend(empty.map(|(_, suite)| {
                format!(
                    "caserun.toml:{}:9: the suite `{}` holds none of these cases",
                    suite.line, suite.grading.name
                )
            }));
        }
        let mut warnings = Vec::from_iter(found.warnings.into_iter().map(|(_, warning)| warning));
        warnings.extend(groups.iter().find_map(|group| absurd_tolerance(&group.rules)));
        if groups.iter().any(|group| group.rules.invocation.build.is_debug) {
            notes.push(
                "--debug builds run slowly, so the time and memory limits are five times as large"
                    .into(),
            );
        }
        Ok(Self {
            groups,
            warnings,
            rival_answers: found.rival_answers,
            side_files: found.side_files,
            packages: packages.all().cloned().collect(),
            score_groups,
            notes,
            is_partial,
        })
    }
}

impl CaseGroup {
    pub fn engine(&self, named: EngineRef) -> EngineRef {
        let named = self.rules.invocation.engine(named);
        match &self.package {
            Some(package) => package.as_on_the_judge(named),
            None => named,
        }
    }

    /// Gives each case its exit code and its arguments. A directive in the input beats the `.args`
    /// file, which is read only if `passes_arguments` says that the command has a place for them.
    pub fn read_directives(
        &mut self,
        passes_arguments: bool,
        side_files: &mut SideFiles,
        project: &Project,
    ) -> Result<()> {
        for case in &mut self.cases {
            case.expectation.exit = self.rules.exit;
            if passes_arguments {
                Directives::beside(case, side_files, project)?.apply_to(case);
            }
            if self.rules.reads_directives {
                Directives::in_input(&case.input, project)?.apply_to(case);
            }
        }
        Ok(())
    }
}

/// `None` stands for the cases that are in no suite.
#[derive(Default)]
struct SuiteFacts {
    with_cases: HashSet<Option<SuiteIndex>>,
    with_answers: HashSet<Option<SuiteIndex>>,
}

impl SuiteFacts {
    fn of(found: &Found, settings: &Settings) -> Self {
        let mut facts = Self::default();
        for case in &found.cases {
            let suite = suite_of(&case.input, settings);
            facts.with_cases.insert(suite);
            if case.expectation.has_stdout_file() {
                facts.with_answers.insert(suite);
            }
        }
        facts
            .with_answers
            .extend(found.answered_nearby.iter().map(|input| suite_of(input, settings)));
        facts
    }
}

/// The path whose place decides this input's rules.
fn ruling_path<'a>(input: &'a Path, settings: &'a Settings) -> &'a Path {
    settings.selection.rules_of.as_deref().unwrap_or(input)
}

pub fn suite_of(input: &Path, settings: &Settings) -> Option<SuiteIndex> {
    settings.rulebook.suite_of(ruling_path(input, settings), &settings.project)
}

fn group(
    cases: Vec<Case>,
    suites: &SuiteFacts,
    packages: &Packages,
    settings: &Settings,
) -> Result<Vec<CaseGroup>> {
    let mut groups: Vec<CaseGroup> = Vec::new();
    for case in cases {
        let suite = suite_of(&case.input, settings);
        let folder = ruling_path(&case.input, settings).parent().unwrap_or(Path::new(""));
        let (package, setup) =
            packages.of(ruling_path(&case.input, settings), &settings.project).unzip();
        let setup = setup.flatten();
        let is_alike = |group: &&mut CaseGroup| {
            group.suite == suite
                && group.folder.as_os_str() == folder
                && group.setup.as_ref() == setup
        };
        if let Some(group) = groups.last_mut().filter(is_alike) {
            group.cases.push(case);
            continue;
        }
        let rules = match package {
            Some(package) => {
                rules_in_package(package, &setup.cloned().unwrap_or_default(), suite, settings)?
            }
            None => settings.rulebook.rules(suite, None)?,
        };
        let answers = match rules.answers {
            _ if !rules.judging.uses_a_program() => MissingAnswerPolicy::Required,
            Some(chosen) => chosen,
            None if suites.with_answers.contains(&suite) => MissingAnswerPolicy::Required,
            None => MissingAnswerPolicy::Optional,
        };
        let folder = folder.to_owned();
        groups.push(CaseGroup {
            cases: vec![case],
            folder,
            rules,
            answers,
            package: package.cloned(),
            setup: setup.cloned(),
            suite,
        });
    }
    Ok(groups)
}

pub fn rules_in_package(
    package: &Package,
    setup: &CaseSetup,
    suite: Option<SuiteIndex>,
    settings: &Settings,
) -> Result<Rules> {
    let options = CaseOptions {
        checker_args: Some(Words(setup.checker_args.clone())),
        ..package.options.clone()
    };
    let mut rules = settings.rulebook.rules(suite, Some(&options))?;
    rules.invocation.appends_arguments = true;
    rules.invocation.working_files = setup.working_files.clone();
    Ok(rules)
}

/// Finds at least one case.
fn search(settings: &Settings) -> Result<(Found, Packages)> {
    let paths = search_paths(settings)?;
    let mut found = discover(&paths, settings)?;
    let packages = if settings.selection.reads_packages {
        Packages::adopt(&mut found, &paths, &settings.project)?
    } else {
        Packages::default()
    };
    if found.cases.is_empty() {
        let of_package = packages.all().find(|package| package.cases.is_empty()).map(|package| {
            format!(
                "the package {} has no cases; its data may not have been generated yet",
                settings.project.relative(&package.root).display()
            )
        });
        return Err(Error::NoCases(
            of_package
                .or(found.advice)
                .unwrap_or("none of these files is a case of its package".into()),
        ));
    }
    Ok((found, packages))
}

fn search_paths(settings: &Settings) -> Result<Vec<PathBuf>> {
    let selection = &settings.selection;
    for given in [&selection.named_paths, &selection.configured_paths] {
        if !given.is_empty() {
            return Ok(given.clone());
        }
    }
    let folder = &settings.catalog.folder;
    let package =
        Some(folder.clone()).filter(|folder| selection.reads_packages && Package::is_at(folder));
    let mut usual = [folder.join("cases")]
        .into_iter()
        .chain(package)
        .chain(USUAL_FOLDERS.map(|name| folder.join(name)));
    let Some(found) = usual.find(|path| path.is_dir()) else {
        let advice = "name a folder, or start one with `caserun init`";
        return Err(Error::NoCases(format!("there is no `cases` folder here; {advice}")));
    };
    Ok(vec![settings.project.relative(found)])
}

fn absurd_tolerance(rules: &Rules) -> Option<String> {
    let relative = rules.comparison.tolerance?.relative;
    (relative >= 1.0).then(|| format!("a relative tolerance of {relative} accepts nearly any number; is a minus sign missing, as in 1e-6?"))
}

fn idle_flags(settings: &Settings, groups: &[CaseGroup]) -> Option<&'static str> {
    let flags = &settings.rulebook.flags;
    let mut rules = groups.iter().map(|group| &group.rules);
    // A testlib interactor's RESULT can be compared.
    let is_never_compared = |rules: &Rules| {
        let is_icpc_dialogue =
            rules.judging.interactor().is_some() && rules.protocol == Protocol::Icpc;
        rules.judging.checker().is_some() || is_icpc_dialogue
    };
    let speaks_to_a_checker = flags.checker_args.is_some() || flags.protocol.is_some();
    let takes_arguments =
        |rules: &Rules| rules.judging.uses_a_program() || rules.comparison.dialect != Dialect::Own;
    if speaks_to_a_checker && !rules.clone().any(takes_arguments) {
        Some("there is no checker or interactor, so --checker-args and --protocol do nothing")
    } else if flags.asks_to_compare() && rules.all(is_never_compared) {
        Some(
            "a checker or interactor judges every case, in place of the comparison that was asked for",
        )
    } else {
        None
    }
}
