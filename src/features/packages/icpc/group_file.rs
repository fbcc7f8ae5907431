//! The settings of a folder of cases, or of one case.

use std::collections::HashMap;

use crate::features::packages::package_case::ValidatorArguments;
use crate::features::packages::yaml::{Keys, Parsed, Setting};
use crate::model::Notice;
use crate::support::error::Result;

/// These are for people and for pictures.
const HARMLESS_KEYS: &[&str] =
    &["description", "hint", "full_feedback", "input_visualizer_args", "output_visualizer_args"];

/// With one of these, a judge may accept a solution that fails a case, or reject one that fails none.
const GRADING_THAT_DECIDES: [&str; 4] =
    ["custom", "always_accept", "accept_if_any_accepted", "ignore_sample"];

/// A `test_group.yaml`, a `testdata.yaml` or a case's own YAML file.
#[derive(Clone, Default)]
pub struct GroupFile {
    pub output_validator_args: Option<Setting>,
    pub input_validator_args: Option<Setting>,
    pub answer_validator_args: Option<Setting>,
    pub args: Option<Setting>,
    // How the legacy format scores.
    pub on_reject: Option<Setting>,
    pub grading: Option<Setting>,
    pub grader_flags: Option<Setting>,
    pub accept_score: Option<Setting>,
    pub reject_score: Option<Setting>,
    pub range: Option<Setting>,
    // How the later formats score.
    pub max_score: Option<Setting>,
    pub score_aggregation: Option<Setting>,
    pub require_pass: Option<Setting>,
}

impl GroupFile {
    pub fn of(mut keys: Keys, notices: &mut Vec<Notice>) -> Result<Self> {
        // Drafts of 2023-07 keep their keys about scores in a map of their own.
        let mut draft = keys.within("scoring")?;
        let mut about_scores = |key, old_name| {
            keys.take_either(key, old_name).or_else(|| draft.take_either(key, old_name))
        };
        let file = Self {
            max_score: about_scores("max_score", "score"),
            score_aggregation: about_scores("score_aggregation", "aggregation"),
            require_pass: about_scores("require_pass", "require-pass"),
            output_validator_args: keys
                .take_either("output_validator_args", "output_validator_flags"),
            input_validator_args: keys.take_either("input_validator_args", "input_validator_flags"),
            answer_validator_args: keys.take("answer_validator_args"),
            args: keys.take("args"),
            on_reject: keys.take("on_reject"),
            grading: keys.take("grading"),
            grader_flags: keys.take("grader_flags"),
            accept_score: keys.take("accept_score"),
            reject_score: keys.take("reject_score"),
            range: keys.take("range"),
        };
        notices.extend(keys.unknown(HARMLESS_KEYS));
        notices.extend(draft.unknown(&[]));
        Ok(file)
    }

    /// The later formats' keys about scores are each group's own.
    pub fn inheriting(self, above: Self) -> Self {
        Self {
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            answer_validator_args: self.answer_validator_args.or(above.answer_validator_args),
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

    /// The keys by which the later formats score a group.
    pub fn later_score_keys(&self) -> impl Iterator<Item = &Setting> {
        [&self.max_score, &self.score_aggregation, &self.require_pass].into_iter().flatten()
    }

    /// Those by which the legacy format does.
    pub fn legacy_score_keys(&self) -> impl Iterator<Item = &Setting> {
        [&self.accept_score, &self.reject_score, &self.range].into_iter().flatten()
    }

    /// The keys of any version that mean nothing unless the problem is scored. Many a pass-fail
    /// problem has keys about graders that would change nothing anyway, and those are not here.
    pub fn score_keys(&self) -> impl Iterator<Item = &Setting> {
        let is_unusual = |setting: &&Setting| {
            let words = setting.words().unwrap_or_default();
            words.iter().any(|word| GRADING_THAT_DECIDES.contains(&word.as_str()))
        };
        let of_graders =
            [&self.grading, &self.grader_flags].into_iter().flatten().filter(is_unusual);
        self.legacy_score_keys().chain(self.later_score_keys()).chain(of_graders)
    }
}

/// Words for every validator, a map from a validator's name to its own, or the legacy format's map
/// of one `name` and its `flags`.
pub fn validator_arguments(setting: &Option<Setting>) -> Parsed<ValidatorArguments> {
    let for_all = |for_all| ValidatorArguments { for_all, by_name: HashMap::new() };
    let Some(setting) = setting else { return Ok(for_all(Vec::new())) };
    if !setting.is_map() {
        return setting.words().map(for_all);
    }
    let mut keys = setting.keys()?;
    let mut by_name = HashMap::new();
    if let Some(flags) = keys.value("flags", Setting::words)? {
        let Some(name) = keys.value("name", Setting::text)? else { return Ok(for_all(flags)) };
        by_name.insert(name, flags);
    }
    for named in keys.rest() {
        by_name.insert(named.key().into(), named.words()?);
    }
    Ok(ValidatorArguments { for_all: Vec::new(), by_name })
}

/// There is only one output validator, so the legacy format's `name` for it is harmless.
pub fn checker_arguments(setting: &Option<Setting>) -> Parsed<Vec<String>> {
    let Some(setting) = setting else { return Ok(Vec::new()) };
    if !setting.is_map() {
        return setting.words();
    }
    let flags = setting.keys()?.value("flags", Setting::words)?;
    flags.ok_or_else(|| setting.must_be("some words, or a map with `flags`"))
}
