//! `-e auto`: the solution that lies nearest a case.

use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::error::{Result, fail};

const PREFERRED: [&str; 3] = ["main", "solution", "sol"];

/// Looks in `folder`, then in each folder above it, up to the current one. A shell script is more
/// often a helper than a solution, so it counts only where there is nothing else.
pub fn nearest_source(folder: &Path, config: &Config) -> Result<PathBuf> {
    for is_last_resort in [false, true] {
        let is_source = |path: &Path| {
            config
                .language_of(path)
                .is_some_and(|language| language.is_last_resort == is_last_resort)
        };
        if let Some(source) = nearest(folder, is_source)? {
            return Ok(source);
        }
    }
    let folder = crate::files::relative(folder);
    fail!("`auto` found no source file in or above {}; name one with -e", folder.display())
}

fn nearest(folder: &Path, is_source: impl Fn(&Path) -> bool) -> Result<Option<PathBuf>> {
    for folder in folder.ancestors() {
        let entries =
            std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let names = entries
            .map(|entry| entry.file_name())
            .filter(|name| !name.as_encoded_bytes().starts_with(b"."));
        let mut sources: Vec<_> = names
            .map(|name| folder.join(name))
            .filter(|path| is_source(path) && path.is_file())
            .collect();
        let is_preferred = |path: &PathBuf| {
            PREFERRED
                .iter()
                .any(|name| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name)))
        };
        if sources.iter().any(is_preferred) {
            sources.retain(is_preferred);
        }
        sources.sort();
        match &sources[..] {
            [] => {}
            [only] => return Ok(Some(only.clone())),
            tied => {
                let names: Vec<_> = tied.iter().map(|path| path.display().to_string()).collect();
                fail!("`auto` cannot choose between {}; name one with -e", names.join(", "));
            }
        }
    }
    Ok(None)
}
