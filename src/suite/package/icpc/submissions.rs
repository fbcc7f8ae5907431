//! The solutions under `submissions`, and what `submissions.yaml` says of each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::folders::visible_entries;
use super::problem::ProblemSettings;
use super::submission_keys::{SubmissionEntry, glob};
use super::usual_verdicts::{by_folder, by_mark};
use crate::config::{Constants, EngineRef, LanguageVariant, Variants};
use crate::suite::omission::{Location, Omission};
use crate::suite::package::contents::PackageCase;
use crate::suite::package::yaml::{Keys, Setting};
use crate::suite::solutions::{CasePatterns, DeclaredSolution};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::globs::PatternList;
use crate::support::project::Project;
use crate::support::search::{files_under, is_dangling_link};
use crate::support::text::Content;
use crate::support::units::ByteSize;
use crate::support::{files, paths};

const FOLDER: &str = "submissions";
/// Files of these kinds describe the solutions, and are none.
const NOTE_EXTENSIONS: [&str; 2] = ["md", "txt"];

/// An entry of `submissions.yaml`.
struct Rule {
    entry: SubmissionEntry,
    has_matched: bool,
}

pub struct Submissions<'a> {
    pub root: &'a Path,
    pub problem: &'a ProblemSettings,
    pub cases: &'a [PackageCase],
    pub project: &'a Project,
    pub cancel: &'a Cancel,
}

pub fn settings_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join("submissions.yaml")
}

impl Submissions<'_> {
    pub fn solutions(&self, omissions: &mut Vec<Omission>) -> Result<Vec<DeclaredSolution>> {
        let file = settings_file(self.root);
        let mut rules = Vec::new();
        let mut patterns = Vec::new();
        for setting in Keys::read(&file, &Constants::default(), omissions)?.rest() {
            patterns.push(glob(&setting)?);
            let entry = SubmissionEntry::read(setting, &self.data_folder(), omissions)?;
            rules.push(Rule { entry, has_matched: false });
        }
        let patterns = PatternList::new(patterns);
        let mut solutions = Vec::new();
        for folder in visible_entries(&self.root.join(FOLDER))? {
            if is_dangling_link(&folder) {
                omissions.push(Location::file(&folder).dangling());
            } else if folder.is_dir() && files::entries_of(&folder).next().is_none() {
                omissions.push(Location::file(&folder).unverified("holds no solution"));
            } else if !folder.is_dir()
                && folder != file
                && !NOTE_EXTENSIONS.contains(&paths::extension(&folder))
            {
                let cause = "was not used, since solutions go in folders such as `accepted`";
                omissions.push(Location::file(&folder).unverified(cause));
            }
            for path in visible_entries(&folder)? {
                solutions.push(self.solution(&path, &patterns, &mut rules, omissions)?);
            }
        }
        for rule in &rules {
            omissions.extend(self.unmatched_patterns(rule));
        }
        Ok(solutions)
    }

    fn solution(
        &self,
        path: &Path,
        patterns: &PatternList,
        rules: &mut [Rule],
        omissions: &mut Vec<Omission>,
    ) -> Result<DeclaredSolution> {
        let file = settings_file(self.root);
        let name = paths::path_between(paths::folder_of(&file), path);
        let folder = paths::folder_of(&name).to_string_lossy();
        let (mut label, mut usual) = by_mark(path, omissions, self.cancel)
            .unwrap_or_else(|| by_folder(&folder, self.problem.is_legacy));
        let mut expectations = Vec::new();
        let mut program = path.to_owned();
        for place in patterns.matching(&name) {
            let Rule { entry, has_matched } = &mut rules[place];
            *has_matched = true;
            // A bare folder name replaces that folder's defaults, key by key. Any other adds to them.
            let base = if entry.setting.key() == folder { usual.take() } else { None };
            expectations.extend(entry.expectations(base));
            if entry.is_about_verdicts() {
                label = "as submissions.yaml says".into();
            }
            match &entry.entrypoint {
                Some(start) if path.join(start).is_file() => program = path.join(start),
                Some(start) if !path.ends_with(start) => {
                    let cause = format!("has no file `{start}`, so its entrypoint was not used");
                    omissions.push(Location::file(path).unverified(cause));
                }
                _ => {}
            }
        }
        expectations.extend(usual);
        omissions.extend(self.excess_of_code(path));
        Ok(DeclaredSolution {
            engine: EngineRef::of_path(&program, self.project),
            label,
            expectations,
        })
    }

    /// A judge would refuse such a solution without running it.
    fn excess_of_code(&self, solution: &Path) -> Option<Omission> {
        let most = self.problem.limits.code?;
        let files = files_under(solution, self.cancel).ok()?;
        let size =
            ByteSize(files.iter().flat_map(|file| file.metadata()).map(|found| found.len()).sum());
        let cause = format!("has {size} of code, which is over the problem's limit of {most}");
        (size > most).then(|| Location::file(solution).unverified(cause))
    }

    fn unmatched_patterns(&self, Rule { entry, has_matched }: &Rule) -> Vec<Omission> {
        let unmatched = |setting: &Setting, what: &str| {
            setting.place().unverified(format!("`{}` matches no {what}", setting.key()))
        };
        let mut omissions =
            Vec::from_iter((!has_matched).then(|| unmatched(&entry.setting, "solution")));
        let finder =
            CasePatterns::new(entry.of_some_cases.iter().map(|own| own.pattern.clone()).collect());
        let matched: HashSet<usize> =
            self.cases.iter().flat_map(|own| finder.covering(&own.case.input)).collect();
        for (place, own) in entry.of_some_cases.iter().enumerate() {
            omissions.extend(
                (!matched.contains(&place)).then(|| unmatched(&own.setting, "case or group")),
            );
        }
        omissions
    }

    /// From the project's root, as the cases' paths are.
    fn data_folder(&self) -> PathBuf {
        paths::path_between(self.project.root(), &self.root.join("data"))
    }

    /// Judges run Python on PyPy, so a package's time limit holds only there.
    pub fn variants(&self) -> Variants {
        let top = self.root.join(FOLDER);
        let solutions =
            files::entries_of(&top).flat_map(|folder| files::entries_of(&folder.path()));
        let old_pythons = solutions.map(|entry| entry.path()).filter(|path| is_python_2(path));
        let mut variants =
            HashMap::from_iter(old_pythons.map(|path| (path, LanguageVariant::Python("python2"))));
        if which::which("pypy3").is_ok() {
            variants.insert(top, LanguageVariant::Python("pypy3"));
        }
        Arc::new(variants)
    }
}

fn is_python_2(source: &Path) -> bool {
    let start = || Content::open(source).and_then(|file| file.read(0..80).map(Vec::from));
    let asks_for_it = |line: &[u8]| line.starts_with(b"#!") && line.contains_str("python2");
    paths::extension(source) == "py"
        && start().unwrap_or_default().lines().next().is_some_and(asks_for_it)
}
