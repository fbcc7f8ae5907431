//! `problem.yaml`, with the differences between its versions smoothed out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folders::{INI_FILE, TIME_LIMIT_FILE};
use super::limits::ProblemLimits;
use crate::config::Constants;
use crate::features::packages::package_case::AnswerRole;
use crate::features::packages::yaml::{Keys, Parsed, Setting, TRUTHS};
use crate::model::{Direction, Notice};
use crate::support::error::Result;
use crate::support::paths::folder_of;

const VERSIONS: [&str; 6] =
    ["legacy", "legacy-icpc", "2023-07", "2023-07-draft", "2025-09", "2025-09-draft"];
const TYPES: [&str; 4] = ["pass-fail", "scoring", "interactive", "multi-pass"];
const VALIDATIONS: [&str; 5] = ["default", "custom", "interactive", "score", "multi-pass"];
/// The last is harmless since every run has a folder of its own. The others only describe the problem.
const HARMLESS_KEYS: &[&str] = &[
    "name", "uuid", "version", "author", "credits", "source", "source_url", "license",
    "rights_owner", "embargo_until", "keywords", "allow_file_writing",
];

pub struct ProblemSettings {
    pub path: PathBuf,
    pub version: String,
    pub is_legacy: bool,
    pub is_scored: bool,
    /// Which way a score is better.
    pub direction: Direction,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    /// The key that calls for an output validator, if one does.
    pub call_for_validator: Option<Setting>,
    /// Whether, in the legacy format, the output validator gives each case's score.
    pub has_validator_scores: bool,
    pub answer_role: AnswerRole,
    pub validator_flags: Option<Setting>,
    /// The codes of those that solutions may use, or none if any may be used.
    pub languages: Vec<String>,
    pub limits: ProblemLimits,
    pub constants: Constants,
    /// As BAPCtools spells them in a recipe, where the text of a command decides its seed.
    pub recipe_constants: Constants,
}

impl ProblemSettings {
    pub fn read(path: &Path, notices: &mut Vec<Notice>) -> Result<Self> {
        let mut keys = Keys::read(path, &Constants::default(), notices)?;
        let version = supported_words(&keys.take("problem_format_version"), &VERSIONS)?.pop();
        let version = version.unwrap_or("legacy".into());
        let is_legacy = version.starts_with("legacy");
        let (types, validation) = (keys.take("type"), keys.take("validation"));
        let kinds = [supported_words(&types, &TYPES)?, supported_words(&validation, &VALIDATIONS)?];
        let is = |kind: &str| kinds.iter().flatten().any(|word| word == kind);
        let needs_validator = is("custom") || is("interactive") || is("multi-pass");
        let mut direction = Direction::Maximize;
        if let Some(scoring) = keys.take_either("scoring", "grading") {
            let mut scoring = scoring.keys()?;
            let objective = scoring.take("objective");
            // Only the legacy format can ask for the least score.
            let allowed = if is_legacy { &["max", "min"][..] } else { &["max"] };
            if supported_words(&objective, allowed)? == ["min"] {
                direction = Direction::Minimize;
            }
            notices.extend(scoring.unknown(&["show_test_data_groups"]));
        }
        let mut languages = keys.value("languages", Setting::words)?.unwrap_or_default();
        languages.retain(|code| code != "all");
        // This key is BAPCtools' own.
        let answer_role = match keys.value("ans_is_output", |word| word.one_of(&TRUTHS))? {
            _ if is("interactive") || is("multi-pass") => AnswerRole::ForChecker,
            Some(true) => AnswerRole::Output,
            Some(false) => AnswerRole::ForChecker,
            None => AnswerRole::LikelyOutput,
        };
        let declared = Vec::from_iter(keys.within("constants")?.rest());
        let problem = Self {
            answer_role,
            languages,
            path: path.into(),
            version,
            is_legacy,
            direction,
            is_scored: is("scoring"),
            is_interactive: is("interactive"),
            is_multi_pass: is("multi-pass"),
            call_for_validator: validation.or(types).filter(|_| needs_validator),
            has_validator_scores: is("score"),
            validator_flags: keys.take("validator_flags"),
            limits: ProblemLimits::read(
                keys.within("limits")?,
                folder_of(path),
                is_legacy,
                notices,
            )?,
            constants: constants(&declared, Setting::text)?,
            recipe_constants: constants(&declared, Setting::text_as_in_python)?,
        };
        notices.extend(keys.unknown(HARMLESS_KEYS));
        Ok(problem)
    }

    /// Those that it was read from, or would be if they existed.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let beside = [TIME_LIMIT_FILE, INI_FILE].map(|name| self.path.with_file_name(name));
        beside.into_iter().chain([self.path.clone()])
    }
}

fn supported_words(setting: &Option<Setting>, supported: &[&str]) -> Parsed<Vec<String>> {
    let Some(setting) = setting else { return Ok(Vec::new()) };
    let words = setting.words()?;
    match words.iter().find(|word| !supported.contains(&word.as_str())) {
        Some(word) => Err(setting.place().unused(format!(
            "{} `{word}` is not supported; these are: {}",
            setting.key(),
            supported.join(", ")
        ))),
        None => Ok(words),
    }
}

/// A constant that is a map has a `value` and variants, which are written `{{name.variant}}`.
fn constants(declared: &[Setting], text_of: fn(&Setting) -> Parsed<String>) -> Parsed<Constants> {
    let mut constants = BTreeMap::new();
    for constant in declared {
        let name = constant.key();
        if constant.is_map() {
            for variant in constant.keys()?.rest() {
                constants.insert(format!("{name}.{}", variant.key()), text_of(&variant)?);
            }
        } else {
            constants.insert(format!("{name}.value"), text_of(constant)?);
        }
        if let Some(value) = constants.get(&format!("{name}.value")) {
            constants.insert(name.into(), value.clone());
        }
    }
    Ok(constants.into())
}
