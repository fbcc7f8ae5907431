//! Laying included files, such as a grader, over a solution, and finding what starts the whole.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::source_copy::{Draft, DraftFile, SourceCopy};
use super::toolchain;
use crate::config::{BuildHints, Catalog, is_header};
use crate::program::source::folder::has_java_main;
use crate::program::source::java::JavaSource;
use crate::program::source::named::SourceFile;
use crate::program::source::resolver::Resolver;
use crate::support::error::{Result, fail};
use crate::support::paths::{self, Shown};

/// An included source with one of these names starts the program. The first that is there wins.
const ENTRY_STEMS: [&str; 2] = ["__main__", "main"];
const GRADER_STEM: &str = "grader";
/// A grader can import a Python solution by this name, whatever its file is called.
const PYTHON_ALIAS: &str = "solution.py";

static USE_OF_GRADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(import|from|mod|uses|require|source)\W+grader\b")
        .expect("the pattern is valid")
});

/// A program as it is built from a copy.
pub struct Assembled {
    pub source: SourceFile,
    pub copy: SourceCopy,
    /// Whether it has files that are no code, which it may open as it runs.
    pub has_data: bool,
}

/// There is nothing to assemble if the program can be built where it lies.
pub fn assemble(file: &SourceFile, resolver: Resolver) -> Result<Option<Assembled>> {
    let Resolver { settings, cancel, .. } = resolver;
    let includes = file.hints.includes_for(&file.language.name);
    let constants = file.hints.constants.clone().unwrap_or_default();
    let is_misnamed = file.hints.language.is_some() && !file.language.has_extension_of(&file.path);
    let needs_a_copy = !includes.is_empty() || is_misnamed || file.hints.is_built_from_a_copy;
    if !needs_a_copy && constants.is_empty() || !file.path.exists() {
        return Ok(None);
    }
    let mut draft = Draft::default();
    draft.lay(file.folder.as_ref().unwrap_or(&file.path), &constants, cancel)?;
    if !needs_a_copy && !draft.has_constants {
        return Ok(None);
    }
    let name = give_a_fitting_name(file, &mut draft);
    for include in &includes {
        draft.lay(&include.path, &include.constants, cancel)?;
    }
    let replacement = &draft.files[&name].original;
    if file.folder.is_none() && *replacement != file.path {
        let (solution, included) = (file.path.shown(), replacement.shown());
        fail!("{solution} would be replaced by {included}; rename it");
    }
    let main = entry_point(file, &draft).unwrap_or(name.clone());
    if main != name && file.folder.is_none() && paths::extension(&name) == "py" {
        let solution = draft.files[&name].clone();
        draft.files.entry(PYTHON_ALIAS.into()).or_insert(solution);
    }
    let is_other = |(name, other): (&PathBuf, &DraftFile)| {
        // Of a folder's own sources, it has been settled already which belong to the program.
        let is_settled = file.hints.is_built_from_a_copy
            && file.folder.as_ref().is_some_and(|folder| other.original.starts_with(folder));
        let is_source = file.language.has_extension_of(name) && !is_settled
            || file.others.contains(&other.original)
            || other.original == file.path;
        (is_source && *name != main).then(|| name.clone())
    };
    let others = Vec::from_iter(draft.files.iter().filter_map(is_other));
    let has_data = draft.files.keys().any(|name| is_data(name, &settings.catalog));
    let is_own = |original: &Path| original.starts_with(file.folder.as_ref().unwrap_or(&file.path));
    let has_included_header =
        draft.files.iter().any(|(name, other)| is_header(name) && !is_own(&other.original));
    let copy = draft.keep(&settings.project, cancel)?;
    let mut source = SourceFile {
        path: copy.folder.join(main),
        others: others.iter().map(|name| copy.folder.join(name)).collect(),
        folder: Some(copy.folder.clone()),
        hints: BuildHints::default(),
        ..file.clone()
    };
    if has_included_header && matches!(&*source.language.name, "c" | "cpp") {
        // A course's header is often named as if it were installed. A student's own `string.h` must not pass for that.
        source.language.build.extend(["-idirafter".into(), copy.folder.shown()]);
    }
    source
        .language
        .add_class_path(file.hints.java_libraries.iter().map(|name| copy.folder.join(name)));
    let needs_all_named = !includes.is_empty() || file.hints.runs_among_its_files;
    if needs_all_named && source.language.build.iter().any(|word| word == "{class_source}") {
        // By itself, Java's compiler finds a class only in a file of that name.
        source.language.build.extend(source.others.iter().map(|path| path.shown()));
    }
    Ok(Some(Assembled { source, copy, has_data }))
}

/// Renames the solution's main file as its compiler needs, and returns its name in the copy.
fn give_a_fitting_name(file: &SourceFile, draft: &mut Draft) -> PathBuf {
    let top = file.folder.as_deref().unwrap_or(paths::folder_of(&file.path));
    let mut name = paths::path_between(top, &file.path);
    let Some(main) = draft.files.remove(&name) else { return name };
    if let Some(extension) = file.language.extensions.first()
        && !file.language.has_extension_of(&name)
    {
        name.set_extension(extension);
    }
    if paths::extension(&name) == "java" {
        let java = JavaSource::parse(&String::from_utf8_lossy(&main.text));
        if java.has_public_class {
            name.set_file_name(java.file_name());
        }
    }
    draft.files.insert(name.clone(), main);
    name
}

/// The file that starts the program, where that is not simply the solution's own.
fn entry_point(file: &SourceFile, draft: &Draft) -> Option<PathBuf> {
    let language = &file.language;
    if language.compiles_all_sources() && !toolchain::finds_other_sources(&language.build[0]) {
        return None;
    }
    if let Some(entry) = file.hints.entry.as_ref().filter(|entry| draft.files.contains_key(*entry))
    {
        return Some(entry.clone());
    }
    let solution = file.folder.as_ref().unwrap_or(&file.path);
    let sources = draft.files.iter().filter(|(name, _)| language.has_extension_of(name));
    let (sources, included): (Vec<_>, Vec<_>) =
        sources.partition(|(_, source)| source.original.starts_with(solution));
    // A grader that the solution calls is a library, and one that calls the solution starts it.
    let is_a_library = sources.iter().any(|(_, source)| USE_OF_GRADER.is_match(&source.text));
    let stems = ENTRY_STEMS.into_iter().chain((!is_a_library).then_some(GRADER_STEM));
    let mut starters = included;
    starters.retain(|(name, source)| {
        paths::extension(name) != "java" || has_java_main(&source.original)
    });
    let with_stem = |stem: &str| {
        starters
            .iter()
            .find(|(name, _)| name.with_extension("").as_os_str().eq_ignore_ascii_case(stem))
    };
    let any_java_main = || starters.iter().find(|(name, _)| paths::extension(name) == "java");
    stems.filter_map(with_stem).next().or_else(any_java_main).map(|(name, _)| (*name).clone())
}

fn is_data(name: &Path, catalog: &Catalog) -> bool {
    catalog.language_of(name).is_none() && !is_header(name)
}
