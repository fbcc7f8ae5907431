//! A folder of a problem's samples, as `caserun listen` makes it. Its `caserun-problem.toml` has
//! the limits.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::contents::{Margins, Package, builds_of};
use super::package_case::{AnswerRole, CaseSetup, PackageCase};
use crate::config::{ConfigFile, HelperLimits};
use crate::model::{Location, NoticeKind};
use crate::suite::discovery::cases_under;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::project::Project;

pub const FILE_NAME: &str = "caserun-problem.toml";
const OWN_KEYS: [&str; 3] = ["name", "url", "interactive"];

/// What the file says besides options.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Heading {
    pub name: String,
    pub url: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interactive: bool,
}

pub fn is_at(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file()
}

pub fn heading_at(folder: &Path, project: &Project) -> Result<Heading> {
    Ok(ConfigFile::read_case_options(&folder.join(FILE_NAME), &OWN_KEYS, project)?.0)
}

pub fn read(root: &Path, project: &Project, cancel: &Cancel) -> Result<Package> {
    let file = root.join(FILE_NAME);
    let (heading, options): (Heading, _) =
        ConfigFile::read_case_options(&file, &OWN_KEYS, project)?;
    let found = cases_under(root, project, cancel)?;
    let mut notices = found.notices;
    if heading.interactive && options.interactor.is_none() {
        let cause = "the problem is interactive, so its samples test nothing until you set `interactor` here";
        notices.push(
            Location::Setting(file.clone(), None).notice(NoticeKind::NOTHING_COMPARED, cause),
        );
    }
    let case =
        |case| PackageCase { is_sample: true, ..PackageCase::plain(case, AnswerRole::Output) };
    Ok(Package {
        root: root.into(),
        data_folder: root.into(),
        origin: if heading.name.is_empty() { FILE_NAME.into() } else { heading.name },
        options,
        cases: found.cases.into_iter().map(case).collect(),
        usual_setup: CaseSetup::default(),
        score_groups: Vec::new(),
        grader: None,
        input_validators: Vec::new(),
        answer_validators: Vec::new(),
        probes: Vec::new(),
        solutions: Ok(Vec::new()),
        recipe: None,
        builds: builds_of([], Vec::new()),
        helper_limits: HelperLimits::default(),
        margins: Margins::default(),
        files: vec![file],
        notices,
    })
}
