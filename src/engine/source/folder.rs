//! A folder that holds one program, made of several files.

use std::path::{Path, PathBuf};

use super::auto::is_preferred;
use super::java::JavaSource;
use crate::config::{BuildHints, Catalog, Language};
use crate::engine::command::dependencies::project_files;
use crate::os::files::{is_compiled, is_executable};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::text::encoding;

pub struct Sources {
    pub main: PathBuf,
    /// The others in the main file's language.
    pub others: Vec<PathBuf>,
}

/// The command for the folder's own `build` or `run` script, if it has that.
pub fn script(folder: &Path, name: &str) -> Option<Vec<String>> {
    let path = folder.join(name);
    let command = if is_executable(&path) {
        vec![format!("./{name}")]
    } else {
        vec!["sh".into(), name.into()]
    };
    path.is_file().then_some(command)
}

/// Whether `run` is only what somebody once compiled from the sources beside it.
pub fn has_stale_binary_named_run(folder: &Path, catalog: &Catalog, cancel: &Cancel) -> bool {
    is_compiled(&folder.join("run"))
        && project_files(folder, cancel).flatten().any(|path| catalog.language_of(&path).is_some())
}

/// `named` is the program's language, where that is not left to its files' extensions.
pub fn sources(
    folder: &Path,
    named: Option<&Language>,
    hints: &BuildHints,
    catalog: &Catalog,
    cancel: &Cancel,
) -> Result<Sources> {
    let language = |path: &Path| catalog.language_of(path);
    let mut all: Vec<_> = project_files(folder, cancel).collect::<Result<_>>()?;
    all.retain(|path| language(path).is_some());
    all.sort();
    if let Some(named) = named.filter(|named| all.iter().any(|path| named.has_extension_of(path))) {
        all.retain(|path| named.has_extension_of(path));
    }
    let is_last_resort =
        |path: &PathBuf| language(path).is_some_and(|language| language.is_last_resort);
    if !all.iter().all(is_last_resort) {
        all.retain(|path| !is_last_resort(path));
    }
    let Some(first) = all.first() else {
        fail!("{} holds no source file in a known language", folder.display());
    };
    let is_like = |a: &Path, b: &Path| {
        language(a).map(|one| &one.extensions) == language(b).map(|other| &other.extensions)
    };
    // What is included may bring the entry point, and then the choice is made again.
    let leaves_no_choice = |language: &Language| {
        language.compiles_all_sources() || !hints.includes_for(&language.name).is_empty()
    };
    let is_any_as_good = all.iter().all(|path| is_like(path, first))
        && (all.len() == 1 || language(first).is_some_and(leaves_no_choice));
    let declared =
        hints.entry.as_ref().and_then(|entry| all.iter().find(|path| **path == folder.join(entry)));
    let named = all.iter().find(|path| path.ends_with("__main__.py") || is_preferred(path));
    let main = all
        .iter()
        .find(|path| has_java_main(path))
        .filter(|_| named.is_none_or(|path| !has_java_main(path)));
    let Some(main) = declared.or(main).or(named).or(is_any_as_good.then_some(first)).cloned()
    else {
        fail!("cannot tell which file in {} starts the program; call it main", folder.display());
    };
    all.retain(|path| *path != main && is_like(path, &main));
    Ok(Sources { main, others: all })
}

pub fn has_java_main(path: &Path) -> bool {
    let has_main = |text: Vec<u8>| JavaSource::parse(&String::from_utf8_lossy(&text)).has_main;
    path.extension().is_some_and(|end| end == "java") && encoding::read(path).is_ok_and(has_main)
}
