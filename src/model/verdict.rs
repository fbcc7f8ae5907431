//! What can be said of a case.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::marks::Marks;
use crate::support::units::{counted, grouped};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    BuildFailed,
    /// The checker failed, or one of the case's files changed during the run.
    #[serde(rename = "JE")]
    JudgeError,
    /// The input could not be read, or a validator or a built-in refused it.
    #[serde(rename = "INVALID")]
    Invalid,
    #[serde(rename = "MISSING")]
    Missing,
    /// Selected but never run, which is no pass.
    #[serde(rename = "SKIPPED")]
    Skipped,
}

impl Verdict {
    /// The failures that can be listed as known. JE is none, since it leaves a case unjudged.
    pub const LISTABLE_FAILURES: [Self; 8] = {
        use Verdict::*;
        [
            WrongAnswer, TimeLimit, MemoryLimit, OutputLimit, RuntimeError, BuildFailed, Invalid,
            Missing,
        ]
    };

    pub fn is_pass(self) -> bool {
        self == Self::Accepted
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped)
    }

    /// Whether it says how good the engine is. The others say that the case could not be judged.
    pub fn is_about_the_engine(self) -> bool {
        self.is_pass() || self.blames_engine() || self == Self::BuildFailed
    }

    /// What its letters stand for, said of this many cases.
    pub fn in_words(self, count: usize) -> String {
        let number = grouped(count);
        match self {
            Self::Accepted => format!("{number} passed"),
            Self::WrongAnswer => counted(count, "wrong answer"),
            Self::TimeLimit => format!("{number} over the time limit"),
            Self::MemoryLimit => format!("{number} over the memory limit"),
            Self::OutputLimit => format!("{number} over the output limit"),
            Self::RuntimeError => counted(count, "runtime error"),
            Self::BuildFailed => counted(count, "compile error"),
            Self::JudgeError => format!("{number} not judged"),
            Self::Invalid => counted(count, "invalid input"),
            Self::Missing => format!("{number} incomplete"),
            Self::Skipped => format!("{number} skipped"),
        }
    }

    /// Whether the engine is to blame, rather than the case, the build or the judge.
    pub fn blames_engine(self) -> bool {
        use Verdict::*;
        matches!(self, WrongAnswer | TimeLimit | MemoryLimit | OutputLimit | RuntimeError)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::OutputLimit => "OLE",
            Self::RuntimeError => "RE",
            Self::BuildFailed => "CE",
            Self::JudgeError => "JE",
            Self::Invalid => "INVALID",
            Self::Missing => "MISSING",
            Self::Skipped => "SKIPPED",
        })
    }
}

/// A verdict with its reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub marks: Marks,
    pub message: String,
}

impl Verdict {
    pub fn because(self, message: impl Into<String>) -> Ruling {
        let marks = if self.is_pass() { Marks::FULL } else { Marks::NONE };
        Ruling { verdict: self, marks, message: message.into() }
    }
}
