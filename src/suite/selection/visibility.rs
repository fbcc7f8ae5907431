//! Which cases students may see. A case is hidden unless it is known to be visible.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::config::CONFIG_NAMES;
use crate::config::{ConfigSearch, Settings, SuiteIndex};
use crate::model::{Case, Level, Location, Notice, NoticeKind};
use crate::suite::discovery::found::Found;
use crate::suite::package::formats::package_above;
use crate::suite::package::samples;
use crate::support::cancel::Cancel;
use crate::support::globs::{PathPattern, PatternList};
use crate::support::paths::{folder_of, path_between, real_path};
use crate::support::search::{EntryKind, is_skipped_folder, search};

/// Hides more cases than their readers have, and says which configs among them were not read.
pub fn hide(found: &mut Found, settings: &Settings, cancel: &Cancel) {
    let suites = HiddenSuites::of(found, settings, cancel);
    found.notices.extend(suites.iter().flat_map(HiddenSuites::faults));
    let has_half_a_package = found.notices.iter().any(|own| own.kind == NoticeKind::HALF_PACKAGE);
    let mut folders = Folders::new(settings);
    for case in &mut found.cases {
        let is_loose = case.package.is_none();
        case.is_hidden |= is_loose && has_half_a_package;
        for file in case.paths().map(PathBuf::from).collect::<Vec<_>>() {
            case.is_hidden |= folders.may_hide(&file, is_loose);
        }
        case.is_hidden |= suites.as_ref().is_some_and(|suites| suites.hide(case));
    }
    found.notices.extend(folders.notices);
    let gives_feedback = settings.reports.iter().any(|report| report.format.is_for_students());
    if gives_feedback && !found.cases.iter().any(|case| case.is_hidden) {
        found.notices.push(Notice::note(
            "no case is hidden, so students may be shown every input and answer",
        ));
    }
}

/// The suites that say `hidden = true`.
struct HiddenSuites<'a> {
    settings: &'a Settings,
    /// Their patterns in lower case, since a folder may have been renamed or copied from another system.
    patterns: PatternList,
    real_folder: PathBuf,
    /// Those that match no file.
    empty: BTreeSet<SuiteIndex>,
}

impl<'a> HiddenSuites<'a> {
    /// Absent if there are none.
    fn of(found: &Found, settings: &'a Settings, cancel: &Cancel) -> Option<Self> {
        let Settings { rulebook, project, .. } = settings;
        let is_hidden = |suite: &SuiteIndex| rulebook.suites[*suite].grading.is_hidden;
        let mut empty = BTreeSet::from_iter((0..rulebook.suites.len()).filter(is_hidden));
        empty.first()?;
        let patterns = empty.iter().map(|&suite| rulebook.patterns.get(suite).in_lower_case());
        let patterns = PatternList::new(patterns.collect());
        let entries = search(&rulebook.folder, cancel, |folder| !is_skipped_folder(folder));
        let files = entries.map_while(Result::ok).filter(|entry| entry.kind == EntryKind::File);
        let inputs = found.cases.iter().map(|case| case.input.clone());
        for file in inputs.chain(files.map(|entry| entry.path)) {
            for suite in rulebook.suites_matching(&file, project) {
                empty.remove(&suite);
            }
            if empty.is_empty() {
                break;
            }
        }
        Some(Self { settings, patterns, real_folder: real_path(&rulebook.folder), empty })
    }

    fn faults(&self) -> impl Iterator<Item = Notice> {
        self.empty.iter().map(|&suite| {
            let table = &self.settings.rulebook.suites[suite];
            let place = Location::Setting(self.settings.config_path(), Some(table.line));
            place.absent(format!("the hidden suite `{}` matches no file", table.grading.name))
        })
    }

    fn hide(&self, case: &Case) -> bool {
        let Settings { rulebook, project, .. } = self.settings;
        let is_in_no_open_suite = |input: &Path| {
            rulebook.suite_of(input, project).is_none_or(|suite| self.may_hold_a_lost_suite(suite))
        };
        let ruling = self.settings.ruling_path(&case.input);
        [&*case.input, ruling].into_iter().any(is_in_no_open_suite)
            || case.paths().chain([ruling]).any(|file| self.match_any_way_to(file))
    }

    /// Whether the cases of a hidden suite that matches nothing may have gone to this one.
    fn may_hold_a_lost_suite(&self, suite: SuiteIndex) -> bool {
        let patterns = &self.settings.rulebook.patterns;
        let start_of = |suite| PathPattern::fixed_start(patterns.get(suite));
        let is_anywhere = |suite| !patterns.get(suite).text().contains('/');
        self.empty.iter().any(|&lost| {
            is_anywhere(lost) || is_anywhere(suite) || start_of(lost).starts_with(start_of(suite))
        })
    }

    fn match_any_way_to(&self, file: &Path) -> bool {
        let file = self.settings.project.absolute(file);
        let ways = [
            path_between(&self.settings.rulebook.folder, &file),
            path_between(&self.real_folder, &real_path(&file)),
        ];
        let in_lower_case = |way: &PathBuf| PathBuf::from(way.to_string_lossy().to_lowercase());
        ways.iter().any(|way| self.patterns.matching(&in_lower_case(way)).next().is_some())
    }
}

/// What lies above the cases, and may say that they are secret, though it was not read.
struct Folders<'a> {
    settings: &'a Settings,
    configs: ConfigSearch<'a>,
    /// Whether each hides its cases, and whether it hides those that no package's reader has found.
    known: HashMap<PathBuf, (bool, bool)>,
    notices: BTreeSet<Notice>,
}

impl<'a> Folders<'a> {
    fn new(settings: &'a Settings) -> Self {
        let configs = ConfigSearch::new(&settings.project, settings.seams);
        Self { settings, configs, known: HashMap::new(), notices: BTreeSet::new() }
    }

    /// `is_loose` says that no package's reader has found the file's case.
    fn may_hide(&mut self, file: &Path, is_loose: bool) -> bool {
        let project = &self.settings.project;
        // Looking at every file takes time, which is worth it only where students may get to see one.
        let target = self
            .settings
            .is_for_students
            .then(|| project.absolute(file))
            .filter(|file| file.is_symlink());
        let target = target.map(|link| real_path(&link));
        [file].into_iter().chain(target.as_deref()).any(|file| {
            let (has_unread_config, is_in_a_package) = self.look_at(folder_of(file), is_loose);
            has_unread_config || is_loose && is_in_a_package
        })
    }

    fn look_at(&mut self, folder: &Path, is_loose: bool) -> (bool, bool) {
        if let Some(known) = self.known.get(folder) {
            return *known;
        }
        let absolute = self.settings.project.absolute(folder);
        let is_in_a_package =
            package_above(&real_path(&absolute)).is_some_and(|root| !samples::is_at(root));
        let notice = self.unread_config(&absolute, is_loose);
        let known = (notice.is_some(), is_in_a_package);
        self.notices.extend(notice);
        self.known.insert(folder.into(), known);
        known
    }

    /// A course's cases may be a repository of their own, or lie elsewhere than its submissions, and
    /// the search for its config then ends too soon.
    fn config_out_of_reach(&self, folder: &Path) -> Option<PathBuf> {
        let Settings { catalog, selection, is_for_students, .. } = self.settings;
        let folders = folder
            .ancestors()
            .chain(selection.submissions.iter().flat_map(|own| own.ancestors().skip(1)));
        let mut files = folders.map(|folder| folder.join(CONFIG_NAMES[0]));
        (*is_for_students && catalog.file.is_none()).then(|| files.find(|file| file.exists()))?
    }

    fn unread_config(&mut self, folder: &Path, is_loose: bool) -> Option<Notice> {
        let Settings { project, catalog, selection, .. } = self.settings;
        let nearest = selection.looks_for_configs.then(|| self.configs.for_cases_in(folder))?;
        let place = |file: &Path| Location::Judging(project.relative(file));
        if let Some(file) = nearest.of_another_owner {
            let cause = "is not read, since another user owns it; --config reads it";
            return Some(
                place(&file).notice(NoticeKind::UNREAD_CONFIG, cause).at_level(Level::Warning),
            );
        }
        let is_in_use = |file: &PathBuf| {
            catalog.file.as_ref().is_some_and(|own| real_path(own) == real_path(file))
        };
        let Some(file) = nearest.file else {
            let cause =
                "is not read, so every case is hidden from students; give --config to read it";
            return Some(
                place(&self.config_out_of_reach(folder)?)
                    .notice(NoticeKind::UNREAD_CONFIG, cause)
                    .at_level(Level::Warning),
            );
        };
        if is_in_use(&file) {
            return None;
        }
        let cause = "is not read, though it lies above some of the cases; run caserun in its folder, or give --config";
        // With no rules from anywhere else, these cases are judged by none of those that they were given.
        let level = if catalog.file.is_none() && is_loose { Level::Fault } else { Level::Warning };
        Some(place(&file).notice(NoticeKind::UNREAD_CONFIG, cause).at_level(level))
    }
}
