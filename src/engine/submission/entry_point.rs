//! Telling which of a submission's sources starts its program.

use super::copy::PrivateCopy;
use crate::support::paths;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::config::{Catalog, Language};
use crate::engine::source::auto::is_preferred;
use crate::engine::source::folder::Sources;
use crate::engine::source::java::{JavaSource, without_comments_and_strings};
use crate::support::archive::{is_archive, is_zip};
use crate::support::error::{Context, Result, fail};
use crate::support::paths::extension;
use crate::support::text::encoding;

const FILES_NAMED: usize = 4;
/// The sources in these are no part of the program, unless there are no others.
const SIDE_FOLDERS: [&str; 9] =
    ["test", "tests", "build", "out", "dist", "old", "backup", "examples", "docs"];

/// A source that mentions one of these is a test, and would not build without it.
const TEST_LIBRARIES: [&str; 8] =
    ["junit", "gtest", "catch2", "doctest", "criterion", "CUnit", "catch.hpp", "unity.h"];
/// The only thing that is called in the `main.py` with which PyCharm starts every project.
const PYCHARM_SAMPLE: &str = "print_hi('PyCharm')";

static SIDE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^([Tt]ests?[._A-Z]|(setup|conftest|__init__)\.py$)|(_tests?|[a-z]Tests?|\.test)\.\w+$";
    Regex::new(pattern).expect("the pattern is valid")
});
/// What a browser adds to the name of a file that it has saved before, as in `half (1).py`.
static COPY_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?\(\d+\)\.").expect("the pattern is valid"));
static MAIN_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bmain\s*\([^;{]*\{").expect("the pattern is valid"));
static PASCAL_UNIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)^\s*unit\s").expect("the pattern is valid"));
/// A line at the margin that does something, and does not only define or import.
static PYTHON_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(if|for|while|with|try)\b|^[\w.]+\s*\(").expect("the pattern is valid")
});
/// A line by which a file takes in another, in any of the languages.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?m)^\s*(import|from|(pub\s+)?mod|source|\.|\#\s*include)[\s"].*|require\([^)]*"#;
    Regex::new(pattern).expect("the pattern is valid")
});

struct Source<'a> {
    /// From the top of the submission.
    name: &'a Path,
    language: &'a Language,
    can_start: bool,
    /// The words by which it may refer to other files.
    mentions: HashSet<String>,
}

pub struct Choice {
    pub sources: Sources,
    /// The other files that could as well have started it, but for their names.
    pub rivals: Vec<PathBuf>,
}

/// `names` are all the files under the copy's top, and `declared` is the config's `main`.
pub fn find(
    copy: &PrivateCopy,
    names: &[PathBuf],
    declared: Option<&Path>,
    catalog: &Catalog,
) -> Result<Choice> {
    let top = &copy.top;
    let with_language = names.iter().filter_map(|name| Some((name, catalog.language_of(name)?)));
    let sources = with_language.map(|(name, language)| Source::read(top, name, language));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    if sources.is_empty() {
        fail!("it holds no program{}", what_there_is(names));
    }
    let mut mentions = HashSet::new();
    for source in narrowed(sources.iter().collect(), |source| !source.lies_aside()) {
        mentions.extend(source.mentions.iter().filter(|word| **word != source.import_name()));
    }
    let is_imported = |source: &Source| mentions.contains(&source.import_name());
    let mut mains = match declared {
        Some(declared) => called(declared, copy, &sources, names)?,
        None => sources.iter().collect(),
    };
    mains = narrowed(mains, |source| !source.language.is_last_resort);
    mains = narrowed(mains, |source| source.can_start);
    mains = narrowed(mains, |source| !source.lies_aside());
    mains = narrowed(mains, |source| !is_imported(source));
    let best =
        narrowed(mains.clone(), |own| is_preferred(own.name) || own.name.ends_with("__main__.py"));
    // Where none has a `main`, an included grader may, and otherwise the compiler will say so.
    let is_any_as_good =
        best.iter().all(|own| !own.can_start && own.language.compiles_all_sources());
    if best.len() > 1 && !is_any_as_good {
        let rivals = some_of(best.iter().map(|source| source.name));
        fail!("it is not clear which file starts its program: {rivals}");
    }
    let main = best[0];
    let mut others = main.helpers_among(&sources);
    // A C source that another includes would be defined twice.
    others.retain(|other| !(other.is_c_or_cpp() && is_imported(other)));
    let others = others.iter().map(|other| top.join(other.name)).collect();
    let rivals = mains.iter().filter(|other| other.name != main.name && other.can_start);
    Ok(Choice {
        sources: Sources { main: top.join(main.name), others },
        rivals: rivals.map(|other| other.name.into()).collect(),
    })
}

impl<'a> Source<'a> {
    fn read(top: &Path, name: &'a Path, language: &'a Language) -> Result<Self> {
        let bytes = encoding::read(&top.join(name))
            .context(|| format!("cannot read {}", name.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let can_start = match &*language.name {
            "java" => JavaSource::parse(&text).has_main,
            "c" | "cpp" | "go" | "kotlin" => {
                MAIN_FUNCTION.is_match(&without_comments_and_strings(&text))
            }
            // A lifetime would be taken for the start of a string.
            "rust" => MAIN_FUNCTION.is_match(&text),
            "pascal" => !PASCAL_UNIT.is_match(&text),
            "python" => {
                PYTHON_ACTION.is_match(&text)
                    && (text.contains("input") || !text.contains(PYCHARM_SAMPLE))
            }
            _ => true,
        };
        // Java needs no import for a class of its own package.
        let references = match &*language.name {
            "java" => without_comments_and_strings(&text),
            _ => IMPORT.find_iter(&text).map(|line| format!("{} ", line.as_str())).collect(),
        };
        let names = references.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
        let mentions = names.flat_map(|name| name.split('.').chain([name])).map(String::from);
        Ok(Self { name, language, can_start, mentions: mentions.collect() })
    }

    /// What another file would call it. `util.h` is not a way to name `util.c`.
    fn import_name(&self) -> String {
        let name = if self.is_c_or_cpp() { self.name.file_name() } else { self.name.file_stem() };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    fn is_c_or_cpp(&self) -> bool {
        matches!(&*self.language.name, "c" | "cpp")
    }

    fn lies_aside(&self) -> bool {
        self.has_a_side_name() || self.is_in_a_side_folder()
    }

    fn has_a_side_name(&self) -> bool {
        SIDE_NAME.is_match(&self.name.file_name().unwrap_or_default().to_string_lossy())
    }

    fn is_in_a_side_folder(&self) -> bool {
        let mut folders = self.name.parent().into_iter().flatten();
        folders.any(|name| SIDE_FOLDERS.iter().any(|side| name.eq_ignore_ascii_case(side)))
    }

    /// The sources that are built together with this one. A folder that has a `main` of its own holds
    /// some other program.
    fn helpers_among<'b>(&self, sources: &'b [Self]) -> Vec<&'b Self> {
        let is_alike = |other: &&Self| {
            other.language.name == self.language.name || other.is_c_or_cpp() && self.is_c_or_cpp()
        };
        let alike = sources.iter().filter(is_alike).filter(|other| other.name != self.name);
        let (starters, mut helpers): (Vec<_>, Vec<_>) = alike.partition(|other| other.can_start);
        let taken: HashSet<_> = starters.iter().map(|other| other.name.parent()).collect();
        helpers.retain(|other| {
            let folder = other.name.parent();
            let is_near = folder == self.name.parent()
                || !taken.contains(&folder) && !other.is_in_a_side_folder();
            is_near && !TEST_LIBRARIES.iter().any(|name| other.mentions.contains(*name))
        });
        helpers
    }
}

/// Those that pass the test, unless none does.
fn narrowed<'a, 'b>(
    all: Vec<&'a Source<'b>>,
    test: impl Fn(&Source) -> bool,
) -> Vec<&'a Source<'b>> {
    let passing = Vec::from_iter(all.iter().copied().filter(|source| test(source)));
    if passing.is_empty() { all } else { passing }
}

/// The sources with this name in any letter case. A file that was handed in by itself has lost its
/// folder, and may have lost its name. No other stands in, since it may be for another exercise.
fn called<'a, 'b>(
    declared: &Path,
    copy: &PrivateCopy,
    sources: &'a [Source<'b>],
    names: &[PathBuf],
) -> Result<Vec<&'a Source<'b>>> {
    let wrappers = paths::path_between(copy.home.path(), &copy.top);
    let plain = |path: &Path| {
        PathBuf::from(&*COPY_NUMBER.replace(&path.to_string_lossy().to_lowercase(), "."))
    };
    let wanted = plain(&paths::tidy(declared));
    let is_the_one = |source: &&Source| {
        let path = plain(&wrappers.join(source.name));
        let is_nameless = copy.nameless_file.as_deref() == Some(source.name);
        path.ends_with(&wanted)
            || wanted.file_name() == Some(path.as_os_str())
            || is_nameless && extension(&path) == extension(&wanted)
    };
    let found = Vec::from_iter(sources.iter().filter(is_the_one));
    if found.is_empty() {
        let names = Vec::from_iter(names.iter().map(|name| wrappers.join(name)));
        fail!("it has no {}{}", declared.display(), what_there_is(&names));
    }
    Ok(narrowed(found, |source| !COPY_NUMBER.is_match(&source.name.to_string_lossy())))
}

fn what_there_is(names: &[PathBuf]) -> String {
    let is_packed = |name: &PathBuf| is_archive(name) && !is_zip(name);
    let advice = if names.iter().any(is_packed) { "; only a zip is unpacked" } else { "" };
    match names {
        [] => "; it is empty, or has only compiled files".into(),
        _ => format!(", only {}{advice}", some_of(names.iter().map(PathBuf::as_path))),
    }
}

pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a Path>) -> String {
    let more = names.len().saturating_sub(FILES_NAMED);
    let named = Vec::from_iter(names.take(FILES_NAMED).map(|name| name.display().to_string()));
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
