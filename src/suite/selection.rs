//! From the settings to the cases that were asked for, and the rules of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::SideFiles;
use super::directives::Directives;
use super::discover::{Found, RivalAnswer, discover};
use super::filter::filter;
use crate::config::{Answers, Protocol, Rules, Settings, SuiteIndex};
use crate::model::Case;
use crate::support::error::{Error, Result};
use crate::support::project::Project;

/// There is always at least one.
pub struct SelectedCases {
    /// In natural order.
    pub groups: Vec<CaseGroup>,
    pub warnings: Vec<String>,
    pub rival_answers: Vec<RivalAnswer>,
    pub side_files: SideFiles,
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
    pub answers: Answers,
    suite: Option<SuiteIndex>,
}

impl SelectedCases {
    pub fn find(settings: &Settings) -> Result<Self> {
        let mut found = discover(&search_paths(settings)?, settings)?;
        let found_count = found.cases.len();
        // What is known of a suite must not depend on which of its cases are selected.
        let suites = SuiteFacts::of(&found, settings);
        filter(&mut found, &settings.selection.filter)?;
        let is_partial = found.cases.len() < found_count;
        let groups = group(found.cases, &suites, settings)?;
        let mut notes = Vec::from_iter(idle_flags(settings, &groups).map(String::from));
        // Only a search of all the configured cases can show that a suite has none.
        if settings.selection.named_paths.is_empty() {
            let all = settings.rulebook.suites.iter().enumerate();
            let empty = all.filter(|(index, _)| !suites.with_cases.contains(&Some(*index)));
            notes.extend(
                empty.map(|(_, suite)| format!("{} holds none of these cases", suite.label)),
            );
        }
        let warnings = found.warnings.into_iter().map(|(_, warning)| warning).collect();
        Ok(Self {
            groups,
            warnings,
            rival_answers: found.rival_answers,
            side_files: found.side_files,
            notes,
            is_partial,
        })
    }
}

impl CaseGroup {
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

pub(super) fn suite_of(input: &Path, settings: &Settings) -> Option<SuiteIndex> {
    settings.rulebook.suite_of(ruling_path(input, settings), &settings.project)
}

fn group(cases: Vec<Case>, suites: &SuiteFacts, settings: &Settings) -> Result<Vec<CaseGroup>> {
    let mut groups: Vec<CaseGroup> = Vec::new();
    for case in cases {
        let suite = suite_of(&case.input, settings);
        let folder = ruling_path(&case.input, settings).parent().unwrap_or(Path::new(""));
        let is_alike =
            |group: &&mut CaseGroup| group.suite == suite && group.folder.as_os_str() == folder;
        if let Some(group) = groups.last_mut().filter(is_alike) {
            group.cases.push(case);
            continue;
        }
        let rules = settings.rulebook.rules(suite)?;
        let answers = match rules.answers {
            _ if !rules.judging.uses_a_program() => Answers::Required,
            Some(chosen) => chosen,
            None if suites.with_answers.contains(&suite) => Answers::Required,
            None => Answers::Optional,
        };
        let folder = folder.to_owned();
        groups.push(CaseGroup { cases: vec![case], folder, rules, answers, suite });
    }
    Ok(groups)
}

fn search_paths(settings: &Settings) -> Result<Vec<PathBuf>> {
    let selection = &settings.selection;
    for given in [&selection.named_paths, &selection.configured_paths] {
        if !given.is_empty() {
            return Ok(given.clone());
        }
    }
    let usual = settings.catalog.folder.join("cases");
    if !usual.exists() {
        let advice = "name a folder, or start one with `caserun init`";
        return Err(Error::NoCases(format!("there is no `cases` folder here; {advice}")));
    }
    Ok(vec![settings.project.relative(usual)])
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
    let asks_to_compare = flags.chooses_a_comparison() || flags.ignore_case.is_some();
    if speaks_to_a_checker && !rules.clone().any(|rules| rules.judging.uses_a_program()) {
        Some("there is no checker or interactor, so --checker-args and --protocol do nothing")
    } else if asks_to_compare && rules.all(is_never_compared) {
        Some(
            "a checker or interactor judges every case, in place of the comparison that was asked for",
        )
    } else {
        None
    }
}
