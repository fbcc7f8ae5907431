//! Finding the file that the config's `main` asks for, under whatever name it was handed in.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::copy::PrivateCopy;
use crate::config::Catalog;
use crate::program::source::entry_point::what_there_is;
use crate::support::error::{Result, fail};
use crate::support::paths::{self, Shown, extension};

/// What a browser adds to the name of a file that it has saved before, as in `half (1).py`.
static COPY_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?\(\d+\)\.").expect("the pattern is valid"));

/// The sources with this name in any letter case. A file that was handed in by itself has lost its
/// folder, and may have lost its name. No other stands in, since it may be for another exercise.
pub fn called(
    declared: &Path,
    copy: &PrivateCopy,
    names: &[PathBuf],
    catalog: &Catalog,
) -> Result<Vec<PathBuf>> {
    let wrappers = paths::path_between(copy.home.path(), &copy.top);
    let plain = |path: &Path| {
        PathBuf::from(&*COPY_NUMBER.replace(&path.to_string_lossy().to_lowercase(), "."))
    };
    let wanted = plain(&paths::tidy(declared));
    let is_the_one = |name: &&PathBuf| {
        let path = plain(&wrappers.join(name));
        let is_nameless = copy.nameless_file.as_ref() == Some(name);
        path.ends_with(&wanted)
            || wanted.file_name() == Some(path.as_os_str())
            || is_nameless && extension(&path) == extension(&wanted)
    };
    let mut sources = names.iter().filter(|name| catalog.language_of(name).is_some());
    let mut found = Vec::from_iter(sources.clone().filter(is_the_one).cloned());
    if found.is_empty() && sources.next().is_some() {
        let names = Vec::from_iter(names.iter().map(|name| wrappers.join(name)));
        fail!("it has no {}{}", declared.shown(), what_there_is(&names));
    }
    let is_original = |name: &PathBuf| !COPY_NUMBER.is_match(&name.to_string_lossy());
    if found.iter().any(is_original) {
        found.retain(is_original);
    }
    Ok(found)
}
