//! A folder that holds one program, made of several files.

use std::path::Path;

use super::entry_point::{self, Choice};
use super::java::JavaSource;
use crate::cases::has_case_name;
use crate::config::{BuildHints, Catalog, Language};
use crate::os::files::{is_compiled, is_executable};
use crate::program::command::dependencies::CodeFiles;
use crate::program::command::dependencies::project_files;
use crate::support::cancel::Cancel;
use crate::support::error::Error;
use crate::support::error::Result;
use crate::support::paths::{self, Shown};
use crate::support::text::encoding;

pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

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

/// The step that builds a folder, other than from its sources.
pub fn own_build_step(top: &Path) -> Option<Vec<String>> {
    let has_a_makefile = MAKEFILES.iter().any(|name| top.join(name).is_file());
    let make = has_a_makefile.then(|| vec!["make".into()]);
    script(top, "build").or(make).or_else(|| script(top, "build.sh"))
}

/// `named` is the program's language, where that is not left to its files' extensions.
pub fn sources<'a>(
    folder: &Path,
    named: Option<&Language>,
    hints: &BuildHints,
    catalog: &'a Catalog,
    cancel: &Cancel,
) -> Result<Choice<'a>> {
    let names = project_files(folder, cancel).map(|path| Ok(paths::path_between(folder, &path?)));
    let mut names: Vec<_> = names.collect::<Result<_>>()?;
    names.sort();
    if let Some(named) = named.filter(|named| names.iter().any(|name| named.has_extension_of(name)))
    {
        names.retain(|name| named.has_extension_of(name) || catalog.language_of(name).is_none());
    }
    let mut languages = names.iter().filter_map(|name| catalog.language_of(name));
    let has_a_grader = languages.any(|language| !hints.includes_for(&language.name).is_empty());
    let declared = Vec::from_iter(hints.entry.as_deref().map(paths::tidy));
    entry_point::find(folder, &names, &declared, has_a_grader, catalog)
        .map_err(|why| Error::Failed(format!("{}: {why}", folder.shown())))
}

/// Whether it has files that its program may open as it runs. A folder that holds cases is a project,
/// and not one program's own.
pub fn has_data(folder: &Path, catalog: &Catalog, cancel: &Cancel) -> bool {
    let code = CodeFiles::of(catalog);
    let files = Vec::from_iter(project_files(folder, cancel).flatten());
    files.iter().any(|path| !code.contains(path) && !is_compiled(path))
        && !files.iter().any(|path| has_case_name(path))
}

pub fn has_java_main(path: &Path) -> bool {
    let has_main = |text: Vec<u8>| JavaSource::parse(&String::from_utf8_lossy(&text)).has_main;
    path.extension().is_some_and(|end| end == "java") && encoding::read(path).is_ok_and(has_main)
}
