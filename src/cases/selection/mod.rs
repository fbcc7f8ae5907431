//! From the settings to the cases that were asked for, and the rules of each.

pub mod directives;
mod exclusion;
pub mod filter;
pub mod gathering;
pub mod groups;
mod idle_options;
mod inline_orders;
pub mod load;
mod odd_settings;
mod orphans;
pub mod own_cases;
pub mod places;
pub mod programs;
pub mod stale_entries;
pub mod suites;
pub mod unread_configs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::filter::filter;
use self::gathering::{AfterGathering, Bundles, Gathered};
use self::groups::{CaseGroup, Grouping};
use self::places::Places;
use self::stale_entries::{StaleEntry, stale_entries};
use self::unread_configs::UnreadConfigs;
use super::bundle::{Bundle, DescribedBundle};
use super::discovery::found::RivalAnswer;
use super::discovery::side_files::SideFiles;
use super::known_failures::KnownFailures;
use crate::config::Settings;
use crate::model::Notice;
use crate::model::summary::LeftOutCase;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::extras::Extras;

pub struct SelectedCases {
    /// In natural order.
    pub groups: Vec<CaseGroup>,
    /// The paths at which they were looked for. There are none for an input that only stands in for a case.
    pub searched: Vec<PathBuf>,
    pub notices: Vec<Notice>,
    pub rival_answers: Vec<RivalAnswer>,
    pub side_files: SideFiles,
    /// The inputs of the cases that `--filter` left out.
    pub left_out: Vec<PathBuf>,
    /// How many cases were left out by `--exclude`, or by a line of their own.
    pub excluded: usize,
    /// Those among them that a line of their own left out.
    pub skipped: Vec<LeftOutCase>,
    pub known_failures: Option<KnownFailures>,
    pub stale_entries: Vec<StaleEntry>,
    pub bundles: Bundles,
    pub described: Vec<DescribedBundle>,
    /// They go on to the summary.
    pub extras: Extras,
}

impl SelectedCases {
    /// Those that the settings ask for. There is at least one.
    pub fn find(settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let advised = |error| with_advice(error, settings);
        let Places { paths, are_all, notices } = Places::of(settings).map_err(advised)?;
        let mut gathered = Gathered::at(&paths, settings, cancel).map_err(advised)?;
        gathered.require_a_case(&settings.project).map_err(advised)?;
        let unused = suites::unused_by(&gathered.found, are_all, settings, cancel);
        gathered.found.notices.extend(unused.into_iter().chain(notices));
        gathered.found.notices.extend(programs::programs_taken_for_cases(settings));
        let idle_patterns = exclusion::idle_patterns(&gathered.found, settings);
        let known_failures = KnownFailures::read(settings)?;
        let stale = |known| stale_entries(known, &gathered.found, &paths, settings);
        let stale_entries = known_failures.iter().flat_map(stale).collect();
        let mut selected =
            Self::of(gathered, &paths, &settings.selection.filter, settings, cancel)?;
        selected.notices.extend(idle_patterns.into_iter().map(Notice::note));
        Ok(Self { known_failures, stale_entries, ..selected })
    }

    /// The inputs of all the cases under the project's root, wherever they lie.
    pub fn all_inputs(settings: &Settings, cancel: &Cancel) -> Result<Vec<PathBuf>> {
        let cases = Gathered::at(&[".".into()], settings, cancel)?.found.cases;
        Ok(cases.into_iter().map(|case| case.input).collect())
    }

    /// The cases of a bundle that match the patterns. With no patterns, there may be no cases.
    pub fn of_bundle(
        bundle: Arc<Bundle>,
        patterns: &[String],
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Self> {
        let paths = [bundle.root.clone()];
        Self::of(Gathered::of_bundle(bundle, &settings.project), &paths, patterns, settings, cancel)
    }

    /// The one case that has this input, for a command that finds the answers by itself. The input
    /// may have any name, and need not exist.
    pub fn of_input(input: &Path, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let gathered = Gathered::of_input(input, settings, cancel)?;
        let selected = Self::of(gathered, &[input.into()], &[], settings, cancel)?;
        Ok(Self { searched: Vec::new(), ..selected })
    }

    fn of(
        mut gathered: Gathered,
        paths: &[PathBuf],
        patterns: &[String],
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Self> {
        for stage in settings.seams.all::<AfterGathering>() {
            stage.0(&mut gathered, paths, settings, cancel)?;
        }
        let Gathered { mut found, bundles, extras } = gathered;
        let grouping = Grouping::new(&found, &bundles, settings);
        let left_out = filter(&mut found, patterns, &settings.project)?;
        found.notices.extend(UnreadConfigs::new(settings).above(&found.cases));
        let mut groups = grouping.group(found.cases)?;
        let mut notices = found.notices;
        let skipped = inline_orders::follow(&mut groups, &mut notices, settings, cancel)?;
        orphans::fold(&mut notices);
        notices.extend(odd_settings::doubts(&groups, &left_out, settings));
        notices.extend(odd_settings::notes(&groups, settings).into_iter().map(Notice::note));
        Ok(Self {
            searched: paths.into(),
            notices,
            rival_answers: found.rival_answers,
            side_files: found.side_files,
            described: described(&bundles, &groups, settings),
            bundles,
            extras,
            left_out,
            excluded: found.excluded.len() + skipped.len(),
            skipped,
            groups,
            known_failures: None,
            stale_entries: Vec::new(),
        })
    }
}

/// Each bundle is described by the rules of its first case.
fn described(bundles: &Bundles, groups: &[CaseGroup], settings: &Settings) -> Vec<DescribedBundle> {
    let mut rules = HashMap::new();
    for group in groups {
        if let Some(bundle) = &group.bundle {
            rules.entry(&bundle.root).or_insert(&group.rules);
        }
    }
    bundles
        .all()
        .map(|bundle| bundle.described(rules.get(&bundle.root).copied(), settings.seams))
        .collect()
}

/// What a feature advises where no case is found.
pub struct NoCasesAdvice(pub fn(&Settings) -> Option<String>);

fn with_advice(error: Error, settings: &Settings) -> Error {
    let lines = settings.seams.all::<NoCasesAdvice>().filter_map(|advise| advise.0(settings));
    let advice = String::from_iter(lines.map(|line| format!("\n{line}")));
    match error {
        Error::Failed(why) => Error::Failed(why + &advice),
        Error::NoCases(why) => Error::NoCases(why + &advice),
        other => other,
    }
}
