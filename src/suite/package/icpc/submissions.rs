//! The solutions under `submissions`, and what `submissions.yaml` says of each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::folders::visible_entries;
use super::problem::ProblemSettings;
use super::usual_verdicts::{by_folder, by_mark, verdicts_named};
use crate::config::{EngineRef, LanguageVariant, Variants};
use crate::model::Verdict;
use crate::suite::omission::{Location, Omission};
use crate::suite::package::contents::PackageCase;
use crate::suite::package::metadata::{self, KeyLines, WordList, error_at};
use crate::suite::solutions::{
    CasePattern, CasePatterns, DeclaredSolution, ExpectedVerdicts, TimingRole,
};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::globs::{PathPattern, PatternList};
use crate::support::project::Project;
use crate::support::search::is_dangling_link;
use crate::support::text::Content;
use crate::support::{files, paths};

const FOLDER: &str = "submissions";
/// Files of these kinds describe the solutions, and are none.
const NOTE_EXTENSIONS: [&str; 2] = ["md", "txt"];

/// One entry of `submissions.yaml`, or of its entries for some cases.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct SubmissionKeys {
    permitted: Option<Verdicts>,
    required: Option<Verdicts>,
    score: Option<WordList>,
    message: Option<String>,
    use_for_time_limit: Option<Value>,
    entrypoint: Option<String>,
    #[serde(rename = "language")]
    _language: IgnoredAny,
    #[serde(rename = "authors")]
    _authors: IgnoredAny,
    #[serde(rename = "model_solution")]
    _model_solution: IgnoredAny,
    #[serde(flatten)]
    by_cases: BTreeMap<String, SubmissionKeys>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "WordList")]
struct Verdicts(Vec<Verdict>);

impl TryFrom<WordList> for Verdicts {
    type Error = String;

    fn try_from(WordList(words): WordList) -> Result<Self, String> {
        let known = |word: &String| {
            verdicts_named(word).ok_or(format!("`{word}` is none of AC, WA, TLE and RTE"))
        };
        Ok(Self(words.iter().map(known).collect::<Result<Vec<_>, _>>()?.concat()))
    }
}

/// An entry, whose key is a pattern of the solutions that it is about.
struct Rule {
    key: String,
    entry: SubmissionKeys,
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
        let entries: BTreeMap<String, Option<SubmissionKeys>> = metadata::yaml(&file)?;
        let patterns = entries.keys().map(|key| glob(key).map_err(|why| error_at(&file, key, why)));
        let patterns = PatternList::new(patterns.collect::<Result<_>>()?);
        let rule = |(key, entry): (String, Option<SubmissionKeys>)| Rule {
            key,
            entry: entry.unwrap_or_default(),
            has_matched: false,
        };
        let mut rules = Vec::from_iter(entries.into_iter().map(rule));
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
        let lines = KeyLines::of(&file);
        for rule in &rules {
            omissions.extend(self.unmatched_patterns(rule, &lines));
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
            let Rule { key, entry, has_matched } = &mut rules[place];
            *has_matched = true;
            // A bare folder name replaces that folder's defaults, key by key. Any other adds to them.
            let base = if *key == folder { usual.take() } else { None };
            let own = entry.expectations(base, &self.data_folder());
            expectations.extend(own.map_err(|why| error_at(&file, key, why))?);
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
        Ok(DeclaredSolution {
            engine: EngineRef::of_path(&program, self.project),
            label,
            expectations,
        })
    }

    fn unmatched_patterns(&self, rule: &Rule, lines: &KeyLines) -> Vec<Omission> {
        let unmatched = |key: &str, what: &str| {
            lines.place(key).unverified(format!("`{key}` matches no {what}"))
        };
        let mut omissions =
            Vec::from_iter((!rule.has_matched).then(|| unmatched(&rule.key, "solution")));
        let patterns = rule.entry.by_cases.keys();
        let patterns = patterns.filter_map(|key| case_pattern(key, &self.data_folder()).ok());
        let patterns = Vec::from_iter(patterns);
        let finder = CasePatterns::new(patterns.clone());
        let places = self.cases.iter().flat_map(|own| finder.covering(&own.case.input));
        let matched: HashSet<&String> = places.map(|place| &patterns[place].text).collect();
        for (key, entry) in &rule.entry.by_cases {
            if !matched.contains(key) {
                omissions.push(unmatched(key, "case or group"));
            }
            let unknown = |key: &String| {
                lines.place(key).unverified(format!("the key `{key}` is not understood"))
            };
            omissions.extend(entry.by_cases.keys().map(unknown));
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

impl SubmissionKeys {
    fn is_about_verdicts(&self) -> bool {
        !self.by_cases.is_empty()
            || self.permitted.is_some()
            || self.required.is_some()
            || self.score.is_some()
    }

    /// The first is about every case, and is laid over `base`.
    fn expectations(
        &self,
        base: Option<ExpectedVerdicts>,
        data_folder: &Path,
    ) -> Result<Vec<ExpectedVerdicts>, String> {
        // An entry that only names the authors, say, expects nothing.
        let expects_something = base.is_some()
            || self.is_about_verdicts()
            || self.message.is_some()
            || self.use_for_time_limit.is_some();
        let of_every_case = self.over(base.unwrap_or_default())?;
        let mut expectations = Vec::from_iter(expects_something.then_some(of_every_case));
        for (pattern, entry) in &self.by_cases {
            let cases = Some(case_pattern(pattern, data_folder)?);
            expectations
                .push(entry.over(ExpectedVerdicts { cases, ..ExpectedVerdicts::default() })?);
        }
        Ok(expectations)
    }

    fn over(&self, base: ExpectedVerdicts) -> Result<ExpectedVerdicts, String> {
        let bounds = self.score.iter().flat_map(|words| &words.0).map(|word| word.parse::<f64>());
        let score = match bounds.collect::<Result<Vec<_>, _>>().as_deref() {
            Ok([]) => base.score,
            Ok(&[only]) => Some(only..=only),
            Ok(&[least, most]) => Some(least..=most),
            _ => return Err("a score is one number, or a list of the least and the most".into()),
        };
        let timing = match &self.use_for_time_limit {
            None => base.timing,
            Some(Value::Bool(true)) => TimingRole::ByVerdicts,
            Some(Value::Bool(false)) => TimingRole::Unused,
            Some(word) if word == "lower" => TimingRole::Fast,
            Some(word) if word == "upper" => TimingRole::Slow,
            Some(_) => return Err("use_for_time_limit is false, lower or upper".into()),
        };
        Ok(ExpectedVerdicts {
            permitted: self.permitted.clone().map(|verdicts| verdicts.0).or(base.permitted),
            required: self.required.clone().map_or(base.required, |verdicts| verdicts.0),
            message: self.message.clone(),
            score,
            timing,
            ..base
        })
    }
}

/// The format allows no space in a file's name, so one in a pattern is only there to be read.
fn glob(pattern: &str) -> Result<PathPattern, String> {
    PathPattern::new(&pattern.replace(' ', ""))
}

fn case_pattern(text: &str, data_folder: &Path) -> Result<CasePattern, String> {
    Ok(CasePattern { text: text.into(), glob: glob(text)?, folder: data_folder.into() })
}
