//! One problem, in the extension's format. None of its text is trusted.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::samples::Heading;
use crate::cases::is_reserved_name;
use crate::config::IoFiles;
use crate::support::units::{ByteSize, Nanos};

const LONGEST_FOLDER_NAME: usize = 40;

/// As in `A. Watermelon`, `B2 - Easy` and AtCoder's `Ex - Hard`, but not `A + B`.
static LETTER_IN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:Problem )?([A-Za-z][0-9]{0,2}|Ex)(?:[.:)]| [-–]) ")
        .expect("the pattern is valid")
});
static LETTER_IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[/#](?:problems?|tasks)/([A-Z][0-9]?)/?(?:\?.*)?$").expect("the pattern is valid")
});

static NUMBER_IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^https?://(?:www\.)?acmicpc\.net/problem/([0-9]{1,9})\b")
        .expect("the pattern is valid")
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub name: String,
    #[serde(default)]
    url: String,
    interactive: Option<bool>,
    /// In MB, which judges mean as MiB.
    memory_limit: Option<f64>,
    /// In milliseconds.
    time_limit: Option<f64>,
    pub tests: Vec<Sample>,
    input: Option<Channel>,
    output: Option<Channel>,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    pub output: String,
}

/// The problems of one click.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Channel {
    #[serde(rename = "type")]
    kind: String,
    file_name: Option<String>,
}

/// All that the problem's file of settings holds.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ProblemSettings {
    #[serde(flatten)]
    pub heading: Heading,
    pub time_limit: Option<String>,
    pub memory_limit: Option<String>,
    pub io_files: Option<String>,
    /// What the problem asks for and these settings lack.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Problem {
    /// Its number on Baekjoon, or its letter, or else its place in a contest, or else its name in words. `place` counts from 0.
    pub fn folder_name(&self, place: usize) -> String {
        let letter = NUMBER_IN_URL
            .captures(&self.url)
            .or_else(|| LETTER_IN_NAME.captures(&self.name))
            .or_else(|| LETTER_IN_URL.captures(&self.url));
        if let Some(found) = letter {
            return found[1].to_ascii_lowercase();
        }
        let is_in_a_contest = self.batch.as_ref().is_some_and(|batch| batch.size > 1);
        if let Some(letter) = ('a'..='z').nth(place).filter(|_| is_in_a_contest) {
            return letter.into();
        }
        let start = String::from_iter(self.name.to_lowercase().chars().take(LONGEST_FOLDER_NAME));
        let words = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = Vec::from_iter(words).join("-");
        match &*name {
            "" => "problem".into(),
            reserved if is_reserved_name(reserved) => name + "-problem",
            _ => name,
        }
    }

    pub fn settings(&self) -> ProblemSettings {
        let mut warnings = Vec::new();
        let time_limit = self.time_limit.map(|millis| format!("{millis}ms"));
        let time_limit =
            time_limit.filter(|text| text.parse::<Nanos>().is_ok_and(|time| time.0 > 0));
        let memory_limit = self.memory_limit.map(|mib| format!("{mib}MiB"));
        let memory_limit =
            memory_limit.filter(|text| text.parse::<ByteSize>().is_ok_and(|size| size.0 > 0));
        for (limit, kind) in [(&time_limit, "time"), (&memory_limit, "memory")] {
            warnings.extend(limit.is_none().then(|| {
                format!("it has no {kind} limit that can be used, so the usual one holds")
            }));
        }
        let io_files = self.io_files().unwrap_or_else(|why| {
            warnings.push(format!("{why}, so stdin and stdout are used"));
            None
        });
        let interactive = self.interactive.unwrap_or(false);
        warnings.extend(
            interactive.then(|| "it is interactive, so its samples need an interactor".into()),
        );
        let heading = Heading { name: self.name.clone(), url: self.url.clone(), interactive };
        ProblemSettings { heading, time_limit, memory_limit, io_files, warnings }
    }

    /// As `--io-files` takes them.
    fn io_files(&self) -> Result<Option<String>, String> {
        let file = |channel: &Option<Channel>| match channel {
            Some(Channel { kind, file_name: Some(name) }) if kind == "file" => {
                Ok(Some(name.clone()))
            }
            Some(Channel { kind, .. }) if kind != "stdin" && kind != "stdout" => {
                Err("it does not say what its files are called".to_owned())
            }
            _ => Ok(None),
        };
        let names = match (file(&self.input)?, file(&self.output)?) {
            (None, None) => return Ok(None),
            // The input is on stdin in any case, so a file of it that nobody reads does no harm.
            (input, output) => format!(
                "{},{}",
                input.as_deref().unwrap_or("stdin"),
                output.as_deref().unwrap_or(IoFiles::STDOUT)
            ),
        };
        names.parse::<IoFiles>().map(|_| Some(names))
    }
}
