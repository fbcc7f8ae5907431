//! The `data` folder: its cases, and the settings that its folders hand down to them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::data_folder::Folder;
use super::folders::is_set_aside;
use super::group_file::{GroupFile, checker_arguments, validator_arguments};
use super::problem::ProblemSettings;
use super::programs::Validators;
use crate::cases::has_case_name;
use crate::config::options::CaseOptions;
use crate::config::{CaseSetup, icpc_comparison};
use crate::features::packages::metadata::is_there;
use crate::features::packages::package_case::{PackageCase, Validator};
use crate::features::packages::yaml::{Keys, Parsed, Setting};
use crate::model::{Case, ExpectedFile, Level, Location, Marking, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail, near_miss};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::search::{Entry, EntryKind, search};
use crate::support::{files, paths};

pub const FILE_NAMES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const ON_REJECT: [(&str, ()); 2] = [("break", ()), ("continue", ())];
/// Files that show or describe a case, and have no part in judging it.
const HARMLESS_EXTENSIONS: &[&str] = &[
    "desc", "hint", "interaction", "statement", "download", "png", "jpg", "jpeg", "svg", "pdf",
    "md",
];
/// Olympiads keep the scripts that make their cases in `data` itself.
const SCRIPT_EXTENSIONS: [&str; 2] = ["py", "sh"];

pub struct DataReader<'a> {
    data: &'a Path,
    problem: &'a ProblemSettings,
    /// Whether the checker's arguments are for the default validator.
    is_compared: bool,
    validators: &'a Validators,
    pub project: &'a Project,
    /// What each folder holds that has not been read yet.
    unread: HashMap<PathBuf, Vec<Entry>>,
    settings_files: Vec<PathBuf>,
    /// The texts that a recipe gives some of those, which may not have been written yet.
    planned: HashMap<PathBuf, String>,
    notices: Vec<Notice>,
}

impl<'a> DataReader<'a> {
    pub fn new(
        data: &'a Path,
        problem: &'a ProblemSettings,
        options: &CaseOptions,
        validators: &'a Validators,
        project: &'a Project,
        cancel: &Cancel,
    ) -> Result<Self> {
        let mut unread: HashMap<_, Vec<_>> = HashMap::new();
        for entry in search(data, cancel, |folder| !is_set_aside(folder)) {
            let entry = entry?;
            if let EntryKind::UnreadableFolder(why) = &entry.kind {
                fail!("cannot search {}: {why}", entry.path.shown());
            }
            if entry.path != data && !is_set_aside(&entry.path) {
                unread.entry(paths::folder_of(&entry.path).to_owned()).or_default().push(entry);
            }
        }
        let is_compared = options.compare.is_some();
        Ok(Self {
            data,
            problem,
            is_compared,
            validators,
            project,
            unread,
            settings_files: Vec::new(),
            planned: HashMap::new(),
            notices: Vec::new(),
        })
    }

    /// A reader for the cases of a recipe, which searches no folder.
    pub fn for_recipe(&self) -> Self {
        Self {
            unread: HashMap::new(),
            settings_files: Vec::new(),
            planned: HashMap::new(),
            notices: Vec::new(),
            ..*self
        }
    }

    /// From now on, the file of settings at `path` is taken to hold this text.
    pub fn plan(&mut self, path: PathBuf, text: String) {
        self.planned.insert(path, text);
    }

    /// `data` itself, with nothing in it yet.
    pub fn top(&mut self) -> Result<Folder> {
        self.check_flags(&self.problem.validator_flags)?;
        self.settings_of(PathBuf::new(), &GroupFile::default())
    }

    pub fn child(&mut self, parent: &Folder, name: impl AsRef<Path>) -> Result<Folder> {
        let mut folder = self.settings_of(parent.name.join(name), &parent.settings)?;
        let mut entries = self.unread.remove(&self.data.join(&folder.name)).unwrap_or_default();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        for Entry { path, kind } in entries {
            let has_input = || is_there(&path.with_extension("in"));
            let place = Location::file(&path);
            match (paths::extension(&path), kind) {
                ("files", EntryKind::Folder) if has_input() => {}
                ("files", EntryKind::Folder) => {
                    self.notices.push(place.unused("belongs to no case"))
                }
                (_, EntryKind::Folder) => {
                    let mut child = self.child(&folder, path.file_name().unwrap_or_default())?;
                    // A folder with only hidden files in it is kept empty on purpose.
                    if child.file.exists() || files::entries_of(&path).next().is_none() {
                        self.require_cases(&mut child);
                    }
                    folder.children.push(child);
                }
                (extension, _) if is_harmless(extension) => {}
                (_, EntryKind::DanglingLink) => {
                    folder.absent_cases += usize::from(!path.with_extension("in").exists());
                    self.notices.push(Location::file(&path).dangling());
                }
                ("in", _) => {
                    if !self.problem.is_legacy && !has_an_allowed_name(&path) {
                        self.notices.push(Location::file(&path).unused("has a name that the format does not allow, so a judge would leave it out"));
                    }
                    folder.cases.push(self.case(&path, &folder.settings)?)
                }
                ("ans" | "out" | "yaml", _) if has_input() => {}
                ("ans", _) => {
                    folder.absent_cases += 1;
                    self.notices.push(place.absent("has no input"));
                }
                _ if path == folder.file => {}
                _ => self.notices.push(stray_file(&path)),
            }
        }
        Ok(folder)
    }

    /// For a folder that is meant to hold some.
    pub fn require_cases(&mut self, folder: &mut Folder) {
        if folder.all_cases().is_empty() && folder.all_absent_cases() == 0 {
            folder.absent_cases = 1;
            let cause = "has no cases; they may not have been generated yet";
            self.notices.push(Location::file(self.data.join(&folder.name)).absent(cause));
        }
    }

    pub fn setup_of(&self, settings: &GroupFile) -> Parsed<CaseSetup> {
        let mut checker_args = checker_arguments(&self.problem.validator_flags)?;
        checker_args.extend(checker_arguments(&settings.output_validator_args)?);
        Ok(CaseSetup { checker_args, working_files: None })
    }

    /// Returns the files of settings that were read, and all that was not.
    pub fn finish(mut self) -> (Vec<PathBuf>, Vec<Notice>) {
        for Entry { path, kind } in self.unread.remove(self.data).unwrap_or_default() {
            let place = Location::file(&path);
            self.notices.push(match kind {
                EntryKind::Folder if !self.unread.contains_key(&path) => continue,
                EntryKind::Folder => {
                    place.unused("was not run, since cases go in `sample` or `secret`")
                }
                EntryKind::DanglingLink => Location::file(&path).dangling(),
                _ if is_harmless(paths::extension(&path))
                    || SCRIPT_EXTENSIONS.contains(&paths::extension(&path))
                    || self.settings_files.first() == Some(&path) =>
                {
                    continue;
                }
                _ => stray_file(&path),
            });
        }
        self.notices.sort();
        (self.settings_files, self.notices)
    }

    pub fn settings_of(&mut self, name: PathBuf, inherited: &GroupFile) -> Result<Folder> {
        let [new, old] = FILE_NAMES.map(|file| self.data.join(&name).join(file));
        let exists = |file: &Path| self.planned.contains_key(file) || is_there(file);
        let file = if exists(&old) && !exists(&new) { old } else { new };
        let settings = self.read(&file, inherited)?;
        Ok(Folder { name, file, settings, ..Folder::default() })
    }

    fn read(&mut self, path: &Path, inherited: &GroupFile) -> Result<GroupFile> {
        let keys = match self.planned.get(path) {
            Some(text) => Keys::parse(text, path, &self.problem.constants, &mut self.notices)?,
            None => Keys::read(path, &self.problem.constants, &mut self.notices)?,
        };
        let file = GroupFile::of(keys, &mut self.notices)?;
        self.settings_files.push(path.into());
        self.check_flags(&file.output_validator_args)?;
        self.check_names(
            &file.input_validator_args,
            &self.validators.of_inputs,
            "input validator",
        )?;
        self.check_names(
            &file.answer_validator_args,
            &self.validators.of_answers,
            "answer validator",
        )?;
        if let Some(Err(slip)) = file.on_reject.as_ref().map(|word| word.one_of(&ON_REJECT)) {
            let level = if self.problem.is_scored { Level::Fault } else { slip.level };
            self.notices.push(Notice {
                message: slip.message + ", so it is taken as break",
                level,
                ..slip
            });
        }
        if let Some(setting) = file.score_keys().next().filter(|_| !self.problem.is_scored) {
            let key = setting.key();
            let cause = format!("`{key}` has no effect, since the problem's type is not `scoring`");
            self.notices.push(setting.place().unverified(cause));
        }
        Ok(file.inheriting(inherited.clone()))
    }

    fn check_flags(&self, flags: &Option<Setting>) -> Parsed<()> {
        let words = checker_arguments(flags)?;
        let Some(flags) = flags.as_ref().filter(|_| self.is_compared) else { return Ok(()) };
        icpc_comparison(&words).map_err(|why| flags.place().unused(why))?;
        let times = |flag| words.iter().filter(|word| *word == flag).count();
        let of_one_kind = times("float_absolute_tolerance").max(times("float_relative_tolerance"));
        if times("float_tolerance") + of_one_kind > 1 && !self.problem.is_legacy {
            return Err(flags.complaint("gives a tolerance twice, which the format forbids; `float_tolerance` is both the absolute and the relative one"));
        }
        Ok(())
    }

    fn check_names(
        &mut self,
        arguments: &Option<Setting>,
        validators: &[Validator],
        role: &str,
    ) -> Parsed<()> {
        let Some(setting) = arguments else { return Ok(()) };
        for name in validator_arguments(arguments)?.by_name.keys() {
            if !validators.iter().any(|validator| validator.names.contains(name)) {
                let cause = format!("no {role} is called `{name}`, so none gets its arguments");
                let inner = setting.keys()?.take(name);
                self.notices.push(
                    inner
                        .as_ref()
                        .unwrap_or(setting)
                        .place()
                        .notice(NoticeKind::SKIPPED_CHECK, cause),
                );
            }
        }
        Ok(())
    }

    pub fn case(&mut self, input: &Path, inherited: &GroupFile) -> Result<PackageCase> {
        let settings = self.read(&input.with_extension("yaml"), inherited)?;
        for key in settings.later_score_keys() {
            self.notices.push(key.complaint("has no effect on a single case"));
        }
        let answer = ExpectedFile::at(
            self.project.relative(input.with_extension("ans")),
            self.project.root(),
        );
        let working_files = Some(input.with_extension("files")).filter(|folder| folder.is_dir());
        let setup = CaseSetup { working_files, ..self.setup_of(&settings)? };
        let arguments = settings.args.as_ref().map(Setting::words).transpose()?.unwrap_or_default();
        Ok(PackageCase {
            case: Case {
                arguments,
                marking: Marking::AtMost(0.0),
                ..Case::new(self.project.relative(input), answer)
            },
            is_sample: false,
            setup,
            input_validator_arguments: validator_arguments(&settings.input_validator_args)?,
            answer_validator_arguments: validator_arguments(&settings.answer_validator_args)?,
            answer_role: self.problem.answer_role,
        })
    }
}

fn has_an_allowed_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    !name.starts_with(b"-")
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
}

fn is_harmless(extension: &str) -> bool {
    HARMLESS_EXTENSIONS.contains(&extension)
}

fn stray_file(path: &Path) -> Notice {
    if has_case_name(path) {
        Location::file(path).unused(
            "was not used, since a case is a NAME.in and a NAME.ans under `sample` or `secret`",
        )
    } else if matches!(paths::extension(path), "yaml" | "yml") {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_meant = near_miss(&name, FILE_NAMES).is_some() || path.with_extension("in").exists();
        let kind = if is_meant { NoticeKind::MISSPELT } else { NoticeKind::STRAY_FILE };
        Location::Judging(path.into())
            .notice(kind, "was not read, since it holds the settings of no folder or case")
    } else {
        Location::file(path).unverified("belongs to no case")
    }
}
