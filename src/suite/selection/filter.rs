//! `--filter`

use globset::{Glob, GlobSet};

use crate::suite::discovery::Found;
use crate::support::error::{Error, Result};

/// Keeps what matches any pattern as a whole path, as whole parts of one, or as a name without
/// its extension. Warnings about other files go too.
pub fn filter(found: &mut Found, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let mut globs = Vec::new();
    for pattern in patterns {
        let anywhere = if pattern.starts_with("./") { "" } else { "**/" };
        let core = pattern.trim_start_matches("./").trim_end_matches('/');
        for ending in ["", "/**", ".*"] {
            let glob = Glob::new(&format!("{anywhere}{core}{ending}"));
            globs.push(glob.map_err(|error| {
                Error::Failed(format!("--filter `{pattern}` is not a glob: {}", error.kind()))
            })?);
        }
    }
    let globs = GlobSet::new(globs).map_err(|error| Error::Failed(format!("--filter: {error}")))?;
    found.cases.retain(|case| globs.is_match(&case.input));
    found.warnings.retain(|(path, _)| globs.is_match(path));
    found.rival_answers.retain(|rival| globs.is_match(&rival.input));
    if found.cases.is_empty() {
        return Err(Error::NoCases(format!("no case matches --filter {}", patterns.join(" or "))));
    }
    Ok(())
}
