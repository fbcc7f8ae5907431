//! The solutions under `submissions`, and what is said of each.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::programs::visible_entries;
use crate::config::{EngineRef, LanguageVariant};
use crate::model::Verdict::{self, *};
use crate::suite::package::metadata::{self, WordList, error_at};
use crate::suite::solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::globs::PathPattern;
use crate::support::paths;
use crate::support::project::Project;
use crate::support::search::files_under;
use crate::support::text::Content;

const FOLDER: &str = "submissions";
/// DOMjudge's mark, which overrides a solution's folder.
const MARK: &str = "@EXPECTED_RESULTS@:";
const MARK_WITHIN_BYTES: u64 = 1 << 20;

/// One entry of `submissions.yaml`, or of its entries for some cases.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Entry {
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
    by_cases: BTreeMap<String, Entry>,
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

/// The format has fewer verdicts than caserun. Judges differ on which one too much output is.
fn verdicts_named(word: &str) -> Option<&'static [Verdict]> {
    Some(match word {
        "AC" | "CORRECT" | "ACCEPTED" => &[Accepted],
        "WA" | "WRONG-ANSWER" | "NO-OUTPUT" => &[WrongAnswer, OutputLimit],
        "TLE" | "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[TimeLimit],
        "RTE" | "RUN-ERROR" | "RUN-TIME-ERROR" => &[RuntimeError, MemoryLimit, OutputLimit],
        "OUTPUT-LIMIT" => &[OutputLimit],
        "COMPILER-ERROR" => &[BuildFailed],
        _ => return None,
    })
}

pub fn solutions(root: &Path, is_legacy: bool, project: &Project) -> Result<Vec<DeclaredSolution>> {
    let top = root.join(FOLDER);
    let file = top.join("submissions.yaml");
    let entries: BTreeMap<String, Option<Entry>> = metadata::yaml(&file)?;
    let entries = entries.into_iter().map(|(pattern, entry)| {
        let paths = glob(&pattern).map_err(|why| error_at(&file, &pattern, why))?;
        Ok((pattern, paths, entry.unwrap_or_default()))
    });
    let entries: Vec<_> = entries.collect::<Result<_>>()?;
    let mut solutions = Vec::new();
    for folder in visible_entries(&top) {
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for path in visible_entries(&folder) {
            let (mut label, mut usual) =
                marked(&path).unwrap_or_else(|| by_folder(&folder_name, is_legacy));
            let mut expectations = Vec::new();
            let mut program = path.clone();
            let name = path.strip_prefix(&top).unwrap_or(&path);
            for (pattern, _, entry) in entries.iter().filter(|(_, paths, _)| paths.is_match(name)) {
                // A bare folder name replaces that folder's defaults, key by key. Any other adds to them.
                let base = if *pattern == folder_name { usual.take() } else { None };
                let own = entry.expectations(base).map_err(|why| error_at(&file, pattern, why))?;
                if own.len() > 1
                    || entry.permitted.is_some()
                    || entry.required.is_some()
                    || entry.score.is_some()
                {
                    label = "as submissions.yaml says".into();
                }
                expectations.extend(own);
                program = entry
                    .entrypoint
                    .as_ref()
                    .map(|name| path.join(name))
                    .filter(|path| path.is_file())
                    .unwrap_or(program);
            }
            expectations.extend(usual);
            solutions.push(DeclaredSolution {
                engine: EngineRef::of_path(&program, project),
                label,
                expectations,
            });
        }
    }
    Ok(solutions)
}

impl Entry {
    /// The first is about every case, and is laid over `base`.
    fn expectations(
        &self,
        base: Option<ExpectedVerdicts>,
    ) -> Result<Vec<ExpectedVerdicts>, String> {
        let mut expectations = vec![self.over(base.unwrap_or_default())?];
        for (pattern, entry) in &self.by_cases {
            let cases = Some((pattern.clone(), glob(pattern)?));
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

fn expectation(permitted: &str, required: &str) -> ExpectedVerdicts {
    let verdicts = |words: &str| {
        Vec::from_iter(words.split(' ').filter_map(verdicts_named).flatten().copied())
    };
    ExpectedVerdicts {
        permitted: Some(verdicts(permitted)),
        required: verdicts(required),
        ..ExpectedVerdicts::default()
    }
}

/// The label and the demand that a folder's name stands for, under its usual misspellings too.
fn by_folder(name: &str, is_legacy: bool) -> (String, Option<ExpectedVerdicts>) {
    const ANY: &str = "AC WA TLE RTE";
    let (label, mut expectation) = match name {
        "accepted" => ("AC", expectation("AC", "")),
        "wrong_answer" => ("WA", expectation("AC WA", "WA")),
        "time_limit_exceeded" | "time_limit" => {
            ("TLE", expectation(if is_legacy { "AC WA TLE" } else { "AC TLE" }, "TLE"))
        }
        "run_time_error" | "runtime_error" => {
            ("RE", expectation(if is_legacy { ANY } else { "AC RTE" }, "RTE"))
        }
        "rejected" => ("rejected", expectation(ANY, "WA TLE RTE")),
        "brute_force" => ("TLE or RE", expectation("AC TLE RTE", "TLE RTE")),
        "slow_accepted" => ("AC or TLE", expectation("AC TLE", "")),
        "partially_accepted" => {
            ("partial", ExpectedVerdicts { is_partial: true, ..expectation(ANY, "") })
        }
        _ => return (name.into(), None),
    };
    if is_legacy && label == "WA" {
        // In the legacy format only the accepted solutions set the limit.
        expectation.timing = TimingRole::Unused;
    }
    (label.into(), Some(expectation))
}

fn marked(solution: &Path) -> Option<(String, Option<ExpectedVerdicts>)> {
    let listed = files_under(solution, &Cancel::default()).ok()?.iter().find_map(|path| {
        let file = Content::open(path).ok()?;
        let text = file.read(0..MARK_WITHIN_BYTES).ok()?;
        Some(
            text.split_once_str(MARK)?
                .1
                .lines()
                .next()?
                .to_str_lossy()
                .to_uppercase()
                .replace('_', "-"),
        )
    })?;
    let words =
        Vec::from_iter(listed.split([',', ' ']).filter(|word| verdicts_named(word).is_some()));
    let may_pass = words.iter().any(|word| verdicts_named(word) == Some(&[Accepted]));
    let required = if may_pass { String::new() } else { words.join(" ") };
    let expectation = ExpectedVerdicts {
        timing: TimingRole::Unused,
        ..expectation(&format!("AC {}", words.join(" ")), &required)
    };
    (!words.is_empty()).then(|| (words.join(" or "), Some(expectation)))
}

/// Judges run Python on PyPy, so a package's time limit holds only there.
pub fn python_of(solution: &Path, root: &Path) -> Option<LanguageVariant> {
    if !solution.starts_with(root.join(FOLDER)) {
        return None;
    }
    let start = Content::open(solution)
        .and_then(|file| file.read(0..80).map(Vec::from))
        .unwrap_or_default();
    let is_python_2 = start
        .lines()
        .next()
        .is_some_and(|line| line.starts_with(b"#!") && line.contains_str("python2"));
    if is_python_2 && paths::extension(solution) == "py" {
        return Some(LanguageVariant::Python("python2"));
    }
    which::which("pypy3").is_ok().then_some(LanguageVariant::Python("pypy3"))
}
