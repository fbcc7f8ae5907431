//! Telling which of a folder's sources make its program, and which of them starts it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::java::{JavaSource, without_comments_and_strings};
use crate::config::{Catalog, Language, is_header};
use crate::support::archive::{can_unpack, is_archive};
use crate::support::error::{Context, Result, fail};
use crate::support::paths::{self, Shown, extension};
use crate::support::text::encoding;

const FILES_NAMED: usize = 4;
/// Where a folder has several sources, one with such a name wins.
const PREFERRED_STEMS: [&str; 3] = ["main", "solution", "sol"];
const HEADER_FOLDERS: [&str; 3] = ["", "include", "src"];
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
static MAIN_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bmain\s*\([^;{]*\{").expect("the pattern is valid"));
static CSHARP_MAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bstatic\b[^;{(]*\bMain\s*\(").expect("the pattern is valid"));
static PASCAL_UNIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)^\s*unit\s").expect("the pattern is valid"));
/// A line at the margin that does something, and does not only define or import.
static PYTHON_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(if|for|while|with|try)\b|^[\w.]+\s*\(").expect("the pattern is valid")
});
/// A line by which a file takes in another, in any of the languages.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?m)^\s*(import|from|(pub\s+)?mod|require_relative|source|\.|\#\s*include)[\s"].*|require\([^)]*"#;
    Regex::new(pattern).expect("the pattern is valid")
});

struct Source<'a> {
    /// From the top of the folder.
    name: &'a Path,
    language: &'a Language,
    can_start: bool,
    /// The words by which it may refer to other files.
    mentions: HashSet<String>,
}

/// The program in a folder. Its paths are absolute, unless they are said not to be.
pub struct Choice<'a> {
    pub main: PathBuf,
    /// The sources that are built or run with it.
    pub others: Vec<PathBuf>,
    pub language: &'a Language,
    /// Each starts from a placeholder, since the build may be made from a copy.
    pub header_folders: Vec<PathBuf>,
    /// From the top: the other files that could as well have started it, but for their names.
    pub rivals: Vec<PathBuf>,
    /// Whether it can start a program, and no other source can that is not named like a test.
    pub is_the_only_start: bool,
}

/// `names` are the files under `top`. It starts at one of the `declared`, if there are any. With
/// `has_a_grader`, that may bring the start, and the choice is then made again.
pub fn find<'a>(
    top: &Path,
    names: &[PathBuf],
    declared: &[PathBuf],
    has_a_grader: bool,
    catalog: &'a Catalog,
) -> Result<Choice<'a>> {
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
    let mut mains = narrowed(sources.iter().collect(), |source| {
        declared.iter().any(|path| path == source.name)
    });
    mains = narrowed(mains, |source| !source.language.is_last_resort);
    mains = narrowed(mains, |source| source.can_start);
    mains = narrowed(mains, |source| !source.lies_aside());
    let used = used_by_another(&mains, &sources);
    mains = narrowed(mains, |source| {
        !used.contains(source.name) || source.name.with_extension("") == Path::new("main")
    });
    let best = narrowed(mains.clone(), |source| {
        is_preferred(source.name) || source.name.ends_with("__main__.py")
    });
    // Where none has a `main`, an included grader may, and otherwise the compiler will say so.
    let is_any_as_good = best.iter().all(|source| {
        has_a_grader && source.language.name == best[0].language.name
            || !source.can_start && source.language.compiles_all_sources()
    });
    if best.len() > 1 && !is_any_as_good {
        let rivals = some_of(best.iter().map(|source| source.name));
        fail!("it is not clear which file starts its program: {rivals}");
    }
    let main = best[0];
    let mut others = main.helpers_among(&sources);
    // A C source that another includes would be defined twice.
    others.retain(|other| !(other.is_c_or_cpp() && is_imported(other)));
    // Of a mixture of C and C++, only the compiler of C++ can build all.
    let leader = others.iter().copied().find(|other| other.language.name == "cpp").unwrap_or(main);
    let has_a_header =
        |folder: &&str| names.iter().any(|name| name.starts_with(folder) && is_header(name));
    let way =
        |folder| paths::path_between(paths::folder_of(&top.join(main.name)), &top.join(folder));
    let header_folders = HEADER_FOLDERS.into_iter().filter(has_a_header).map(way);
    let rivals = mains.iter().filter(|other| other.name != main.name && other.can_start);
    Ok(Choice {
        is_the_only_start: sources
            .iter()
            .filter(|source| source.can_start && !source.has_a_side_name())
            .map(|source| source.name)
            .eq([main.name]),
        main: top.join(main.name),
        others: others.iter().map(|other| top.join(other.name)).collect(),
        language: catalog.language_of(leader.name).expect("every source has a language"),
        header_folders: header_folders.map(|way| Path::new("{source_dir}").join(way)).collect(),
        rivals: rivals.map(|other| other.name.into()).collect(),
    })
}

impl<'a> Source<'a> {
    fn read(top: &Path, name: &'a Path, language: &'a Language) -> Result<Self> {
        let bytes =
            encoding::read(&top.join(name)).context(|| format!("cannot read {}", name.shown()))?;
        let text = String::from_utf8_lossy(&bytes);
        let can_start = match &*language.name {
            "java" => JavaSource::parse(&text).has_main,
            "c" | "cpp" | "go" | "kotlin" => {
                MAIN_FUNCTION.is_match(&without_comments_and_strings(&text))
            }
            // A lifetime would be taken for the start of a string.
            "rust" => MAIN_FUNCTION.is_match(&text),
            "pascal" => !PASCAL_UNIT.is_match(&text),
            "csharp" => CSHARP_MAIN.is_match(&without_comments_and_strings(&text)),
            "haskell" => {
                text.lines().any(|line| line.split([' ', '=', ':']).next() == Some("main"))
            }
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
            // In Go each folder is a package, which the compiler finds by its imports.
            let is_near = folder == self.name.parent()
                || !taken.contains(&folder)
                    && !other.is_in_a_side_folder()
                    && self.language.name != "go";
            is_near && !TEST_LIBRARIES.iter().any(|name| other.mentions.contains(*name))
        });
        helpers
    }
}

/// The sources that one of these `starts` takes in, directly or not, other than itself. A program's own
/// parts may well refer back to it.
fn used_by_another<'a>(starts: &[&Source<'a>], sources: &[Source<'a>]) -> HashSet<&'a Path> {
    let mut by_name: HashMap<String, Vec<&Source>> = HashMap::new();
    for source in sources {
        by_name.entry(source.import_name()).or_default().push(source);
    }
    let mut used = HashSet::new();
    for &start in starts {
        let (mut reached, mut pending) = (HashSet::from([start.import_name()]), vec![start]);
        while let Some(source) = pending.pop() {
            let named = source.mentions.iter().filter_map(|word| by_name.get_key_value(word));
            for (_, others) in named.filter(|(word, _)| reached.insert(word.to_string())) {
                used.extend(others.iter().map(|other| other.name));
                pending.extend(others);
            }
        }
    }
    used
}

/// Those that pass the test, unless none does.
fn narrowed<'a, 'b>(
    all: Vec<&'a Source<'b>>,
    test: impl Fn(&Source) -> bool,
) -> Vec<&'a Source<'b>> {
    let passing = Vec::from_iter(all.iter().copied().filter(|source| test(source)));
    if passing.is_empty() { all } else { passing }
}

pub fn what_there_is(names: &[PathBuf]) -> String {
    let is_packed = |name: &PathBuf| is_archive(name) && !can_unpack(name);
    let advice =
        if names.iter().any(is_packed) { "; only zip and tar files are unpacked" } else { "" };
    match names {
        [] => "; it is empty, or has only compiled files".into(),
        _ => format!(", only {}{advice}", some_of(names.iter().map(PathBuf::as_path))),
    }
}

pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a Path>) -> String {
    let more = names.len().saturating_sub(FILES_NAMED);
    let named = Vec::from_iter(names.take(FILES_NAMED).map(|name| name.shown()));
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// Whether a Python file, named from the top of its program, must be run as a module.
pub fn is_in_a_package(top: &Path, name: &Path) -> bool {
    let folder = top.join(name.parent().unwrap_or(name));
    extension(name) == "py"
        && folder != top
        && (folder.join("__init__.py").exists() || name.ends_with("__main__.py"))
}

pub fn is_preferred(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    PREFERRED_STEMS.iter().any(|preferred| stem.eq_ignore_ascii_case(preferred))
}
