//! The files beside `problem.yaml` in which DOMjudge keeps a time limit.

use std::path::Path;

use super::folders::{INI_FILE, TIME_LIMIT_FILE};
use crate::features::packages::metadata::{self, Positive};
use crate::features::packages::yaml::Parsed;
use crate::model::{Location, Notice, NoticeKind};
use crate::support::error::{Result, near_miss};
use crate::support::units::Nanos;

const HARMLESS_KEYS: &[&str] = &[
    "name", "probid", "short-name", "externalid", "label", "color", "points", "allow_submit",
    "allow_judge",
];

/// The limit that `problem.yaml` has `declared`, or else that in `.timelimit`, or else that in the
/// INI file. One that differs from it becomes a notice.
pub fn time_limit(
    declared: Option<Nanos>,
    root: &Path,
    notices: &mut Vec<Notice>,
) -> Result<Option<Nanos>> {
    let mut limit = declared;
    for (text, place) in written_limits(root, notices)? {
        match (limit, seconds(&text, &place)) {
            (None, written) => limit = Some(written?),
            (Some(used), Ok(written)) if used == written => {}
            (Some(used), Ok(written)) => notices.push(place.unused(format!(
                "the time limit of {written} is not used, since the package also gives {used}"
            ))),
            (Some(_), Err(unreadable)) => notices.push(unreadable),
        }
    }
    Ok(limit)
}

fn written_limits(root: &Path, notices: &mut Vec<Notice>) -> Result<Vec<(String, Location)>> {
    let mut limits = Vec::new();
    let path = root.join(TIME_LIMIT_FILE);
    if path.exists() {
        match metadata::text_of(&path)?.lines().next() {
            Some(line) => limits.push((line.into(), Location::Setting(path, Some(1)))),
            None => notices.push(Location::Judging(path).unused("is empty")),
        }
    }
    let path = root.join(INI_FILE);
    let text = if path.exists() { metadata::text_of(&path)? } else { String::new() };
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let (key, value) = line.split_once(['=', ' ']).unwrap_or((line, ""));
        let place = Location::Setting(path.clone(), Some(number));
        match key.trim() {
            "timelimit" => limits.push((value.into(), place)),
            "" => {}
            key if key.starts_with([';', '#', '[']) || HARMLESS_KEYS.contains(&key) => {}
            key if near_miss(key, ["timelimit"]).is_some() => {
                let cause = format!("the key `{key}` is not understood; did you mean `timelimit`?");
                notices.push(place.notice(NoticeKind::MISSPELT, cause))
            }
            key => notices.push(place.unused(format!("the key `{key}` is not understood"))),
        }
    }
    Ok(limits)
}

fn seconds(text: &str, place: &Location) -> Parsed<Nanos> {
    let value = text.trim_matches([' ', '\t', '=', '\'', '"']);
    let unreadable = || place.clone().unused(format!("`{value}` is not a number of seconds"));
    Positive::parse(value).map(Positive::seconds).ok_or_else(unreadable)
}
