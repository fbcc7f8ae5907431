//! `--filter`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

use crate::cases::discovery::found::Found;
use crate::model::{Location, Notice};
use crate::support::error::{Error, Result};
use crate::support::paths::slashed;
use crate::support::project::Project;

/// Each pattern becomes one glob for each of these.
const ENDINGS: [&str; 3] = ["", "/**", ".*"];

/// A pattern matches a whole path, whole parts of one, or a name without its extension.
fn globs_of(patterns: &[String]) -> Result<GlobSet> {
    let mut globs = Vec::new();
    for pattern in patterns.iter().map(|pattern| slashed(pattern)) {
        let anywhere = if pattern.starts_with("./") { "" } else { "**/" };
        let core = pattern.trim_start_matches("./").trim_end_matches('/');
        for ending in ENDINGS {
            let glob = Glob::new(&format!("{anywhere}{core}{ending}"));
            globs.push(glob.map_err(|error| {
                Error::Failed(format!("--filter `{pattern}` is not a glob: {}", error.kind()))
            })?);
        }
    }
    GlobSet::new(globs).map_err(|error| Error::Failed(format!("--filter: {error}")))
}

/// Those of the patterns that match one of the inputs.
pub fn patterns_matching<'a>(
    patterns: &[String],
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<Vec<String>> {
    let globs = globs_of(patterns)?;
    let places: BTreeSet<usize> =
        inputs.flat_map(|input| globs.matches(input)).map(|glob| glob / ENDINGS.len()).collect();
    Ok(places.into_iter().map(|place| patterns[place].clone()).collect())
}

/// A warning for each pattern that is not among those `matching`. It is an error if none is.
pub fn unmatched_patterns(patterns: &[String], matching: &[String]) -> Result<Vec<Notice>> {
    if matching.is_empty() && !patterns.is_empty() {
        return Err(Error::NoCases(format!("no case matches --filter {}", patterns.join(" or "))));
    }
    let unmatched = patterns.iter().filter(|pattern| !matching.contains(pattern));
    Ok(unmatched
        .map(|pattern| Location::Run.unused(format!("no case matches --filter {pattern}")))
        .collect())
}

/// Keeps what matches any pattern, and returns the inputs of the other cases. Warnings about other
/// files go too, but for those that may hide a matching case.
pub fn filter(found: &mut Found, patterns: &[String], project: &Project) -> Result<Vec<PathBuf>> {
    if patterns.is_empty() {
        return Ok(Vec::new());
    }
    let globs = globs_of(patterns)?;
    let left_out = found.cases.extract_if(.., |case| !globs.is_match(&case.input));
    let left_out = left_out.map(|case| case.input).collect();
    found.notices.retain(|notice| {
        let may_hide_cases =
            |path| notice.is_of_an_absent_file() && !project.absolute(path).is_file();
        notice.file().is_none_or(|path| globs.is_match(path) || may_hide_cases(path))
    });
    let matching = patterns_matching(patterns, found.cases.iter().map(|case| &*case.input))?;
    found.notices.extend(unmatched_patterns(patterns, &matching)?);
    found.rival_answers.retain(|rival| globs.is_match(&rival.input));
    Ok(left_out)
}
