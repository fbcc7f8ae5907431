//! A folder of a problem's samples, as `caserun listen` makes it. Its `caserun-problem.toml` has
//! the limits.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cases::LacksInteractor;
use crate::cases::{Advice, Bundle, BundleCase, BundleFormat, cases_under};
use crate::config::{CaseSetup, ConfigFile, HelperLimits};
use crate::model::{Case, Location, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::project::Project;

pub const FORMAT: BundleFormat = BundleFormat {
    file_name: FILE_NAME,
    is_at,
    has_parts: |_| false,
    holds_only_samples: true,
    read,
};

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

pub fn read(root: &Path, project: &Project, cancel: &Cancel) -> Result<Bundle> {
    let file = root.join(FILE_NAME);
    let (heading, options): (Heading, _) =
        ConfigFile::read_case_options(&file, &OWN_KEYS, project)?;
    let found = cases_under(root, project, cancel)?;
    let mut notices = found.notices;
    let mut extras = Extras::default();
    if heading.interactive && options.interactor.is_none() {
        extras.set(LacksInteractor);
        let cause = "the problem is interactive, so its samples test nothing until you set `interactor` here";
        notices.push(
            Location::Setting(project.relative(&file), None)
                .notice(NoticeKind::NOTHING_COMPARED, cause),
        );
    }
    let case = |case| BundleCase {
        case: Case { bundle: Some(root.into()), ..case },
        setup: CaseSetup::default(),
        is_sample: true,
    };
    Ok(Bundle {
        root: root.into(),
        data_folder: root.into(),
        origin: if heading.name.is_empty() { FILE_NAME.into() } else { heading.name },
        options,
        cases: found.cases.into_iter().map(case).collect(),
        usual_setup: CaseSetup::default(),
        traits: Vec::new(),
        builds: Arc::default(),
        helper_limits: HelperLimits::default(),
        right_programs: Ok(Vec::new()),
        advice: Advice { without_cases: "`caserun add` asks for one", without_time_limit: "" },
        extras,
        files: vec![file],
        notices,
    })
}
