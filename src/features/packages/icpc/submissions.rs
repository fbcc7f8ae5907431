//! The solutions under `submissions`, and what `submissions.yaml` says of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::bytes::Regex;

use super::folders::{INCLUDE_FOLDER, visible_entries};
use super::languages;
use super::problem::ProblemSettings;
use super::source_marks::SourceMarks;
use super::submission_keys::{SubmissionEntry, glob};
use super::usual_verdicts::by_folder;
use crate::config::{BuildHints, BundleBuilds, Constants, Include, ProgramRef};
use crate::features::packages::case_set::{CaseSet, CaseSets};
use crate::features::packages::package::builds_of;
use crate::features::packages::package_case::PackageCase;
use crate::features::packages::solutions::DeclaredSolution;
use crate::features::packages::yaml::{Keys, Setting};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::globs::PatternList;
use crate::support::project::Project;
use crate::support::search::{files_under, is_dangling_link};
use crate::support::text::encoding;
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

#[derive(Default)]
struct Rules {
    rules: Vec<Rule>,
    /// The key of each.
    patterns: PatternList,
}

pub struct Submissions<'a> {
    pub root: &'a Path,
    pub problem: &'a ProblemSettings,
    pub cases: &'a [PackageCase],
    pub secret_groups: &'a [CaseSet],
    pub project: &'a Project,
    pub cancel: &'a Cancel,
    pub includes: &'a [Include],
    /// The interpreter for Python 3, where that is not the usual one.
    pub python: Option<&'static str>,
}

pub fn settings_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join("submissions.yaml")
}

impl Submissions<'_> {
    /// Cases can be run in spite of a slip in `submissions.yaml`, so the builds are there even then.
    pub fn read(
        &self,
        notices: &mut Vec<Notice>,
    ) -> (Result<Vec<DeclaredSolution>>, Arc<BundleBuilds>) {
        let (rules, slip) = match self.rules(notices) {
            Ok(rules) => (rules, None),
            Err(error) => (Rules::default(), Some(error)),
        };
        let solutions = self.filed(rules, notices);
        let builds = builds_of(solutions.iter().flatten(), self.includes.into());
        let Some(error) = slip else { return (solutions, builds) };
        let cause = "no `language` or `entrypoint` is taken from it, since it has an error that `verify` shows";
        notices.push(Location::Setting(settings_file(self.root), None).unobeyed(cause));
        (Err(error), builds)
    }

    fn rules(&self, notices: &mut Vec<Notice>) -> Result<Rules> {
        let mut rules = Vec::new();
        let mut patterns = Vec::new();
        for setting in Keys::read(&settings_file(self.root), &Constants::default(), notices)?.rest()
        {
            patterns.push(glob(&setting)?);
            let entry = SubmissionEntry::read(setting, &self.data_folder(), notices)?;
            rules.push(Rule { entry, has_matched: false });
        }
        Ok(Rules { rules, patterns: PatternList::new(patterns) })
    }

    fn filed(
        &self,
        Rules { mut rules, patterns }: Rules,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<DeclaredSolution>> {
        let file = settings_file(self.root);
        let mut solutions = Vec::new();
        for folder in visible_entries(&self.root.join(FOLDER))? {
            if is_dangling_link(&folder) {
                notices.push(Location::file(&folder).dangling());
            } else if folder.is_dir() && files::entries_of(&folder).next().is_none() {
                notices.push(Location::file(&folder).unverified("holds no solution"));
            } else if !folder.is_dir()
                && folder != file
                && !NOTE_EXTENSIONS.contains(&paths::extension(&folder))
            {
                let cause = "was not used, since solutions go in folders such as `accepted`";
                notices.push(Location::file(&folder).unverified(cause));
            }
            for path in visible_entries(&folder)? {
                solutions.push(self.solution(&path, &patterns, &mut rules, notices)?);
            }
        }
        for rule in &rules {
            notices.extend(self.unmatched_patterns(rule));
        }
        Ok(solutions)
    }

    fn solution(
        &self,
        path: &Path,
        patterns: &PatternList,
        rules: &mut [Rule],
        notices: &mut Vec<Notice>,
    ) -> Result<DeclaredSolution> {
        let file = settings_file(self.root);
        let name = paths::path_between(paths::folder_of(&file), path);
        let folder = paths::folder_of(&name).to_string_lossy();
        let (mut label, mut usual) = by_folder(&folder, self.problem.is_legacy);
        let marks = SourceMarks::of(path, notices, self.cancel);
        if let Some((listed, expected)) = marks.results() {
            if usual.is_some_and(|usual| marks.contradicts(&usual)) {
                let cause = format!(
                    "is in `{folder}`, but its own comment expects {listed}, which is what was checked"
                );
                notices.push(Location::file(path).unverified(cause));
            }
            (label, usual) = (listed, Some(expected));
        }
        let mut expectations = Vec::new();
        let (mut language, mut entrypoint, mut is_main) = (None, None, false);
        for place in patterns.matching(&name) {
            let Rule { entry, has_matched } = &mut rules[place];
            *has_matched = true;
            // A bare folder name replaces that folder's defaults, key by key. Any other adds to them.
            let base = if entry.setting.key() == folder { usual.take() } else { None };
            expectations.extend(entry.expectations(base));
            if entry.is_about_verdicts() {
                label = "as submissions.yaml says".into();
            }
            is_main = entry.is_model.unwrap_or(is_main);
            language = entry.language.clone().or(language);
            entrypoint = entry.entrypoint.clone().or(entrypoint);
        }
        expectations.extend(usual);
        if let Some(grades) = marks.grades_label() {
            label = if expectations.is_empty() { grades } else { format!("{label} ({grades})") };
        }
        let grades = marks.grades(self.secret_groups);
        let impossibility = grades.map(|grades| expectations.extend(grades)).err();
        notices.extend(self.excess_of_code(path));
        let language = language.as_deref();
        notices.extend(self.forbidden_language(path, language));
        notices.extend(language.and_then(|code| self.unused_include(path, code)));
        let hints = BuildHints {
            entry: entrypoint.and_then(|name| self.entry_file(path, &name, notices)),
            ..languages::solution_hints(path, language, self.python, &self.problem.constants)
        };
        Ok(DeclaredSolution {
            engine: ProgramRef { hints, ..ProgramRef::of_path(path, self.project) },
            label,
            expectations,
            is_main,
            impossibility,
        })
    }

    /// An entry point is a file of the solution or an included one, or in Java or Kotlin a class.
    fn entry_file(
        &self,
        solution: &Path,
        name: &str,
        notices: &mut Vec<Notice>,
    ) -> Option<PathBuf> {
        let spellings = [name.into(), PathBuf::from(name.replace('.', "/") + ".java")];
        let included = self.includes.iter().map(|include| &*include.path);
        let is_there = |file: &PathBuf| {
            included.clone().chain([solution]).any(|folder| folder.join(file).is_file())
        };
        let found =
            spellings.into_iter().find(is_there).or_else(|| self.file_of_class(solution, name));
        if found.is_none() && !solution.ends_with(name) {
            let cause = format!("has no file or class `{name}`, so its entrypoint was not used");
            notices.push(Location::file(solution).notice(NoticeKind::SKIPPED_CHECK, cause));
        }
        found
    }

    /// A class need not have a file of its own name. Kotlin makes the class `MainKt` of `main.kt`.
    fn file_of_class(&self, solution: &Path, name: &str) -> Option<PathBuf> {
        let class = name.rsplit('.').next()?;
        let declaration =
            Regex::new(&format!(r"(?-u)\b(class|object)\s+{}\b", regex::escape(class))).ok()?;
        let has_class = |file: &PathBuf| {
            let kotlin_class = format!("{}Kt", file.file_stem().unwrap_or_default().display());
            kotlin_class.eq_ignore_ascii_case(class)
                || encoding::read(file).is_ok_and(|text| declaration.is_match(&text))
        };
        let file = files_under(solution, self.cancel).ok()?.into_iter().find(has_class)?;
        Some(paths::path_between(solution, &file))
    }

    fn forbidden_language(&self, solution: &Path, declared: Option<&str>) -> Option<Notice> {
        let allowed = Some(&self.problem.languages).filter(|codes| !codes.is_empty())?;
        let code = declared.or_else(|| languages::code_of(solution))?;
        let cause = format!("is in {code}, which is not among the problem's `languages`");
        allowed
            .iter()
            .all(|other| other != code)
            .then(|| Location::file(solution).unverified(cause))
    }

    /// Two of the format's languages may be one to caserun, which then includes one folder for both.
    fn unused_include(&self, solution: &Path, code: &str) -> Option<Notice> {
        let folder = self.root.join(INCLUDE_FOLDER).join(code);
        let is_unused =
            folder.is_dir() && self.includes.iter().all(|include| include.path != folder);
        let cause = format!(
            "is built with its plain language's files, not those in {INCLUDE_FOLDER}/{code}"
        );
        is_unused
            .then(|| Location::Judging(solution.into()).notice(NoticeKind::SKIPPED_CHECK, cause))
    }

    /// A judge would refuse such a solution without running it.
    fn excess_of_code(&self, solution: &Path) -> Option<Notice> {
        let most = self.problem.limits.code?;
        let files = files_under(solution, self.cancel).ok()?;
        let size =
            ByteSize(files.iter().flat_map(|file| file.metadata()).map(|found| found.len()).sum());
        let cause = format!("has {size} of code, which is over the problem's limit of {most}");
        (size > most).then(|| Location::file(solution).unverified(cause))
    }

    fn unmatched_patterns(&self, Rule { entry, has_matched }: &Rule) -> Vec<Notice> {
        let unmatched = |setting: &Setting, what: &str| {
            // A package may say what holds for one of the format's own folders, and yet have no such solution.
            let is_usual = by_folder(setting.key(), false).1.is_some();
            let kind = if is_usual { NoticeKind::IDLE_PART } else { NoticeKind::SKIPPED_CHECK };
            setting.place().notice(kind, format!("`{}` matches no {what}", setting.key()))
        };
        let mut notices =
            Vec::from_iter((!has_matched).then(|| unmatched(&entry.setting, "solution")));
        let finder =
            CaseSets::new(entry.of_some_cases.iter().map(|entry| &entry.cases).enumerate());
        let matched: HashSet<usize> =
            self.cases.iter().flat_map(|declared| finder.covering(&declared.case.input)).collect();
        for (place, part) in entry.of_some_cases.iter().enumerate() {
            notices.extend(
                (!matched.contains(&place)).then(|| unmatched(&part.setting, "case or group")),
            );
        }
        notices
    }

    /// From the project's root, as the cases' paths are.
    fn data_folder(&self) -> PathBuf {
        paths::path_between(self.project.root(), &self.root.join("data"))
    }
}
