//! From an input to its rules. Every command gets a case's rules here.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::directives::Directives;
use super::gathering::Bundles;
use crate::cases::bundle::Bundle;
use crate::cases::discovery::found::Found;
use crate::cases::discovery::side_files::SideFiles;
use crate::config::{BundleRules, Rules, Settings, SuiteIndex, Words};
use crate::model::{Case, Location, Notice};
use crate::support::error::{Error, Result};
use crate::support::paths::Shown;
use crate::support::project::Project;

/// Neighbouring cases of one suite in one folder, which all run alike.
pub struct CaseGroup {
    pub cases: Vec<Case>,
    /// Where the search for their engine starts.
    pub folder: PathBuf,
    pub rules: Rules,
    pub bundle: Option<Arc<Bundle>>,
    pub suite: Option<SuiteIndex>,
}

pub struct Grouping<'a> {
    bundles: &'a Bundles,
    settings: &'a Settings,
    /// `None` stands for the cases that are in no suite.
    suites_with_answers: HashSet<Option<SuiteIndex>>,
}

/// The flags, the config and the input's suite, laid over what its bundle says, if it is in one.
pub fn rules_for(
    input: &Path,
    of_bundle: Option<BundleRules>,
    suite_has_answers: bool,
    settings: &Settings,
) -> Result<Rules> {
    settings.rulebook.rules(settings.suite_of(input), of_bundle.as_ref(), suite_has_answers)
}

impl<'a> Grouping<'a> {
    pub fn new(found: &Found, bundles: &'a Bundles, settings: &'a Settings) -> Self {
        let answered = found.cases.iter().filter(|case| case.expectation.has_stdout_file());
        let inputs = answered.map(|case| &case.input).chain(&found.answered_nearby);
        Self {
            bundles,
            settings,
            suites_with_answers: inputs.map(|input| settings.suite_of(input)).collect(),
        }
    }

    pub fn group(&self, cases: Vec<Case>) -> Result<Vec<CaseGroup>> {
        let settings = self.settings;
        let mut groups: Vec<CaseGroup> = Vec::new();
        let mut last_setup = None;
        for case in cases {
            let path = settings.ruling_path(&case.input);
            let suite = settings.suite_of(path);
            let folder = path.parent().unwrap_or(Path::new(""));
            let in_bundle = self.bundles.of(path, &settings.project);
            let (bundle, setup) = in_bundle.unzip();
            let is_alike = |group: &&mut CaseGroup| {
                group.suite == suite && group.folder.as_os_str() == folder && last_setup == setup
            };
            if let Some(group) = groups.last_mut().filter(is_alike) {
                group.cases.push(case);
                continue;
            }
            let in_bundle = in_bundle.map(|(bundle, setup)| bundle.rules(setup));
            let rules =
                rules_for(path, in_bundle, self.suites_with_answers.contains(&suite), settings)?;
            let folder = folder.to_owned();
            groups.push(CaseGroup {
                cases: vec![case],
                folder,
                rules,
                bundle: bundle.cloned(),
                suite,
            });
            last_setup = setup;
        }
        for group in groups.iter_mut().filter(|group| !group.rules.judges_output()) {
            group.cases.iter_mut().for_each(|case| case.expectation.streams.clear());
        }
        Ok(groups)
    }
}

impl CaseGroup {
    /// Gives each case its exit code and its arguments. A directive in the input beats the `.args`
    /// file, whose words count only if `passes_arguments` says that the command has a place for
    /// them. Returns the `.args` files that were read.
    pub fn read_directives(
        &mut self,
        passes_arguments: impl Fn(&Case) -> bool,
        side_files: &mut SideFiles,
        notices: &mut Vec<Notice>,
        project: &Project,
    ) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for case in &mut self.cases {
            let passes_arguments = passes_arguments(case);
            let exit_file = case
                .expectation
                .exit_file
                .as_ref()
                .filter(|file| file.is_found())
                .map(|file| file.path().to_owned());
            let filed_exit = exit_file
                .as_ref()
                .map(|path| Directives::in_exit_file(path, project))
                .transpose()?;
            case.expectation.exit = filed_exit.unwrap_or(self.rules.exit);
            if let Some(path) = side_files.arguments_of(case) {
                let (directives, words) = Directives::in_arguments_file(&path, project)?;
                directives.apply_to(case);
                if passes_arguments {
                    let parsed: Result<Words, _> = words.parse();
                    case.arguments =
                        parsed.map_err(|why| Error::Failed(format!("{}: {why}", path.shown())))?.0;
                }
                if passes_arguments || words.trim().is_empty() {
                    side_files.mark_used(&path);
                }
                files.push(path);
            }
            if self.rules.reads_directives {
                let directives = Directives::in_input(&case.input, project)?;
                notices.extend(directives.fault(case));
                directives.apply_to(case);
            }
            if let Some(path) = exit_file.filter(|_| filed_exit != Some(case.expectation.exit)) {
                let cause = format!(
                    "has a `RETURN:` line that disagrees with {}; remove one",
                    path.shown()
                );
                notices.push(Location::file(&case.input).unobeyed(cause));
            }
        }
        Ok(files)
    }
}
