//! The config that `caserun init` writes for a folder that already has cases.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cases::{OwnCases, Places};
use crate::config::Settings;
use crate::program::{ProgramSource, Resolver};
use crate::support::files::entries_of;
use crate::support::paths::natural_key;
use crate::support::search::is_hidden;
use crate::support::text::{Printable, path_text};

const HEAD: &str =
    "# Keys are the long flags' names. Flags beat a suite, and a suite beats the top level.\n\n";
const LIMITS: &str = "# time-limit = \"2s\"\n# memory-limit = \"256MiB\"\n";
/// A source with one of these words in its name serves a solution, and is none.
const HELPER_WORDS: [&str; 9] = [
    "gen", "generator", "brute", "check", "checker", "validator", "interactor", "template",
    "stress",
];

/// `inputs` are those of all the cases under the project's root.
pub fn config_for(inputs: &[PathBuf], resolver: Resolver) -> String {
    let settings = resolver.settings;
    let solutions = solutions_in_root(settings);
    let usual = Places::of_the_project(settings);
    if let Some(suites) = suite_for_each(&solutions, inputs, settings).filter(|_| usual.is_empty())
    {
        return format!(
            "{HEAD}# With no `cases` here, each source is run on the cases that are named for it.\n{LIMITS}{suites}"
        );
    }
    let top_folder = |input: &PathBuf| match input.iter().count() {
        1 => ".".into(),
        _ => PathBuf::from_iter(input.iter().take(1)),
    };
    let mut folders = BTreeSet::from_iter(inputs.iter().map(top_folder));
    if folders.contains(Path::new(".")) || usual == [Path::new(".")] {
        folders = [".".into()].into();
    }
    let folders = toml::Value::from(Vec::from_iter(folders.iter().map(|folder| path_text(folder))));
    format!("{HEAD}cases = {folders}\n{}{LIMITS}", engine_line(&solutions, inputs, resolver))
}

/// They start from the project's root.
fn solutions_in_root(settings: &Settings) -> Vec<PathBuf> {
    let is_a_helper = |name: &Path| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        stem.split(['_', '-', '.']).any(|word| HELPER_WORDS.contains(&word))
    };
    let names = entries_of(settings.project.root()).map(|entry| PathBuf::from(entry.file_name()));
    let mut names =
        Vec::from_iter(names.filter(|name| settings.catalog.language_of(name).is_some()));
    names.retain(|name| !is_a_helper(name) && !is_hidden(name.as_os_str()));
    names.sort_by_cached_key(|name| natural_key(name));
    names
}

/// For a contest, in which each solution has cases that are named for it. Absent if none has.
fn suite_for_each(
    solutions: &[PathBuf],
    inputs: &[PathBuf],
    settings: &Settings,
) -> Option<String> {
    let mut taken = BTreeSet::new();
    let mut suites = Vec::new();
    for source in solutions {
        let OwnCases { folder, files, .. } =
            OwnCases::of(&settings.project.absolute(source), settings);
        let stem = path_text(&source.with_extension(""));
        let of_folder = folder.iter().map(|folder| globset::escape(&path_text(folder)));
        let of_files = files.first().map(|first| {
            let lead = String::from_iter(path_text(first).chars().take(stem.chars().count()));
            let digits = if stem.ends_with(char::is_numeric) { "0-9" } else { "" };
            format!("{}[!a-zA-Z{digits}]*", globset::escape(&lead))
        });
        let patterns = Vec::from_iter(of_folder.chain(of_files));
        let paths = Vec::from_iter(folder.into_iter().chain(files));
        // A second solution to one problem has the same cases as the first.
        if paths.iter().all(|path| !taken.contains(path)) {
            suites.extend(patterns.into_iter().map(|pattern| (stem.len(), pattern, source)));
            taken.extend(paths);
        }
    }
    // A case goes to the first suite that matches it, and the pattern for `a` matches `a1.in` too.
    suites.sort_by_key(|(len, ..)| std::cmp::Reverse(*len));
    let table = |(_, pattern, source): (_, String, &PathBuf)| {
        let [pattern, engine] = [format!("./{pattern}"), path_text(source)].map(toml::Value::from);
        format!("\n[[suite]]\nmatch = {pattern}\nengine = {engine}\n")
    };
    let is_taken = |input: &PathBuf| input.ancestors().any(|path| taken.contains(path));
    let comment = match inputs.iter().find(|input| !is_taken(input)) {
        Some(input) => format!(
            "\n# Cases that are named for no source, such as {}, are not run until one has a suite.\n",
            Printable::of(path_text(input))
        ),
        None => String::new(),
    };
    (!suites.is_empty()).then(|| comment + &String::from_iter(suites.into_iter().map(table)))
}

fn engine_line(solutions: &[PathBuf], inputs: &[PathBuf], resolver: Resolver) -> String {
    let folders = BTreeSet::from_iter(inputs.iter().map(|input| input.parent().unwrap_or(input)));
    let has_a_built_in =
        |folder: &&Path| folder.iter().any(|name| resolver.is_name(&name.to_string_lossy()));
    let nearest = |folder: &&Path| {
        let named = resolver.resolve(&"auto".to_owned().into(), folder).ok()?;
        matches!(named.source, ProgramSource::File(_)).then_some(named.name)
    };
    let nearest: Option<BTreeSet<String>> = folders.iter().map(nearest).collect();
    let engine = match (nearest, solutions) {
        _ if folders.iter().all(has_a_built_in) => return String::new(),
        (Some(names), _) if names.len() > 1 => "auto".into(),
        (_, [only]) => path_text(only),
        (Some(mut names), _) => names.pop_first().unwrap_or_default(),
        (None, _) => {
            let example = solutions.first().map_or("sol.cpp".into(), |first| path_text(first));
            return format!(
                "# Name your solution here, or give it with -e.\n# engine = {}\n",
                toml::Value::from(example)
            );
        }
    };
    format!("engine = {}\n", toml::Value::from(engine))
}
