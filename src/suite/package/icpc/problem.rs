//! `problem.yaml`, with the differences between its versions smoothed out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::domjudge;
use super::folders::{INI_FILE, TIME_LIMIT_FILE};
use crate::config::Constants;
use crate::suite::omission::Omission;
use crate::suite::package::contents::Margins;
use crate::suite::package::metadata::{
    self, OtherKeys, Positive, WordList, error_at, scalar_text, unknown_keys,
};
use crate::support::error::Result;
use crate::support::paths::folder_of;
use crate::support::units::{ByteSize, Nanos};

const VERSIONS: [&str; 6] =
    ["legacy", "legacy-icpc", "2023-07", "2023-07-draft", "2025-09", "2025-09-draft"];
const TYPES: [&str; 4] = ["pass-fail", "scoring", "interactive", "multi-pass"];
const VALIDATIONS: [&str; 5] = ["default", "custom", "interactive", "score", "multi-pass"];
const HARMLESS_KEYS: &[&str] = &[
    "name", "uuid", "version", "author", "credits", "source", "source_url", "license",
    "rights_owner", "embargo_until", "keywords", "languages", "allow_file_writing",
];
const HARMLESS_LIMITS: &[&str] = &[
    "code", "compilation_time", "compilation_memory", "validation_time", "validation_memory",
    "validation_output",
];

pub struct ProblemSettings {
    pub path: PathBuf,
    pub version: String,
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    /// Whether the file itself calls for an output validator.
    pub needs_validator: bool,
    /// Whether, in the legacy format, the output validator gives each case's score.
    pub has_validator_scores: bool,
    pub passes: u32,
    pub validator_flags: Vec<String>,
    pub time_limit: Option<Nanos>,
    pub memory: ByteSize,
    pub output: ByteSize,
    pub margins: Margins,
    pub constants: Constants,
    pub omissions: Vec<Omission>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProblemFile {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    types: WordList,
    validation: WordList,
    validator_flags: WordList,
    #[serde(alias = "grading")]
    scoring: Option<ScoringKeys>,
    limits: Option<LimitKeys>,
    constants: Option<BTreeMap<String, Value>>,
    #[serde(flatten)]
    others: OtherKeys,
}

#[derive(Default, Deserialize)]
struct ScoringKeys {
    objective: Option<String>,
    #[serde(flatten)]
    others: OtherKeys,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LimitKeys {
    time_limit: Option<Positive>,
    time_resolution: Option<Positive>,
    time_multiplier: Option<Positive>,
    time_safety_margin: Option<Positive>,
    time_multipliers: Option<Multipliers>,
    memory: Option<Positive>,
    output: Option<Positive>,
    validation_passes: Option<Positive>,
    #[serde(flatten)]
    others: OtherKeys,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<Positive>,
    time_limit_to_tle: Option<Positive>,
}

impl ProblemSettings {
    pub fn read(path: &Path) -> Result<Self> {
        let file: ProblemFile = metadata::yaml(path)?;
        let version = file.problem_format_version.unwrap_or("legacy".into());
        check_supported(path, "problem_format_version", std::slice::from_ref(&version), &VERSIONS)?;
        check_supported(path, "type", &file.types.0, &TYPES)?;
        check_supported(path, "validation", &file.validation.0, &VALIDATIONS)?;
        let scoring = file.scoring.unwrap_or_default();
        check_supported(path, "objective", scoring.objective.as_slice(), &["max"])?;
        let is_legacy = version.starts_with("legacy");
        let limits = file.limits.unwrap_or_default();
        let mut omissions = [
            unknown_keys(path, &file.others, HARMLESS_KEYS),
            unknown_keys(path, &limits.others, HARMLESS_LIMITS),
            unknown_keys(path, &scoring.others, &["show_test_data_groups"]),
        ]
        .concat();
        let time_limit = match limits.time_limit {
            Some(limit) => Some(limit.seconds()),
            None => domjudge::time_limit(folder_of(path), &mut omissions)?,
        };
        let is = |kind| file.types.has(kind) || file.validation.has(kind);
        Ok(Self {
            path: path.into(),
            version,
            is_legacy,
            is_scored: is("scoring"),
            is_interactive: is("interactive"),
            needs_validator: is("custom") || is("interactive") || is("multi-pass"),
            has_validator_scores: is("score"),
            passes: if is("multi-pass") {
                limits.validation_passes.map_or(2, |count| count.0.ceil() as u32)
            } else {
                1
            },
            time_limit,
            memory: limits.memory.map_or(ByteSize::mib(2048), Positive::mib),
            output: limits.output.map_or(ByteSize::mib(8), Positive::mib),
            margins: limits.margins(is_legacy),
            constants: constants(file.constants.unwrap_or_default())
                .map_err(|why| error_at(path, "constants", why))?,
            omissions,
            validator_flags: file.validator_flags.0,
        })
    }

    /// Those that it was read from, or would be if they existed.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let beside = [TIME_LIMIT_FILE, INI_FILE].map(|name| self.path.with_file_name(name));
        beside.into_iter().chain([self.path.clone()])
    }
}

impl LimitKeys {
    fn margins(&self, is_legacy: bool) -> Margins {
        let usual = if is_legacy {
            Margins { below: 5.0, above: 2.0, ..Margins::default() }
        } else {
            Margins::default()
        };
        let multipliers = self.time_multipliers.unwrap_or_default();
        Margins {
            below: multipliers
                .ac_to_time_limit
                .or(self.time_multiplier)
                .map_or(usual.below, |factor| factor.0),
            above: multipliers
                .time_limit_to_tle
                .or(self.time_safety_margin)
                .map_or(usual.above, |factor| factor.0.max(1.0)),
            resolution: self.time_resolution.map_or(usual.resolution, Positive::seconds),
        }
    }
}

fn check_supported(path: &Path, key: &str, words: &[String], supported: &[&str]) -> Result<()> {
    match words.iter().find(|word| !supported.contains(&word.as_str())) {
        Some(word) => Err(error_at(
            path,
            key,
            format!("{key} `{word}` is not supported; these are: {}", supported.join(", ")),
        )),
        None => Ok(()),
    }
}

/// A constant that is a map has a `value` and variants, which are written `{{name.variant}}`.
fn constants(declared: BTreeMap<String, Value>) -> Result<Constants, String> {
    let mut constants = BTreeMap::new();
    for (name, value) in declared {
        let variants = match value {
            Value::Object(variants) => Vec::from_iter(variants),
            plain => vec![("value".into(), plain)],
        };
        for (variant, value) in variants {
            let text = scalar_text(&value).map_err(|why| format!("the constant {name}: {why}"))?;
            if variant == "value" {
                constants.insert(name.clone(), text.clone());
            }
            constants.insert(format!("{name}.{variant}"), text);
        }
    }
    Ok(constants.into())
}
