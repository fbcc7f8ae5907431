//! `--filter`

use globset::{Glob, GlobSet};

use crate::suite::discovery::found::Found;
use crate::suite::omission::{Location, OmissionKind};
use crate::support::error::{Error, Result};
use crate::support::project::Project;

/// Each pattern becomes one glob for each of these.
const ENDINGS: [&str; 3] = ["", "/**", ".*"];

/// Keeps what matches any pattern as a whole path, as whole parts of one, or as a name without
/// its extension. Warnings about other files go too, but for those that may hide a matching case.
pub fn filter(found: &mut Found, patterns: &[String], project: &Project) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let mut globs = Vec::new();
    for pattern in patterns {
        let anywhere = if pattern.starts_with("./") { "" } else { "**/" };
        let core = pattern.trim_start_matches("./").trim_end_matches('/');
        for ending in ENDINGS {
            let glob = Glob::new(&format!("{anywhere}{core}{ending}"));
            globs.push(glob.map_err(|error| {
                Error::Failed(format!("--filter `{pattern}` is not a glob: {}", error.kind()))
            })?);
        }
    }
    let globs = GlobSet::new(globs).map_err(|error| Error::Failed(format!("--filter: {error}")))?;
    let mut has_matched = vec![false; patterns.len()];
    found.cases.retain(|case| {
        let matches = globs.matches(&case.input);
        matches.iter().for_each(|glob| has_matched[glob / ENDINGS.len()] = true);
        !matches.is_empty()
    });
    found.omissions.retain(|omission| {
        let may_hide_cases =
            |path| omission.kind == OmissionKind::Absent && !project.absolute(path).is_file();
        omission.file().is_none_or(|path| globs.is_match(path) || may_hide_cases(path))
    });
    for (pattern, _) in patterns.iter().zip(has_matched).filter(|(_, has_matched)| !has_matched) {
        found.omissions.push(Location::Run.unused(format!("no case matches --filter {pattern}")));
    }
    found.rival_answers.retain(|rival| globs.is_match(&rival.input));
    if found.cases.is_empty() {
        return Err(Error::NoCases(format!("no case matches --filter {}", patterns.join(" or "))));
    }
    Ok(())
}
