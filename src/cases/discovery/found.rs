//! What a search for cases has found.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::side_files::SideFiles;
use crate::config::Settings;
use crate::model::{Case, ExpectedFile, Location, Notice, NoticeKind, Stream};
use crate::support::archive::is_archive;
use crate::support::paths::{folder_of, natural_key};

/// All paths here start from the project's root.
#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    /// Inputs that were not asked for, but lie beside one that was and have an answer.
    pub answered_nearby: Vec<PathBuf>,
    /// The inputs of the cases that `--exclude` left out.
    pub excluded: Vec<PathBuf>,
    /// The other files and folders that it left out, which would have drawn a warning or an error.
    pub other_excluded: Vec<PathBuf>,
    pub notices: Vec<Notice>,
    pub rival_answers: Vec<RivalAnswer>,
    pub side_files: SideFiles,
    /// The absolute roots of the bundles that were met, and left for their own readers.
    pub bundle_roots: Vec<PathBuf>,
    /// What to tell the user, if there are no cases.
    pub advice: Option<String>,
    /// Files on the command line that no layout takes for an input, each as the case it would be.
    pub unrecognised: Vec<Case>,
    /// Inputs with no answer, whose names alone are too weak a sign.
    pub possible_cases: Vec<PossibleCase>,
    /// Each layout of such names that has made a pair, with the folder above that pair's.
    pub proven_layouts: HashSet<(usize, PathBuf)>,
}

/// A second answer to one input, which is worth a warning if it says something else.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RivalAnswer {
    pub input: PathBuf,
    pub used: PathBuf,
    pub other: PathBuf,
}

pub struct PossibleCase {
    pub case: Case,
    pub layout: usize,
    pub is_worth_a_warning: bool,
}

impl Found {
    pub fn answers(&self) -> impl Iterator<Item = &Path> {
        self.cases.iter().flat_map(|case| case.expectation.files()).map(ExpectedFile::path)
    }

    /// A named file is a case, whatever it is called. But `tests/*` names a README too, so among
    /// other cases one without an answer is only a warning.
    pub fn settle_unrecognised(&mut self) {
        let mut named = std::mem::take(&mut self.unrecognised);
        if named.is_empty() {
            return;
        }
        named.retain(|case| !is_archive(&case.input));
        let has_answer = |case: &Case| case.expectation.has_stdout_file();
        let has_sure_cases = !self.cases.is_empty() || named.iter().any(has_answer);
        for case in named {
            if has_answer(&case) || !has_sure_cases {
                self.cases.push(case);
            } else if !self.side_files.contains(&case.input) {
                self.warn(
                    case.input,
                    "is not named like an input, such as 1.in, so it was not run",
                );
            }
        }
        let answers: HashSet<PathBuf> = self.answers().map(PathBuf::from).collect();
        self.notices.retain(|notice| !notice.file().is_some_and(|path| answers.contains(path)));
    }

    /// An answer whose input is absent.
    pub fn add_orphan(&mut self, answer: PathBuf) {
        self.notices.push(Location::File(answer).notice(NoticeKind::ORPHAN, "has no input"));
    }

    pub fn warn(&mut self, path: PathBuf, cause: &str) {
        self.notices.push(Location::File(path).unused(cause));
    }

    /// A doubtful input is a case if its layout has made a pair in its folder or in one beside it.
    pub fn settle_possible_cases(&mut self) {
        for PossibleCase { case, layout, is_worth_a_warning } in
            std::mem::take(&mut self.possible_cases)
        {
            let above = folder_of(folder_of(&case.input)).to_owned();
            if self.proven_layouts.contains(&(layout, above)) {
                self.cases.push(case);
            } else if is_worth_a_warning {
                self.warn(case.input, "looks like an input but has no answer, so it was not run");
            }
        }
    }

    pub fn warn_of_possible_answers(&mut self) {
        for case in &self.cases {
            if let Some(ExpectedFile::Absent { possible_answer: Some(other), .. }) =
                case.expectation.file_of(Stream::Stdout)
            {
                let cause = format!("may be the answer to {}, but no layout pairs them", case.id());
                self.notices.push(Location::file(other).unused(cause));
            }
        }
    }

    /// Warns of each of these paths of which nothing else has come.
    pub fn account_for(&mut self, paths: &[PathBuf], settings: &Settings) {
        let project = &settings.project;
        let paths = Vec::from_iter(paths.iter().map(|path| project.relative(path)));
        let mut idle: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        idle.retain(|path| {
            !self.side_files.contains(path) && !project.root().starts_with(project.absolute(path))
        });
        let bundle_roots =
            Vec::from_iter(self.bundle_roots.iter().map(|root| project.relative(root)));
        let of_cases = self.cases.iter().flat_map(Case::paths);
        let used = of_cases
            .chain(self.notices.iter().filter_map(Notice::file))
            .chain(self.rival_answers.iter().map(|rival| &*rival.other))
            .chain(bundle_roots.iter().map(PathBuf::as_path));
        for path in used.flat_map(Path::ancestors) {
            if idle.is_empty() {
                return;
            }
            idle.remove(path);
        }
        for path in idle {
            let cause = if project.absolute(path).is_dir() {
                "holds no case"
            } else if is_archive(path) {
                "is an archive, so it was not used; unpack it first"
            } else {
                "is neither a case nor an engine, so it was not used"
            };
            let place = Location::file(path);
            let is_declared = settings.selection.configured_paths.iter().any(|file| file == path);
            self.notices.push(if is_declared { place.absent(cause) } else { place.unused(cause) });
        }
    }

    pub fn sort(&mut self) {
        self.cases.sort_by_cached_key(|case| {
            (natural_key(&case.input), case.input.as_os_str().to_owned())
        });
        self.notices.sort();
        self.rival_answers.sort();
    }
}
