//! The files beside `problem.yaml` in which DOMjudge keeps a time limit.

use std::path::Path;

use super::folders::{INI_FILE, TIME_LIMIT_FILE};
use crate::suite::omission::{Location, Omission};
use crate::suite::package::metadata::{self, Positive};
use crate::support::error::{Result, fail};
use crate::support::units::Nanos;

const HARMLESS_KEYS: &[&str] = &[
    "name", "probid", "short-name", "externalid", "label", "color", "points", "allow_submit",
    "allow_judge",
];

/// The limit in `.timelimit`, or else in the INI file.
pub fn time_limit(root: &Path, omissions: &mut Vec<Omission>) -> Result<Option<Nanos>> {
    let mut limit = None;
    let path = root.join(TIME_LIMIT_FILE);
    if path.exists() {
        match metadata::text_of(&path)?.lines().next() {
            Some(line) => limit = Some(seconds(line, &path, 1)?),
            None => omissions.push(Location::Judging(path).unused("is empty")),
        }
    }
    let path = root.join(INI_FILE);
    let text = if path.exists() { metadata::text_of(&path)? } else { String::new() };
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let (key, value) = line.split_once(['=', ' ']).unwrap_or((line, ""));
        match key.trim() {
            "timelimit" if limit.is_none() => limit = Some(seconds(value, &path, number)?),
            "timelimit" | "" => {}
            key if key.starts_with([';', '#', '[']) || HARMLESS_KEYS.contains(&key) => {}
            key => {
                let place = Location::Setting(path.clone(), Some(number));
                omissions.push(place.unused(format!("the key `{key}` is not understood")));
            }
        }
    }
    Ok(limit)
}

fn seconds(text: &str, path: &Path, line: usize) -> Result<Nanos> {
    let value = text.trim_matches([' ', '\t', '=', '\'', '"']);
    match value.parse::<f64>().ok().and_then(|seconds| Positive::try_from(seconds).ok()) {
        Some(limit) => Ok(limit.seconds()),
        None => fail!("{}:{line}: `{value}` is not a number of seconds", path.display()),
    }
}
