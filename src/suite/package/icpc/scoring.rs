//! The score groups of a scoring problem. Each function here also gives the cases their shares.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::data::Folder;
use super::group_file::GroupFile;
use super::problem::ProblemSettings;
use crate::model::ScorePart;
use crate::model::summary::{Combine, Passing, SCORE_SLACK, ScoreGroup};
use crate::suite::omission::{Location, Omission};
use crate::suite::package::metadata::{WordList, error_at};
use crate::support::error::Result;
use crate::support::paths;
use crate::support::text::{Printable, path_text};

const GRADER_FLAGS: &[&str] = &[
    "worst_error", "first_error", "always_accept", "sum", "avg", "min", "max", "ignore_sample",
    "accept_if_any_accepted",
];

/// `data` holds `sample` and `secret`, in that order.
pub fn groups(
    data: &mut Folder,
    problem: &ProblemSettings,
    omissions: &mut Vec<Omission>,
) -> Result<Vec<ScoreGroup>> {
    let mut groups = Vec::new();
    if problem.is_legacy || has_legacy_keys(data) {
        add_legacy_group(data, problem, &mut groups)?;
    } else {
        let mut named = NamedGroups::default();
        add_group(&mut data.children[0], Some(0.0), &mut named)?;
        add_secret(&mut data.children[1], &mut named, omissions)?;
        groups = named.groups;
    }
    Ok(groups)
}

/// A package may claim a later version and still be scored in the old way.
fn has_legacy_keys(folder: &Folder) -> bool {
    folder.settings.grader_flags.is_some()
        || folder.settings.accept_score.is_some()
        || folder.children.iter().any(has_legacy_keys)
}

fn name_of(folder: &Folder) -> Printable {
    Printable::of(if folder.name.as_os_str().is_empty() {
        "data".into()
    } else {
        path_text(&folder.name)
    })
}

/// The last of the words under `key`, as points.
fn points(folder: &Folder, key: &str, words: &Option<WordList>) -> Result<Option<f64>> {
    let Some(word) = words.as_ref().and_then(|words| words.0.last()) else { return Ok(None) };
    match word.parse::<f64>() {
        Ok(points) if points.is_finite() && points >= 0.0 => Ok(Some(points)),
        _ => Err(error_at(
            &folder.file,
            key,
            format!("{key} `{word}` is not supported; give a finite score of 0 or more"),
        )),
    }
}

/// Returns the new group's place, unless the folder has no cases.
fn add_legacy_group(
    folder: &mut Folder,
    problem: &ProblemSettings,
    groups: &mut Vec<ScoreGroup>,
) -> Result<Option<usize>> {
    let settings = &folder.settings;
    let flags = settings.grader_flags.clone().unwrap_or_default();
    let unsupported = |key: &str, what: &str| {
        Err(error_at(&folder.file, key, format!("{what} is not supported")))
    };
    if let Some(flag) = flags.0.iter().find(|flag| !GRADER_FLAGS.contains(&flag.as_str())) {
        return unsupported("grader_flags", &format!("the grader flag `{flag}`"));
    } else if settings.grading.as_deref().is_some_and(|grading| grading != "default") {
        return unsupported("grading", "a custom grader");
    } else if points(folder, "reject_score", &settings.reject_score)?
        .is_some_and(|score| score > 0.0)
    {
        return unsupported("reject_score", "a reject_score other than 0");
    }
    let modes = [
        ("sum", Combine::Sum),
        ("avg", Combine::Mean),
        ("min", Combine::Min),
        ("max", Combine::Max),
    ];
    let mode =
        |flag: &String| modes.iter().find(|(name, _)| name == flag).map(|(_, combine)| *combine);
    let combine = flags.0.iter().rev().find_map(mode).unwrap_or(Combine::Sum);
    let count = folder.cases.len() + folder.absent_cases;
    let case_points = if problem.has_validator_scores && !folder.cases.is_empty() {
        let Some(most) = points(folder, "range", &settings.range)? else {
            return unsupported(
                "range",
                "a score from the validator, with no `range` to bound it,",
            );
        };
        if combine == Combine::Sum { most / count as f64 } else { most }
    } else {
        points(folder, "accept_score", &settings.accept_score)?.unwrap_or(1.0)
    };
    let stops_at_failure = settings.on_reject.as_deref() != Some("continue");
    let is_top = folder.name.as_os_str().is_empty();
    if is_top && flags.has("ignore_sample") {
        return add_legacy_group(&mut folder.children[1], problem, groups);
    }
    let mut members = Vec::new();
    for child in &mut folder.children {
        members.extend(add_legacy_group(child, problem, groups)?);
    }
    let mut most = vec![case_points; count];
    most.extend(members.iter().map(|&member| groups[member].max_score));
    if most.is_empty() {
        return Ok(None);
    }
    for case in &mut folder.cases {
        case.case.share = Some(ScorePart { group: groups.len(), points: case_points });
    }
    let passing = if flags.has("always_accept") {
        Passing::Always
    } else if flags.has("accept_if_any_accepted") {
        Passing::Any
    } else {
        Passing::Every
    };
    groups.push(ScoreGroup {
        name: name_of(folder),
        members,
        cases: count,
        max_score: combine.of(&most),
        combine,
        passing,
        stops_at_failure,
        requires: Vec::new(),
    });
    Ok(Some(groups.len() - 1))
}

/// The groups so far, in the later formats, where one may name an earlier one.
#[derive(Default)]
struct NamedGroups {
    groups: Vec<ScoreGroup>,
    places: HashMap<PathBuf, usize>,
}

/// `secret` holds either cases or groups. A folder in it is a group if it has a file of settings.
fn add_secret(
    secret: &mut Folder,
    named: &mut NamedGroups,
    omissions: &mut Vec<Omission>,
) -> Result<()> {
    if !secret.children.iter().any(|child| child.file.exists()) {
        return add_group(secret, Some(100.0), named);
    }
    if let Some(stray) = secret.cases.first() {
        let why =
            format!("{} is in no group, though `secret` has groups", stray.case.input.display());
        return Err(error_at(&secret.file, "max_score", why));
    }
    let first = named.groups.len();
    for child in &mut secret.children {
        add_group(child, None, named)?;
    }
    let mut whole = declared_group(secret, Some(100.0), named)?;
    whole.members = Vec::from_iter(first..named.groups.len());
    whole.cases = secret.absent_cases;
    if whole.combine != Combine::All {
        let members = named.groups[first..].iter();
        let total = whole.combine.of(&Vec::from_iter(members.map(|group| group.max_score)));
        let declared = std::mem::replace(&mut whole.max_score, total);
        if (total - declared).abs() > SCORE_SLACK {
            let folder = Location::Judging(paths::folder_of(&secret.file).into());
            let cause = format!("is worth {declared} points, but its groups come to {total}");
            omissions.push(folder.unused(cause));
        }
    }
    named.groups.push(whole);
    Ok(())
}

/// A group of all the cases under `folder`. `usual_score` holds where it declares none.
fn add_group(folder: &mut Folder, usual_score: Option<f64>, named: &mut NamedGroups) -> Result<()> {
    let mut group = declared_group(folder, usual_score, named)?;
    let place = named.groups.len();
    group.cases = folder.all_cases().len() + folder.all_absent_cases();
    let points = group.points_per_case();
    for case in folder.all_cases() {
        case.case.share = Some(ScorePart { group: place, points });
    }
    named.places.insert(folder.name.clone(), place);
    named.groups.push(group);
    Ok(())
}

fn declared_group(
    folder: &Folder,
    usual_score: Option<f64>,
    earlier: &NamedGroups,
) -> Result<ScoreGroup> {
    let settings: &GroupFile = folder.settings.scoring.as_deref().unwrap_or(&folder.settings);
    let Some(max_score) = points(folder, "score", &settings.max_score)?.or(usual_score) else {
        return Err(error_at(
            &folder.file,
            "max_score",
            "a group without max_score is unbounded, which is not supported",
        ));
    };
    let combine = match settings.score_aggregation.as_deref() {
        None if folder.name.as_os_str() == "secret" => Combine::Sum,
        None | Some("pass-fail") => Combine::All,
        Some("sum") => Combine::Sum,
        Some("min") => Combine::Min,
        Some(other) => {
            return Err(error_at(
                &folder.file,
                "aggregation",
                format!("`{other}` is none of pass-fail, sum and min"),
            ));
        }
    };
    let mut requires = Vec::new();
    for name in settings.require_pass.iter().flat_map(|names| &names.0) {
        let spellings = [PathBuf::from(name), Path::new("secret").join(name)];
        let Some(&place) = spellings.iter().find_map(|name| earlier.places.get(name)) else {
            return Err(error_at(
                &folder.file,
                "require_pass",
                format!("`{name}` is not an earlier group"),
            ));
        };
        requires.extend(Some(place).filter(|&place| earlier.groups[place].cases > 0));
    }
    Ok(ScoreGroup { name: name_of(folder), max_score, combine, requires, ..ScoreGroup::default() })
}
