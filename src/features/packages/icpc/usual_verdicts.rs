//! What the name of a solution's folder says of it.

use crate::features::packages::solutions::{ExpectedVerdicts, TimingRole};
use crate::model::Verdict;
use crate::model::Verdict::*;

/// A label for the table, and the expectation that it stands for, if any.
pub type Labelled = (String, Option<ExpectedVerdicts>);

/// The format has fewer verdicts than caserun. Judges differ on which one too much output is.
pub fn verdicts_named(word: &str) -> Option<&'static [Verdict]> {
    Some(match word {
        "AC" | "CORRECT" | "ACCEPTED" => &[Accepted],
        "WA" | "WRONG-ANSWER" | "NO-OUTPUT" => &[WrongAnswer, OutputLimit],
        "TLE" | "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[TimeLimit],
        "RTE" | "RUN-ERROR" | "RUN-TIME-ERROR" => &[RuntimeError, MemoryLimit, OutputLimit],
        "MLE" | "MEMORY-LIMIT" => &[MemoryLimit],
        "OLE" | "OUTPUT-LIMIT" => &[OutputLimit],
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
