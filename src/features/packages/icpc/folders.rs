//! The parts of a package, by their names.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::cases::holds_case_names;
use crate::features::packages::metadata::is_there;
use crate::model::{Location, Notice, NoticeKind};
use crate::os;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::search::is_dangling_link;

pub const FILE_NAME: &str = "problem.yaml";
pub const TIME_LIMIT_FILE: &str = ".timelimit";
pub const INI_FILE: &str = "domjudge-problem.ini";
pub const INCLUDE_FOLDER: &str = "include";
pub const ANSWER_VALIDATOR_FOLDER: &str = "answer_validators";
pub const GRADER_FOLDER: &str = "graders";
pub const OUTPUT_VALIDATOR_FOLDERS: [&str; 2] = ["output_validator", "output_validators"];
pub const INPUT_VALIDATOR_FOLDERS: [&str; 2] = ["input_validators", "input_format_validators"];

/// Other tools have a `problem.yaml` too, but none of these beside it.
const SIGNS: [&str; 5] =
    ["data/sample", "data/secret", "submissions", "problem_statement", "statement"];
const OTHER_FOLDERS_READ: [&str; 6] = [
    "data", "submissions", ANSWER_VALIDATOR_FOLDER, INCLUDE_FOLDER, "static_validator",
    GRADER_FOLDER,
];
/// These have no bearing on a verdict.
const HARMLESS_FOLDERS: &[&str] = &[
    "statement", "problem_statement", "problem_slide", "solution", "attachments", "generators",
    "input_visualizer", "output_visualizer", "visualizers",
];
/// These belong in `data` or in `submissions`.
const SETTINGS_OF_FOLDERS: [&str; 3] = ["test_group.yaml", "testdata.yaml", "submissions.yaml"];
/// A name that is this few letters away from a known one is taken for a slip.
const MOST_SLIPS: usize = 2;

pub fn is_at(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() && SIGNS.iter().any(|sign| folder.join(sign).is_dir())
}

pub fn has_parts(folder: &Path) -> bool {
    let parts: [&[&str]; 5] = [
        &[FILE_NAME, "problem.yml"],
        &["data/sample", "data/secret"],
        &["submissions/accepted"],
        &INPUT_VALIDATOR_FOLDERS,
        &OUTPUT_VALIDATOR_FOLDERS,
    ];
    let is_present = |names: &&[&str]| names.iter().any(|name| is_there(&folder.join(name)));
    parts.into_iter().filter(is_present).count() > 1
}

/// What a folder holds, in order, without what is hidden, switched off or compiled.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = all_entries(folder)?;
    entries.retain(|path| !is_set_aside(path) && !os::files::is_compiled(path));
    Ok(entries)
}

/// Whether a name says that the file is no part of the package.
pub fn is_set_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name == "__pycache__"
        || ["~", ".disabled", "_disabled", ".template"].iter().any(|end| name.ends_with(end))
}

/// There are none if the folder does not exist.
fn all_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let read = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let entries: io::Result<Vec<_>> = read();
    let mut entries = entries.context(|| format!("cannot search {}", folder.shown()))?;
    entries.sort();
    Ok(entries)
}

/// Whatever lies at the package's root, might bear on a verdict, and is not read.
pub fn unread_parts(root: &Path) -> Result<Vec<Notice>> {
    let read =
        [&OTHER_FOLDERS_READ[..], &OUTPUT_VALIDATOR_FOLDERS, &INPUT_VALIDATOR_FOLDERS].concat();
    let known = [read, vec![TIME_LIMIT_FILE, INI_FILE]].concat();
    let mut notices = Vec::new();
    for path in all_entries(root)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let slips = |known: &&&str| strsim::damerau_levenshtein(&name.to_lowercase(), known);
        let meant = known.iter().min_by_key(slips).filter(|known| slips(known) <= MOST_SLIPS);
        let place = Location::Judging(path.clone());
        notices.push(match meant {
            Some(meant) if *meant == name && is_dangling_link(&path) => place.dangling(),
            Some(meant) if *meant == name => continue,
            Some(meant) if !root.join(meant).exists() => {
                place.notice(NoticeKind::MISSPELT, format!("is not read; did you mean `{meant}`?"))
            }
            _ if SETTINGS_OF_FOLDERS.contains(&&*name) => {
                place.unobeyed("is not read, since it belongs in the folder that it is about")
            }
            _ if !path.is_dir() || is_set_aside(&path) => continue,
            _ if HARMLESS_FOLDERS.contains(&&*name) => continue,
            _ if holds_case_names(&path) => {
                let cause = "seems to hold cases, but a package's cases are under `data`";
                Location::file(&path).unused(cause)
            }
            _ => place.unverified("is no part of the package format, so it was not read"),
        });
    }
    Ok(notices)
}

/// The compiled programs where validators and solutions go, but for those left over from a build.
pub fn programs_without_source(root: &Path) -> Result<Vec<Notice>> {
    let cause = "was not run, since it is compiled and a package's programs are built from source";
    let mut notices = Vec::new();
    for folder in OUTPUT_VALIDATOR_FOLDERS.map(|name| root.join(name)) {
        if visible_entries(&folder)?.is_empty() {
            let compiled = compiled_entries(&folder)?.into_iter();
            notices.extend(compiled.map(|path| Location::Judging(path).unobeyed(cause)));
        }
    }
    let mut folders = visible_entries(&root.join("submissions"))?;
    folders.extend(INPUT_VALIDATOR_FOLDERS.map(|name| root.join(name)));
    folders.push(root.join(ANSWER_VALIDATOR_FOLDER));
    for folder in folders {
        let sources = visible_entries(&folder)?;
        let stems: HashSet<_> = sources.iter().map(|source| source.file_stem()).collect();
        for path in compiled_entries(&folder)? {
            let is_left_over = stems.contains(&path.file_stem()) || path.ends_with("a.out");
            notices.extend(
                (!is_left_over)
                    .then(|| Location::File(path).notice(NoticeKind::SKIPPED_CHECK, cause)),
            );
        }
    }
    Ok(notices)
}

fn compiled_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = all_entries(folder)?;
    entries.retain(|path| !is_set_aside(path) && os::files::is_compiled(path));
    Ok(entries)
}
