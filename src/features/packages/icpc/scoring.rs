//! The score groups of a scoring problem. Each function here also gives the cases their shares.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::data_folder::Folder;
use super::legacy_scoring;
use super::problem::ProblemSettings;
use crate::features::packages::yaml::{Parsed, Setting};
use crate::features::scoring::{Combine, SCORE_SLACK, ScoreGroup, ScorePart, rounded};
use crate::model::{Location, Marking, Notice};
use crate::support::paths::folder_of;

const AGGREGATIONS: [(&str, Combine); 3] =
    [("pass-fail", Combine::All), ("sum", Combine::Sum), ("min", Combine::Min)];

/// `data` holds `sample` and `secret`, in that order.
pub fn groups(
    data: &mut Folder,
    problem: &ProblemSettings,
    notices: &mut Vec<Notice>,
) -> Parsed<Vec<ScoreGroup>> {
    if problem.is_legacy || has_legacy_keys(data) {
        note_unused_keys(data, "in a package that is scored in the legacy way", notices);
        return legacy_scoring::groups(data, problem, notices);
    }
    note_legacy_keys(data, notices);
    for key in data.settings.later_score_keys() {
        notices.push(
            key.complaint("has no effect here, since only `secret` and its groups are scored"),
        );
    }
    let mut named = NamedGroups { groups: Vec::new(), places: HashMap::new(), notices };
    let sample = &mut data.children[0];
    for key in sample.settings.later_score_keys() {
        named.notices.push(key.complaint("has no effect, since samples are worth nothing"));
    }
    named.add(sample, ScoreGroup { name: sample.group_name(), ..ScoreGroup::default() });
    named.add_secret(&mut data.children[1])?;
    Ok(named.groups)
}

/// A package may claim a later version and still be scored in the old way.
fn has_legacy_keys(folder: &Folder) -> bool {
    let settings = &folder.settings;
    [&settings.grader_flags, &settings.accept_score, &settings.grading]
        .into_iter()
        .any(Option::is_some)
        || folder.children.iter().any(has_legacy_keys)
}

/// For a folder in which the later formats' keys about scores mean nothing, at any depth.
fn note_unused_keys(folder: &Folder, why: &str, notices: &mut Vec<Notice>) {
    let keys = folder.settings.later_score_keys();
    notices.extend(keys.map(|key| key.complaint(format!("has no effect {why}"))));
    folder.children.iter().for_each(|child| note_unused_keys(child, why, notices));
}

fn note_legacy_keys(folder: &Folder, notices: &mut Vec<Notice>) {
    let keys = folder.settings.legacy_score_keys().chain(&folder.settings.on_reject);
    let idle = keys.filter(|key| key.is_in(&folder.file));
    notices.extend(idle.map(|key| key.complaint("has no effect in this version of the format")));
    folder.children.iter().for_each(|child| note_legacy_keys(child, notices));
}

/// The groups so far, of which one may name an earlier one.
struct NamedGroups<'a> {
    groups: Vec<ScoreGroup>,
    places: HashMap<PathBuf, usize>,
    notices: &'a mut Vec<Notice>,
}

impl NamedGroups<'_> {
    /// `secret` holds either cases or groups. A folder in it is a group if it has a file of settings.
    fn add_secret(&mut self, secret: &mut Folder) -> Parsed<()> {
        let mut whole = self.declared(secret)?;
        if !secret.children.iter().any(|child| child.file.exists()) {
            self.add(secret, whole);
            return Ok(());
        }
        if let Some(stray) = secret.cases.first() {
            let why = "is in no group, though `secret` has groups";
            return Err(Location::file(&stray.case.input).unused(why));
        }
        let first = self.groups.len();
        for child in &mut secret.children {
            let group = self.declared(child)?;
            if group.max_score.is_infinite() && whole.max_score.is_finite() {
                let why = "this group needs a `max_score`, since `secret` is not unbounded";
                return Err(Location::Setting(child.file.clone(), None).unused(why));
            }
            self.add(child, group);
        }
        whole.members = Vec::from_iter(first..self.groups.len());
        whole.cases = secret.absent_cases;
        if whole.combine != Combine::All {
            let of_members =
                Vec::from_iter(self.groups[first..].iter().map(|group| group.max_score));
            let total = rounded(whole.combine.of(&of_members));
            let declared = std::mem::replace(&mut whole.max_score, total);
            if declared.is_finite() && (total - declared).abs() > SCORE_SLACK {
                let cause = format!("is worth {declared} points, but its groups come to {total}");
                self.notices.push(Location::Judging(folder_of(&secret.file).into()).unused(cause));
            }
        }
        self.groups.push(whole);
        Ok(())
    }

    /// Adds a group of all the cases under `folder`.
    fn add(&mut self, folder: &mut Folder, mut group: ScoreGroup) {
        let place = self.groups.len();
        for child in &folder.children {
            note_unused_keys(child, "here, since groups do not nest", self.notices);
        }
        group.cases = folder.all_cases().len() + folder.all_absent_cases();
        group.is_subtask = group.cases > 0;
        let points = group.points_per_case();
        let mut cases = folder.all_cases();
        cases
            .sort_by_cached_key(|declared| declared.case.input.with_extension("").into_os_string());
        for (position, declared) in cases.into_iter().enumerate() {
            declared.case.set_score_part(Some(ScorePart { group: place, points, position }));
            declared.case.marking = Marking::AtMost(points);
        }
        self.places.insert(folder.name.clone(), place);
        self.groups.push(group);
    }

    fn declared(&self, folder: &Folder) -> Parsed<ScoreGroup> {
        let settings = &folder.settings;
        let (usual_score, usual_combine) =
            if folder.is_secret() { (100.0, Combine::Sum) } else { (f64::INFINITY, Combine::All) };
        let aggregation = settings.score_aggregation.as_ref();
        let group = ScoreGroup {
            name: folder.group_name(),
            max_score: settings.max_score.as_ref().map_or(Ok(usual_score), max_score)?,
            combine: aggregation.map_or(Ok(usual_combine), |word| word.one_of(&AGGREGATIONS))?,
            requires: settings
                .require_pass
                .as_ref()
                .map_or(Ok(Vec::new()), |names| self.required(names))?,
            ..ScoreGroup::default()
        };
        if group.combine == Combine::All && group.max_score.is_infinite() {
            let why = "a group that is passed or failed as a whole needs a `max_score`";
            return Err(Location::Setting(folder.file.clone(), None).unused(why));
        }
        Ok(group)
    }

    fn required(&self, names: &Setting) -> Parsed<Vec<usize>> {
        let mut places = Vec::new();
        for name in names.words()? {
            let spellings = [PathBuf::from(&name), Path::new("secret").join(&name)];
            let Some(&place) = spellings.iter().find_map(|name| self.places.get(name)) else {
                return Err(names.complaint(format!("has `{name}`, which is not an earlier group")));
            };
            places.extend(Some(place).filter(|&place| self.groups[place].cases > 0));
        }
        Ok(places)
    }
}

fn max_score(setting: &Setting) -> Parsed<f64> {
    match setting.numbers().as_deref() {
        Some(&[score]) if score >= 0.0 => Ok(score),
        _ if setting.text().is_ok_and(|word| word == "unbounded") => Ok(f64::INFINITY),
        _ => Err(setting.must_be("a number from 0 up, or `unbounded`")),
    }
}
