//! What is known of a config's suites as wholes: their points, and whether any case is in them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::gathering::Gathered;
use crate::config::{ExclusionOrigin, Grading, Scoring, Settings, SuiteIndex};
use crate::model::summary::{Combine, ScoreGroup};
use crate::model::{Level, Location, Marking, Notice, NoticeKind, ScorePart};
use crate::suite::discovery::found::Found;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::globs::PathPattern;
use crate::support::paths::{self, folder_of};
use crate::support::search::{Entry, EntryKind, is_skipped_folder, search};
use crate::support::text::Printable;

/// One score group for each suite, if any has points. Also gives each case its share. `paths` are
/// those at which the cases were found.
pub fn give_points(
    found: &mut Found,
    paths: &[PathBuf],
    settings: &Settings,
    cancel: &Cancel,
) -> Result<Option<Vec<ScoreGroup>>> {
    if !settings.rulebook.has_points() {
        return Ok(None);
    }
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
    let gradings = settings.rulebook.suites.iter().map(|suite| &suite.grading);
    let groups = Vec::from_iter(gradings.zip(sizes).map(group));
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
        let share = |group: SuiteIndex| ScorePart {
            group,
            points: groups[group].points_per_case(),
            position: 0,
        };
        case.share = settings.suite_of(&case.input).map(share);
        // The config's points take the place of a package's, and of its way to give them.
        case.marking = Marking::default();
    }
    Ok(Some(groups))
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
            && !settings.is_submitted(place)
    };
    Ok(Gathered::at(&Vec::from_iter(places.iter().filter(is_new).cloned()), settings, cancel)?
        .found)
}

/// The suites that get none of these cases. Unless they `are_all` that there are, a suite may have its cases
/// elsewhere, and a run of single files is not worth searching for those.
pub fn unused_by(
    found: &Found,
    are_all: bool,
    settings: &Settings,
    cancel: &Cancel,
) -> Vec<Notice> {
    let mut unused = BTreeSet::from_iter(0..settings.rulebook.suites.len());
    let inputs = found.cases.iter().map(|case| &case.input).chain(&found.excluded);
    for suite in inputs.filter_map(|input| settings.suite_of(input)) {
        unused.remove(&suite);
    }
    if are_all {
        warnings(unused, settings)
    } else if settings.searches_a_folder() {
        warnings(without_any_file(unused, settings, cancel), settings)
    } else {
        Vec::new()
    }
}

/// The suites that no file at all would go to.
pub fn unused_suites(settings: &Settings, cancel: &Cancel) -> Vec<Notice> {
    warnings(
        without_any_file((0..settings.rulebook.suites.len()).collect(), settings, cancel),
        settings,
    )
}

fn without_any_file(
    mut suites: BTreeSet<SuiteIndex>,
    settings: &Settings,
    cancel: &Cancel,
) -> BTreeSet<SuiteIndex> {
    let rulebook = &settings.rulebook;
    let mut entries = search(&rulebook.folder, cancel, |folder| !is_skipped_folder(folder));
    while !suites.is_empty() {
        match entries.next() {
            None => break,
            Some(Ok(Entry { path, kind: EntryKind::File })) => {
                if let Some(suite) = rulebook.suite_of(&path, &settings.project) {
                    suites.remove(&suite);
                }
            }
            Some(Ok(_)) => {}
            // A search that was cut short shows nothing.
            Some(Err(_)) => suites.clear(),
        }
    }
    suites
}

fn warnings(suites: BTreeSet<SuiteIndex>, settings: &Settings) -> Vec<Notice> {
    let warning = |index: SuiteIndex| {
        let table = &settings.rulebook.suites[index];
        let cause = format!(
            "the suite `{}` gets no case; each case goes to the first suite that matches it",
            table.grading.name
        );
        let place = Location::Setting(settings.config_path(), Some(table.line));
        if table.grading.points.is_some() { place.absent(cause) } else { place.unused(cause) }
    };
    suites.into_iter().map(warning).collect()
}
