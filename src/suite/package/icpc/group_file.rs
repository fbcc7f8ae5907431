//! The settings of a folder of cases, or of one case.

use serde::Deserialize;
use serde_json::Value;

use crate::suite::package::contents::ValidatorArguments;
use crate::suite::package::metadata::{OtherKeys, WordList};

pub const HARMLESS_KEYS: &[&str] = &[
    "description", "hint", "full_feedback", "input_visualizer_args", "output_visualizer_args",
    "answer_validator_args",
];

/// A `test_group.yaml`, a `testdata.yaml` or a case's own YAML file.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct GroupFile {
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<WordList>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<ValidatorArguments>,
    pub args: Option<WordList>,
    // How the legacy format scores.
    pub on_reject: Option<String>,
    pub grading: Option<String>,
    pub grader_flags: Option<WordList>,
    pub accept_score: Option<WordList>,
    pub reject_score: Option<WordList>,
    pub range: Option<WordList>,
    // How the later formats score. Drafts of 2023-07 have these keys under `scoring`.
    #[serde(alias = "score")]
    pub max_score: Option<WordList>,
    #[serde(alias = "aggregation")]
    pub score_aggregation: Option<String>,
    pub require_pass: Option<WordList>,
    pub scoring: Option<Box<GroupFile>>,
    #[serde(flatten)]
    pub others: OtherKeys,
}

impl GroupFile {
    /// The later formats' keys about scores are each group's own.
    pub fn inheriting(self, above: Self) -> Self {
        Self {
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            args: self.args.or(above.args),
            on_reject: self.on_reject.or(above.on_reject),
            grading: self.grading.or(above.grading),
            grader_flags: self.grader_flags.or(above.grader_flags),
            accept_score: self.accept_score.or(above.accept_score),
            reject_score: self.reject_score.or(above.reject_score),
            range: self.range.or(above.range),
            ..self
        }
    }

    /// A key by which it gives points, if it has one.
    pub fn key_with_points(&self) -> Option<&'static str> {
        let keys = [
            ("max_score", self.max_score.is_some()),
            ("accept_score", self.accept_score.is_some()),
            ("scoring", self.scoring.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
    }
}

/// Words for every validator, or a map from a validator's name to its own.
impl<'de> Deserialize<'de> for ValidatorArguments {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let words =
            |value| WordList::try_from(value).map(|list| list.0).map_err(serde::de::Error::custom);
        let mut arguments = Self::default();
        match Value::deserialize(deserializer)? {
            Value::Object(mut map) if map.contains_key("flags") => {
                let flags = words(map.remove("flags").unwrap_or_default())?;
                match map.get("name").and_then(Value::as_str) {
                    Some(name) => arguments.by_name = [(name.into(), flags)].into(),
                    None => arguments.for_all = flags,
                }
            }
            Value::Object(map) => {
                for (name, value) in map {
                    arguments.by_name.insert(name, words(value)?);
                }
            }
            value => arguments.for_all = words(value)?,
        }
        Ok(arguments)
    }
}
