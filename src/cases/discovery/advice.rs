//! What to tell somebody whose folder has no cases.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::listing::Listings;
use super::shapes::Shape;
use crate::cases::layout::SIGNS_OF_AN_ANSWER;
use crate::config::Settings;
use crate::support::archive::is_archive;
use crate::support::paths::Shown;
use crate::support::text::shell_word;
use crate::support::units::counted;

const STDERR_ENDINGS: [&str; 2] = [".err", ".stderr"];
/// More files than this under one name are not a case, and pairing them all would be slow.
const MOST_NAMESAKES: usize = 8;
/// Among more files than this, a single pair of names is chance and no layout.
const MOST_FILES_FOR_ONE_PAIR: usize = 20;

pub fn on_no_cases(paths: &[PathBuf], listings: &Listings, settings: &Settings) -> String {
    let places = Vec::from_iter(paths.iter().map(|path| path.shown())).join(", ");
    let unpack = |archive: &Path| format!("{} is an archive, so unpack it first", archive.shown());
    let advice = if let Some(archive) = paths.iter().find(|path| is_archive(path)) {
        unpack(archive)
    } else if settings.rulebook.layout(None).is_ok_and(|layout| layout.input.is_some()) {
        "no file fits the `input` pattern".into()
    } else if let Some(shape) = Shape::among(&listings.paths().collect(), &settings.project) {
        format!(
            "the files look like {}, so try this as caserun.toml, which `caserun init` would write:\n{}",
            shape.description,
            shape.config().trim_end()
        )
    } else if let Some((keys, count)) = keys_for_pairs(listings) {
        let flags = String::from_iter(
            keys.iter().map(|(key, pattern)| format!(" --{key} {}", shell_word(pattern))),
        );
        format!("but{flags} would run {}", counted(count, "case"))
    } else if let Some(archive) = listings.paths().filter(|path| is_archive(path)).min() {
        unpack(&archive)
    } else {
        "a case is a pair of files such as 1.in and 1.out".into()
    };
    format!("no cases in {places}; {advice}")
}

/// The options for the two endings that most often follow one name, and how many names have both.
pub(super) fn keys_for_pairs(listings: &Listings) -> Option<(Vec<(&'static str, String)>, usize)> {
    let counts = count_pairs(listings);
    // An input may lack an answer, as an invalid one does, but an answer never stands alone.
    let mut files: HashMap<&str, usize> = HashMap::new();
    for name in listings.iter().flat_map(|listing| listing.files.keys()) {
        for (_, ending) in splits(name.to_str().unwrap_or_default()) {
            *files.entry(ending).or_default() += 1;
        }
    }
    let is_stderr = |ending: &str| STDERR_ENDINGS.iter().any(|known| ending.ends_with(known));
    let likelihood = |&(&(input, answer), &count): &(&(&str, &str), &usize)| {
        let is_answer = |ending: &str| {
            SIGNS_OF_AN_ANSWER.iter().chain(&["ref", "ok"]).any(|word| ending.contains(word))
        };
        let is_a_side_file = |ending: &str| is_stderr(ending) || [".args", ".rc"].contains(&ending);
        let could_be_input = !is_a_side_file(input);
        (
            could_be_input,
            !is_a_side_file(answer),
            count,
            answer.starts_with(input),
            is_answer(answer),
            !is_answer(input),
            files.get(input),
            input < answer,
        )
    };
    let (&(input, answer), &count) = counts.iter().max_by_key(likelihood)?;
    if count == 1 && listings.paths().count() > MOST_FILES_FOR_ONE_PAIR {
        return None;
    }
    let stderr = counts.keys().find(|pair| pair.0 == input && is_stderr(pair.1)).map(|pair| pair.1);
    let endings = [
        ("input", Some(input)),
        ("expected", Some(answer).filter(|_| !is_stderr(answer) && answer != ".rc")),
        ("expected-stderr", stderr),
        ("expected-exit", counts.contains_key(&(input, ".rc")).then_some(".rc")),
    ];
    Some((
        endings
            .into_iter()
            .filter_map(|(key, ending)| Some((key, format!("*{}", ending?))))
            .collect(),
        count,
    ))
}

/// For each two endings, in both orders, how many names have them both.
fn count_pairs<'a>(listings: &'a Listings) -> BTreeMap<(&'a str, &'a str), usize> {
    let mut counts = BTreeMap::new();
    for listing in listings.iter() {
        let mut endings_by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in listing.files.keys().filter_map(|name| name.to_str()) {
            for (name, ending) in splits(file) {
                endings_by_name.entry(name).or_default().push(ending);
            }
        }
        for endings in endings_by_name.values().filter(|endings| endings.len() <= MOST_NAMESAKES) {
            for &input in endings {
                for &answer in endings.iter().filter(|&&answer| answer != input) {
                    *counts.entry((input, answer)).or_default() += 1;
                }
            }
        }
    }
    counts
}

/// The ways to take a file for a name and an ending. `a.sql.golden` may go with `a.sql`, and
/// `a.1.sql` with `a.1.golden`.
fn splits(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.rmatch_indices('.').take(2).map(|(dot, _)| file.split_at(dot))
}
