//! Which options apply to which case.

use std::path::{Path, PathBuf};

use super::options::CaseOptions;
use super::options::environment::PrepareCode;
use super::options::program_ref::ProgramRef;
use super::rules::Rules;
use super::rules::bundle::BundleRules;
use super::rules::layers::Layers;
use super::rules::layout::DeclaredLayout;
use super::suite::{SuiteIndex, SuiteSteps};
use crate::support::error::Result;
use crate::support::globs::PatternList;
use crate::support::paths;
use crate::support::project::Project;

/// A `[[suite]]` table.
pub struct SuiteTable {
    /// The line of its `match`.
    pub line: usize,
    pub options: CaseOptions,
    pub steps: Option<SuiteSteps>,
    /// As the config gives it, or else its pattern.
    pub name: String,
}

/// The layers of options. Flags beat a suite, and a suite beats the config's top level.
pub struct Rulebook {
    pub flags: CaseOptions,
    pub suites: Vec<SuiteTable>,
    /// The `match` of each suite.
    pub patterns: PatternList,
    pub top_level: CaseOptions,
    /// The folder that the suites' patterns start from.
    pub folder: PathBuf,
}

impl Rulebook {
    /// The first suite that holds this input.
    pub fn suite_of(&self, input: &Path, project: &Project) -> Option<SuiteIndex> {
        self.suites_matching(input, project).first().copied()
    }

    pub fn suites_matching(&self, input: &Path, project: &Project) -> Vec<SuiteIndex> {
        if self.suites.is_empty() {
            Vec::new()
        } else if self.folder == project.root() && input.is_relative() {
            self.patterns.matching(input).collect()
        } else {
            let path = paths::path_between(&self.folder, &project.absolute(input));
            self.patterns.matching(&path).collect()
        }
    }

    pub fn rules(
        &self,
        suite: Option<SuiteIndex>,
        bundle: Option<&BundleRules>,
        suite_has_answers: bool,
    ) -> Result<Rules> {
        let mut rules = Rules::resolve(&self.layers(suite), bundle, suite_has_answers)?;
        rules.invocation.suite = suite.and_then(|index| self.suites[index].steps.clone());
        Ok(rules)
    }

    /// Those that the flags name, or else the config's top level.
    pub fn engines(&self) -> &[ProgramRef] {
        if self.flags.engine.is_empty() { &self.top_level.engine } else { &self.flags.engine }
    }

    /// Those that the config names, at its top level or in any suite.
    pub fn configured_engines(&self) -> impl Iterator<Item = &ProgramRef> {
        let layers = self.suites.iter().map(|suite| &suite.options).chain([&self.top_level]);
        layers.flat_map(|layer| &layer.engine)
    }

    /// Whether a flag or the config's top level gives a time limit.
    pub fn has_time_limit(&self) -> bool {
        self.layers(None).iter().any(|layer| layer.time_limit.is_some())
    }

    /// The `prepare` of each layer that has one, and each suite's `setup` and `teardown`.
    pub fn preparations(&self) -> Vec<&PrepareCode> {
        let suites = self.suites.iter().map(|suite| &suite.options);
        let given = suites.chain(self.layers(None)).filter_map(|layer| layer.prepare.as_ref());
        let steps = self
            .suites
            .iter()
            .flat_map(|suite| &suite.steps)
            .flat_map(|steps| steps.setup.iter().chain(&steps.teardown));
        given.chain(steps).filter(|code| !code.text.is_empty()).collect()
    }

    pub fn layout(&self, suite: Option<SuiteIndex>) -> Result<DeclaredLayout> {
        DeclaredLayout::resolve(&Layers(&self.layers(suite)))
    }

    fn layers(&self, suite: Option<SuiteIndex>) -> Vec<&CaseOptions> {
        let mut layers = vec![&self.top_level];
        layers.extend(suite.map(|index| &self.suites[index].options));
        layers.push(&self.flags);
        layers
    }
}
