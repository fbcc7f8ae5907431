//! What the name of a solution's folder says of it, and what a mark in its source does.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::model::Verdict::{self, *};
use crate::suite::omission::{Location, Omission};
use crate::suite::solutions::{ExpectedVerdicts, TimingRole};
use crate::support::cancel::Cancel;
use crate::support::search::files_under;
use crate::support::text::Content;

/// DOMjudge's mark, which overrides a solution's folder.
const RESULTS_MARK: &str = "@EXPECTED_RESULTS@:";
const MARK_WITHIN_BYTES: u64 = 1 << 20;

/// Any mark, with the rest of its line.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(@EXPECT\w+@:?)(.*)").expect("the pattern is valid"));

/// A label for the table, and the expectation that it stands for, if any.
pub type Labelled = (String, Option<ExpectedVerdicts>);

/// The format has fewer verdicts than caserun. Judges differ on which one too much output is.
pub fn verdicts_named(word: &str) -> Option<&'static [Verdict]> {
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

/// Each of these is some of the format's verdicts, with spaces between them.
pub fn expectation(permitted: &str, required: &str) -> ExpectedVerdicts {
    let verdicts = |words: &str| {
        Vec::from_iter(words.split(' ').filter_map(verdicts_named).flatten().copied())
    };
    ExpectedVerdicts {
        permitted: Some(verdicts(permitted)),
        required: verdicts(required),
        ..ExpectedVerdicts::default()
    }
}

/// The label and the expectation that a folder's name stands for, under its usual misspellings too.
pub fn by_folder(name: &str, is_legacy: bool) -> Labelled {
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
    if is_legacy && name == "wrong_answer" {
        // In the legacy format only the accepted solutions set the limit.
        expectation.timing = TimingRole::Unused;
    }
    (label.into(), Some(expectation))
}

/// What the first `@EXPECTED_RESULTS@` in a solution's files says. Other marks become omissions.
pub fn by_mark(
    solution: &Path,
    omissions: &mut Vec<Omission>,
    cancel: &Cancel,
) -> Option<Labelled> {
    let mut first = None;
    // A solution that cannot be read fails when it is built.
    for path in files_under(solution, cancel).unwrap_or_default() {
        let start =
            Content::open(&path).and_then(|file| file.read(0..MARK_WITHIN_BYTES).map(Vec::from));
        let text = start.unwrap_or_default();
        let has_results = text.contains_str(RESULTS_MARK);
        for found in MARK.captures_iter(&text) {
            let place = || Location::Setting(path.clone(), None);
            let mark = found[1].to_str_lossy();
            if mark != RESULTS_MARK {
                // A comment may also speak of the mark, without its colon.
                if !(has_results && RESULTS_MARK.starts_with(&*mark)) {
                    omissions.push(place().unverified(format!("`{mark}` is not checked")));
                }
                continue;
            }
            let listed = found[2].to_str_lossy().to_uppercase().replace('_', "-");
            let words = listed
                .split([',', ' ', '\t', '\r'])
                .filter(|word| word.contains(char::is_alphabetic));
            let (known, unknown): (Vec<_>, Vec<_>) =
                words.partition(|word| verdicts_named(word).is_some());
            if let Some(word) = unknown.first() {
                omissions
                    .push(place().unverified(format!("`{word}` after `{mark}` is no verdict")));
            }
            first = first.or_else(|| any_of(&known));
        }
    }
    first
}

fn any_of(words: &[&str]) -> Option<Labelled> {
    let may_pass = words.iter().any(|word| verdicts_named(word) == Some(&[Accepted]));
    let required = if may_pass { String::new() } else { words.join(" ") };
    let expectation = ExpectedVerdicts {
        timing: TimingRole::Unused,
        ..expectation(&format!("AC {}", words.join(" ")), &required)
    };
    (!words.is_empty()).then(|| (words.join(" or "), Some(expectation)))
}
