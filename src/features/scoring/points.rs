//! The points that a config gives its suites.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::group::{Combine, ScoreGroup};
use super::order::dependency_order;
use super::part::ScorePart;
use super::score::StoredGroups;
use crate::cases::{Found, Gathered};
use crate::config::options::values::{NonNegative, like_flag};
use crate::config::options::words::one_or_many;
use crate::config::{ConfigTable, ConfigText, ExclusionOrigin, Settings, SuiteHeader, SuiteIndex};
use crate::model::{Level, Location, Marking, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::extras::Extras;
use crate::support::globs::PathPattern;
use crate::support::paths::{self, folder_of};
use crate::support::search::is_skipped_folder;
use crate::support::text::Printable;

pub const KEYS: ConfigTable =
    ConfigTable { name: "suite", keys: &["points", "scoring", "requires"], read };

#[derive(Default, Deserialize)]
#[serde(default)]
struct SuiteKeys {
    #[serde(deserialize_with = "like_flag")]
    points: Option<NonNegative>,
    scoring: Option<Scoring>,
    #[serde(deserialize_with = "one_or_many")]
    requires: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    #[default]
    All,
    Each,
    Min,
}

pub struct Grading {
    pub name: String,
    /// Whether the config gives that name, which is otherwise the suite's pattern.
    pub is_named: bool,
    pub points: Option<f64>,
    pub scoring: Scoring,
    pub requires: Vec<SuiteIndex>,
}

/// One for each suite.
fn gradings(settings: &Settings) -> &[Grading] {
    settings.extras.get::<Vec<Grading>>().map_or(&[], Vec::as_slice)
}

pub fn has_points(settings: &Settings) -> bool {
    gradings(settings).iter().any(|grading| grading.points.is_some())
}

fn read(text: &ConfigText, extras: &mut Extras) -> Result<()> {
    let headers = text.suites::<SuiteHeader>()?;
    let error =
        |index: SuiteIndex, why: String| text.error(headers[index].pattern.span().start, why);
    let by_name =
        headers.iter().enumerate().rev().map(|(index, header)| (header.name(), index)).collect();
    let mut gradings = Vec::new();
    for (index, keys) in text.suites::<SuiteKeys>()?.iter().enumerate() {
        gradings
            .push(Grading::of(&headers[index], keys, &by_name).map_err(|why| error(index, why))?);
    }
    if let Some(index) =
        dependency_order(gradings.len(), |index| gradings[index].requires.clone()).cycle
    {
        let name = &gradings[index].name;
        return Err(error(
            index,
            format!("the suite `{name}` requires itself, by way of `requires`"),
        ));
    }
    extras.set(gradings);
    Ok(())
}

/// A suite that gets no case is only idle, unless it has points.
pub fn weigh_idle_suite(notice: &mut Notice, settings: &Settings) {
    let Location::Setting(_, Some(line)) = notice.place else { return };
    let mut suites = settings.rulebook.suites.iter().zip(gradings(settings));
    if notice.kind == NoticeKind::IDLE_SETTING
        && notice.place.path() == Some(&settings.config_path())
        && suites.any(|(suite, grading)| suite.line == line && grading.points.is_some())
    {
        *notice = notice.place.clone().absent(&notice.message);
    }
}

impl Grading {
    fn of(
        header: &SuiteHeader,
        suite: &SuiteKeys,
        by_name: &HashMap<&str, SuiteIndex>,
    ) -> Result<Self, String> {
        let name = header.name();
        if suite.points.is_none() && (suite.scoring.is_some() || !suite.requires.is_empty()) {
            return Err(format!(
                "the suite `{name}` needs `points`, since it has `scoring` or `requires`"
            ));
        }
        let index_of = |required: &String| {
            let index = by_name.get(&**required).copied();
            index
                .ok_or_else(|| format!("`requires` names `{required}`, but no suite has that name"))
        };
        Ok(Self {
            name: name.into(),
            is_named: header.name.is_some(),
            points: suite.points.map(|NonNegative(points)| points),
            scoring: suite.scoring.unwrap_or_default(),
            requires: suite.requires.iter().map(index_of).collect::<Result<_, _>>()?,
        })
    }
}

/// Makes a score group of each suite, if any has points, and gives each case its part in that.
/// What is known of a suite must not depend on which of its cases are selected.
pub fn give_points(
    gathered: &mut Gathered,
    paths: &[PathBuf],
    settings: &Settings,
    cancel: &Cancel,
) -> Result<()> {
    if !has_points(settings) {
        return Ok(());
    }
    let found = &mut gathered.found;
    found.notices.iter_mut().for_each(|notice| weigh_idle_suite(notice, settings));
    let sizes =
        match cases_elsewhere(paths, settings, cancel) {
            Ok(elsewhere) => sizes_of_suites([found, &elsewhere], settings),
            Err(Error::Failed(why)) => {
                let why = settings.project.shorten(&why);
                found.notices.push(NoticeKind::DOUBTFUL_SCORE.says(format!(
                    "no score is known, since the suites may have more cases: {why}"
                )));
                sizes_of_suites([found], settings).into_iter().map(|size| size + 1).collect()
            }
            Err(error) => return Err(error),
        };
    let group = |(grading, cases): (&Grading, usize)| ScoreGroup {
        name: Printable::of(&grading.name),
        has_public_name: grading.is_named,
        cases,
        max_score: grading.points.unwrap_or(0.0),
        combine: match grading.scoring {
            Scoring::All => Combine::All,
            Scoring::Each => Combine::Sum,
            Scoring::Min => Combine::Min,
        },
        requires: grading.requires.clone(),
        is_subtask: grading.points.is_some(),
        ..ScoreGroup::default()
    };
    let groups = Vec::from_iter(gradings(settings).iter().zip(sizes).map(group));
    for notice in found.notices.iter_mut().filter(|notice| notice.kind == NoticeKind::ORPHAN) {
        // It leaves the score of its suite unknown.
        if notice
            .file()
            .and_then(|answer| settings.suite_of(answer))
            .is_some_and(|suite| groups[suite].is_subtask)
        {
            notice.level = Level::Fault;
        }
    }
    for case in &mut found.cases {
        let part = |group: SuiteIndex| ScorePart {
            group,
            points: groups[group].points_per_case(),
            position: 0,
        };
        case.set_score_part(settings.suite_of(&case.input).map(part));
        // The config's points take the place of a package's, and of its way to give them.
        case.marking = Marking::default();
    }
    gathered.extras.store(StoredGroups { score_groups: groups });
    Ok(())
}

/// A file that is absent counts as a case, so that the score of its suite is unknown. So does
/// one that only a flag excludes, since it is the config that says what a suite is.
fn sizes_of_suites<const N: usize>(searches: [&Found; N], settings: &Settings) -> Vec<usize> {
    let is_left_out_by_flags = |input: &&Path| {
        settings
            .patterns_excluding(input)
            .iter()
            .all(|(origin, _)| *origin == ExclusionOrigin::Flags)
    };
    let mut inputs = HashSet::new();
    for found in searches {
        let absent = found.notices.iter().filter(|notice| notice.is_of_an_absent_file());
        inputs.extend(
            found.cases.iter().map(|case| &*case.input).chain(absent.filter_map(Notice::file)),
        );
        inputs.extend(found.excluded.iter().map(PathBuf::as_path).filter(is_left_out_by_flags));
    }
    let mut sizes = vec![0; settings.rulebook.suites.len()];
    for suite in
        inputs.into_iter().filter_map(|input| settings.rulebook.suite_of(input, &settings.project))
    {
        sizes[suite] += 1;
    }
    sizes
}

/// Looks beyond `paths`, which may hold only part of a suite: in the configured folders, in the top
/// folder of each path, and where each suite's pattern starts.
fn cases_elsewhere(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Found> {
    let Settings { project, rulebook, selection, .. } = settings;
    let searched: BTreeSet<PathBuf> = paths.iter().map(|path| project.absolute(path)).collect();
    let top_folder = |path: &PathBuf| {
        let top = path.ancestors().find(|folder| folder.parent() == Some(&rulebook.folder));
        top.filter(|top| top.is_dir() && !is_skipped_folder(top))
            .unwrap_or(folder_of(path))
            .to_owned()
    };
    let has_top_folder = |path: &&PathBuf| {
        path.starts_with(&rulebook.folder) && **path != rulebook.folder || path.is_file()
    };
    let starts = rulebook
        .patterns
        .iter()
        .map(PathPattern::fixed_start)
        .filter(|start| *start != Path::new(""));
    let mut places: BTreeSet<PathBuf> =
        searched.iter().filter(has_top_folder).map(top_folder).collect();
    places.extend(selection.configured_paths.iter().map(|path| project.absolute(path)));
    places.extend(starts.map(|start| paths::resolve(&rulebook.folder, start)));
    let is_new = |place: &&PathBuf| {
        let is_inside_another = place.ancestors().skip(1).any(|above| places.contains(above));
        !is_inside_another
            && !place.ancestors().any(|above| searched.contains(above))
            && place.exists()
            && settings.reserved_at(place).is_none()
    };
    Ok(Gathered::at(&Vec::from_iter(places.iter().filter(is_new).cloned()), settings, cancel)?
        .found)
}
