//! The `data` folder: its cases, and the settings that its folders hand down to them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::config::icpc_comparison;
use crate::model::{Case, ExpectedFile};
use crate::suite::package::metadata::{self, DEEPEST, OtherKeys, WordList, error_at, unknown_keys};
use crate::suite::package::{CaseSetup, PackageCase, ValidatorArguments};
use crate::support::error::{Result, fail};
use crate::support::project::Project;
use crate::support::{files, paths};

const FILE_NAMES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const HARMLESS_KEYS: &str = "description hint full_feedback input_visualizer_args output_visualizer_args answer_validator_args";

/// A `test_group.yaml`, a `testdata.yaml` or a case's own YAML file.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct GroupFile {
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<WordList>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<ValidatorArguments>,
    args: Option<WordList>,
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
    others: OtherKeys,
}

#[derive(Clone, Default)]
pub struct Folder {
    /// From `data`, which itself has the empty name.
    pub name: PathBuf,
    /// Where its own settings are, or would be.
    pub file: PathBuf,
    pub settings: GroupFile,
    pub cases: Vec<PackageCase>,
    pub children: Vec<Folder>,
}

pub struct DataReader<'a> {
    pub data: PathBuf,
    pub project: &'a Project,
    /// These go before each case's own.
    pub common_checker_args: &'a [String],
    /// Whether the checker's arguments are for the default validator.
    pub is_compared: bool,
    pub warnings: Vec<String>,
}

impl DataReader<'_> {
    /// `data` itself, with nothing in it yet.
    pub fn top(&mut self) -> Result<Folder> {
        self.check_flags(
            self.common_checker_args,
            &self.data.with_file_name(super::FILE_NAME),
            "validator_flags",
        )?;
        self.settings_of(PathBuf::new(), &GroupFile::default())
    }

    pub fn child(&mut self, parent: &Folder, name: impl AsRef<Path>) -> Result<Folder> {
        let mut folder = self.settings_of(parent.name.join(name), &parent.settings)?;
        let path = self.data.join(&folder.name);
        let real = path.canonicalize().ok();
        let leads_back = path.is_symlink()
            && path.ancestors().skip(1).any(|above| above.canonicalize().ok() == real);
        if leads_back || folder.name.iter().count() > DEEPEST {
            fail!("{} is a loop of links, or is more than {DEEPEST} folders deep", path.display());
        }
        let mut entries = Vec::from_iter(files::entries_of(&path).map(|entry| entry.path()));
        entries.sort();
        for entry in entries {
            let name = entry.file_name().unwrap_or_default();
            match paths::extension(&entry) {
                _ if name.as_encoded_bytes().starts_with(b".") => {}
                "files" => {}
                _ if entry.is_dir() => {
                    let child = self.child(&folder, name)?;
                    folder.children.push(child);
                }
                "in" => folder.cases.push(self.case(&entry, &folder.settings)?),
                "ans" if !entry.with_extension("in").exists() => {
                    self.warnings.push(format!("{} has no input", entry.display()))
                }
                _ => {}
            }
        }
        Ok(folder)
    }

    fn settings_of(&mut self, name: PathBuf, inherited: &GroupFile) -> Result<Folder> {
        let [new, old] = FILE_NAMES.map(|file| self.data.join(&name).join(file));
        let file = if old.exists() && !new.exists() { old } else { new };
        let settings = self.read(&file, inherited)?;
        Ok(Folder { name, file, settings, ..Folder::default() })
    }

    fn read(&mut self, path: &Path, inherited: &GroupFile) -> Result<GroupFile> {
        let own: GroupFile = metadata::yaml(path)?;
        self.warnings.extend(unknown_keys(path, &own.others, HARMLESS_KEYS));
        if let Some(WordList(flags)) = &own.output_validator_args {
            self.check_flags(flags, path, "output_validator_")?;
        }
        Ok(own.inheriting(inherited.clone()))
    }

    fn check_flags(&self, flags: &[String], path: &Path, key: &str) -> Result<()> {
        match icpc_comparison(flags) {
            Err(why) if self.is_compared => Err(error_at(path, key, why)),
            _ => Ok(()),
        }
    }

    fn case(&mut self, input: &Path, inherited: &GroupFile) -> Result<PackageCase> {
        let settings = self.read(&input.with_extension("yaml"), inherited)?;
        let answer = ExpectedFile::at(
            self.project.relative(input.with_extension("ans")),
            self.project.root(),
        );
        let arguments = settings.args.unwrap_or_default().0;
        let own_checker_args = settings.output_validator_args.unwrap_or_default().0;
        let setup = CaseSetup {
            checker_args: [self.common_checker_args, &own_checker_args].concat(),
            working_files: Some(input.with_extension("files")).filter(|folder| folder.is_dir()),
        };
        Ok(PackageCase {
            case: Case { arguments, ..Case::new(self.project.relative(input), answer) },
            setup,
            validator_arguments: settings.input_validator_args.unwrap_or_default(),
        })
    }
}

impl GroupFile {
    /// The later formats' keys about scores are each group's own.
    fn inheriting(self, above: Self) -> Self {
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
}

impl Folder {
    /// Its own, and those in the folders under it.
    pub fn all_cases(&mut self) -> Vec<&mut PackageCase> {
        self.cases.iter_mut().chain(self.children.iter_mut().flat_map(Self::all_cases)).collect()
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
