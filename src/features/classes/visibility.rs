//! Which cases students may see. A case is hidden unless it is known to be visible.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::options::{gives_feedback, is_for_students};
use crate::cases::{CaseGroup, SelectedCases, UnreadConfigs, bundle_above, is_folder_of_samples};
use crate::config::{CONFIG_NAMES, ConfigTable, ConfigText, Settings, SuiteIndex};
use crate::model::{Case, Level, Location, Notice, NoticeKind};
use crate::program::Resolver;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::extras::Extras;
use crate::support::globs::{PathPattern, PatternList};
use crate::support::paths::{folder_of, path_between, real_path};
use crate::support::search::{EntryKind, is_skipped_folder, search};

pub const KEYS: ConfigTable = ConfigTable { name: "suite", keys: &["hidden"], read };

#[derive(Deserialize)]
struct SuiteKeys {
    #[serde(default)]
    hidden: bool,
}

fn read(text: &ConfigText, extras: &mut Extras) -> Result<()> {
    text.suites::<SuiteKeys>().map(|suites| extras.set(suites))
}

pub fn hide(
    selected: &mut SelectedCases,
    Resolver { settings, cancel, .. }: Resolver,
) -> Result<()> {
    let suites = HiddenSuites::of(&selected.groups, settings, cancel);
    selected.notices.extend(suites.iter().flat_map(HiddenSuites::faults));
    let has_half_a_package =
        selected.notices.iter().any(|notice| notice.kind == NoticeKind::HALF_PACKAGE);
    let mut folders = Folders::new(settings);
    let mut has_hidden_any = false;
    for case in selected.groups.iter_mut().flat_map(|group| &mut group.cases) {
        let is_loose = case.bundle.is_none();
        let is_a_sample =
            || selected.bundles.declared(&case.input).is_some_and(|declared| declared.is_sample);
        let mut is_hidden = if is_loose { has_half_a_package } else { !is_a_sample() };
        for file in case.paths() {
            is_hidden |= folders.may_hide(file, is_loose);
        }
        if is_hidden || suites.as_ref().is_some_and(|suites| suites.hide(case)) {
            case.hide();
            has_hidden_any = true;
        }
    }
    for notice in &selected.notices {
        folders.notices.remove(notice);
    }
    selected.notices.extend(folders.notices);
    if gives_feedback(settings) && !has_hidden_any {
        selected.notices.push(Notice::note(
            "no case is hidden, so students may be shown every input and answer",
        ));
    }
    Ok(())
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
    fn of(groups: &[CaseGroup], settings: &'a Settings, cancel: &Cancel) -> Option<Self> {
        let Settings { rulebook, project, .. } = settings;
        let keys = settings.extras.get::<Vec<SuiteKeys>>()?;
        let is_hidden = |suite: &SuiteIndex| keys[*suite].hidden;
        let mut empty = BTreeSet::from_iter((0..rulebook.suites.len()).filter(is_hidden));
        empty.first()?;
        let patterns = empty.iter().map(|&suite| rulebook.patterns.get(suite).in_lower_case());
        let patterns = PatternList::new(patterns.collect());
        let entries = search(&rulebook.folder, cancel, |folder| !is_skipped_folder(folder));
        let files = entries.map_while(Result::ok).filter(|entry| entry.kind == EntryKind::File);
        let inputs = groups.iter().flat_map(|group| &group.cases).map(|case| case.input.clone());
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
            place.absent(format!("the hidden suite `{}` matches no file", table.name))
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
    configs: UnreadConfigs<'a>,
    /// Whether each hides its cases, and whether it hides those that no package's reader has found.
    known: HashMap<PathBuf, (bool, bool)>,
    notices: BTreeSet<Notice>,
}

impl<'a> Folders<'a> {
    fn new(settings: &'a Settings) -> Self {
        let configs = UnreadConfigs::new(settings);
        Self { settings, configs, known: HashMap::new(), notices: BTreeSet::new() }
    }

    /// `is_loose` says that no package's reader has found the file's case.
    fn may_hide(&mut self, file: &Path, is_loose: bool) -> bool {
        let project = &self.settings.project;
        // Looking at every file takes time, which is worth it only where students may get to see one.
        let target = is_for_students(self.settings)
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
        let (absolute, seams) = (self.settings.project.absolute(folder), self.settings.seams);
        let is_in_a_package = bundle_above(&real_path(&absolute), seams)
            .is_some_and(|root| !is_folder_of_samples(root, seams));
        let notice =
            self.configs.at(&absolute, is_loose).or_else(|| self.config_out_of_reach(&absolute));
        let known = (notice.is_some(), is_in_a_package);
        self.notices.extend(notice);
        self.known.insert(folder.into(), known);
        known
    }

    /// A course's cases may be a repository of their own, or lie elsewhere than its submissions, and
    /// the search for its config then ends too soon.
    fn config_out_of_reach(&self, folder: &Path) -> Option<Notice> {
        let Settings { project, catalog, selection, .. } = self.settings;
        if !is_for_students(self.settings) || catalog.file.is_some() || !selection.looks_for_configs
        {
            return None;
        }
        let above_submissions =
            selection.reserved.iter().flat_map(|reserved| reserved.path.ancestors().skip(1));
        let mut files =
            folder.ancestors().chain(above_submissions).map(|folder| folder.join(CONFIG_NAMES[0]));
        let place = Location::Judging(project.relative(files.find(|file| file.exists())?));
        let cause = "is not read, so every case is hidden from students; give --config to read it";
        Some(place.notice(NoticeKind::UNREAD_CONFIG, cause).at_level(Level::Warning))
    }
}
