//! A problem that is to be verified, and how much of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::timed_runs::must_derive_limit;
use crate::cases::{Bundle, SelectedCases};
use crate::config::{ProgramRef, Settings};
use crate::features::packages::{
    DeclaredSolution, ExpectedVerdicts, Package, PackageReport, TimingRole,
};
use crate::model::Location;
use crate::program::Resolver;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::text::{Printable, path_text};
use crate::support::units::counted;

pub struct ProblemToVerify {
    /// Absent for the solutions of a config.
    pub package: Option<Arc<Package>>,
    pub selected: SelectedCases,
    pub solutions: Vec<DeclaredSolution>,
    /// Those that were not asked for, and run only because the time limit comes from them.
    pub only_timed: Vec<DeclaredSolution>,
    pub scope: Scope,
    pub report: PackageReport,
}

/// Which conclusions about the problem as a whole are this run's to draw.
pub struct Scope {
    pub checks_data: bool,
    /// True in a shard too, as long as the other shards have the rest.
    pub has_every_solution: bool,
    /// The fault to report if no solution turns out to be accepted.
    pub lack_of_accepted: Option<&'static str>,
}

impl ProblemToVerify {
    /// `patterns` are those of `--filter` that match some case of the package.
    pub fn of_package(
        package: Arc<Package>,
        patterns: &[String],
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Self> {
        let solutions = package.solutions.clone()?;
        let selected = SelectedCases::of_bundle(
            Arc::new(Bundle { notices: package.notices.clone(), ..package.bundle() }),
            patterns,
            settings,
            cancel,
        )?;
        let report = PackageReport::of(&selected.described[0], &settings.project);
        Ok(Self::new(Some(package), selected, solutions, report))
    }

    pub fn of_config(settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let mut selected = SelectedCases::find(settings, cancel)?;
        let solutions = DeclaredSolution::configured(settings, &mut selected.notices, cancel)?;
        for package in selected.bundles.all() {
            let cause =
                "is a package, whose own validators and solutions are verified only if it is named";
            selected
                .notices
                .push(Location::file(settings.project.relative(&package.root)).unverified(cause));
        }
        let description = Printable::of(path_text(&settings.config_path()));
        let report =
            PackageReport { path: Printable::of("."), description, ..PackageReport::default() };
        Ok(Self::new(None, selected, solutions, report))
    }

    fn new(
        package: Option<Arc<Package>>,
        selected: SelectedCases,
        solutions: Vec<DeclaredSolution>,
        mut report: PackageReport,
    ) -> Self {
        let mut expectations = solutions.iter().flat_map(|solution| &solution.expectations);
        let lack_of_accepted = Some(if expectations.any(ExpectedVerdicts::demands_a_pass) {
            "no accepted solution could be run"
        } else {
            "it has no accepted solution: none is filed as such, and none passes every case"
        });
        if !selected.left_out.is_empty() {
            let count = counted(selected.left_out.len(), "case");
            let note = format!(
                "--filter left out {count}, so the validators were not tested and no limit is suggested"
            );
            report.add_note(note);
        }
        let scope = Scope { checks_data: true, has_every_solution: true, lack_of_accepted };
        Self { package, selected, solutions, only_timed: Vec::new(), scope, report }
    }

    /// Its validators, checkers and solutions, as its jobs will ask for them.
    pub fn programs(&self, resolver: Resolver) -> Vec<ProgramRef> {
        let package = self.package.iter().filter(|_| self.scope.checks_data);
        let validators = package
            .flat_map(|package| package.input_validators.iter().chain(&package.answer_validators));
        let mut programs = Vec::from_iter(validators.map(|validator| validator.program.clone()));
        if let Some(rules) = self.selected.groups.first().map(|group| &group.rules) {
            programs.extend(rules.judging.programs().chain(&rules.validator).cloned());
            let solutions = self.solutions.iter().chain(&self.only_timed);
            let named = solutions.map(|solution| resolver.by_path(solution.engine.clone()));
            programs.extend(named.map(|named| rules.invocation.engine(named)));
        }
        programs.retain(|program| !program.is_auto());
        programs
    }

    /// Keeps the solutions that lie at these absolute paths. With no paths, it keeps all.
    pub fn keep_solutions_at(&mut self, paths: &[PathBuf], settings: &Settings) {
        if paths.is_empty() {
            return;
        }
        let is_wanted =
            |solution: &mut DeclaredSolution| paths.iter().any(|path| solution.is_at(path));
        let mut others =
            Vec::from_iter(self.solutions.extract_if(.., |solution| !is_wanted(solution)));
        let note =
            format!("the data and {} were not checked", counted(others.len(), "other solution"));
        self.report.add_note(note);
        self.scope =
            Scope { checks_data: false, has_every_solution: false, lack_of_accepted: None };
        if must_derive_limit(self.package.as_deref(), settings) {
            let sets_the_limit =
                |expected: &ExpectedVerdicts| expected.timing_role() == TimingRole::Fast;
            others.retain(|solution| solution.expectations.iter().any(sets_the_limit));
            self.only_timed = others;
        }
    }
}
