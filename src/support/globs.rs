//! Patterns of paths.

use globset::{GlobBuilder, GlobSet};

/// Matches `lead` followed by `pattern`, and everything below what that matches.
pub fn glob_with_contents(lead: &str, pattern: &str) -> Result<GlobSet, String> {
    let core = pattern.trim_start_matches("./").trim_end_matches('/');
    let glob = |ending| {
        GlobBuilder::new(&format!("{lead}{core}{ending}"))
            .literal_separator(true)
            .empty_alternates(true)
            .build()
    };
    let globs: Result<Vec<_>, _> = ["", "/**"].into_iter().map(glob).collect();
    globs
        .and_then(GlobSet::new)
        .map_err(|error| format!("`{core}` is not a glob: {}", error.kind()))
}
