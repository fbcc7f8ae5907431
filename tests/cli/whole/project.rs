//! The project's own promises: its structure, and its documentation's examples.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::test_project::*;

/// The modules in the order of the architecture page's first table.
fn modules_in_order() -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    table.filter_map(|line| line.strip_prefix("| `")?.split('`').next()).map(String::from).collect()
}

/// The first word of each path that starts with `crate::`.
fn imports(source: &str) -> BTreeSet<&str> {
    fn first_word(path: &str) -> Option<&str> {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()
    }
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(first_word).collect()
}

/// Each source file's text, with its path and the folder of `src` that it is in.
fn sources() -> Vec<(PathBuf, String, String)> {
    let root = Path::new(ROOT).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().map(|entry| entry.into_path());
    let describe = |path: PathBuf| {
        let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
        let folder = top.to_str().unwrap().to_owned();
        let text = fs::read_to_string(&path).unwrap();
        (path, folder, text)
    };
    files.filter(|path| path.extension().is_some_and(|end| end == "rs")).map(describe).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let order = modules_in_order();
    let rank = |name: &str| {
        let place = order.iter().position(|known| known == name);
        place.unwrap_or_else(|| panic!("{name} is not in the table"))
    };
    for (path, folder, text) in sources() {
        if folder != "lib.rs" && folder != "main.rs" {
            for import in imports(&text) {
                assert!(rank(import) <= rank(&folder), "{} imports {import}", path.display());
            }
        }
    }
}

/// A module's path from the crate's root, such as `["engine", "build"]`.
type Module = Vec<String>;

fn module_of(file: &Path) -> Module {
    let path = file.strip_prefix(Path::new(ROOT).join("src")).unwrap().with_extension("");
    path.iter().map(|name| name.to_str().unwrap().to_owned()).filter(|name| name != "mod").collect()
}

/// Every path in this module's text that starts with `crate::` or `super::`, from the crate's root.
fn paths_named(module: &Module, text: &str) -> Vec<Module> {
    let path = Regex::new(r"\b((?:(?:crate|super)::)+(?:\w+::)*)(?:\{([^}]*)|(\w+))").unwrap();
    let without_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = String::from_iter(without_tests.lines().filter(|line| !line.contains("//")));
    let mut paths = Vec::new();
    for (_, [start, ends]) in path.captures_iter(&code).map(|found| found.extract()) {
        for end in ends.split_terminator(',') {
            let mut whole = module.clone();
            for name in format!("{start}{}", end.trim()).split("::") {
                match name {
                    "crate" => whole.clear(),
                    "super" => drop(whole.pop()),
                    _ => whole.push(name.into()),
                }
            }
            paths.push(whole);
        }
    }
    paths
}

/// The module that defines what this path names, which another may only pass on.
fn home_of(path: Module, texts: &BTreeMap<Module, String>) -> &Module {
    let (module, text) = texts.iter().rfind(|(known, _)| path.starts_with(known)).unwrap();
    let Some(name) = path.get(module.len()) else { return module };
    let passes_it_on = |statement: &&str| {
        statement.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    let statement =
        text.split("pub use ").skip(1).filter_map(|rest| rest.split(';').next()).find(passes_it_on);
    let Some((start, _)) = statement.and_then(|statement| statement.rsplit_once("::")) else {
        return module;
    };
    let inner = [module.clone(), start.split("::").map(String::from).collect()].concat();
    if texts.contains_key(&inner) {
        home_of([inner, vec![name.clone()]].concat(), texts)
    } else {
        module
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let files = sources().into_iter().filter(|(path, ..)| !path.ends_with("tests.rs"));
    let texts = BTreeMap::from_iter(files.map(|(path, _, text)| (module_of(&path), text)));
    let mut imports: BTreeMap<&Module, BTreeSet<&Module>> = BTreeMap::new();
    for (module, text) in &texts {
        let named = paths_named(module, text).into_iter().map(|path| home_of(path, &texts));
        // A `mod.rs` may hold the types that its parts share.
        imports.insert(module, named.filter(|other| !module.starts_with(other)).collect());
    }
    for &start in imports.keys() {
        let mut reached = BTreeSet::new();
        let mut next = Vec::from_iter(&imports[start]);
        while let Some(&module) = next.pop() {
            assert_ne!(module, start, "its imports lead back to it");
            if reached.insert(module) {
                next.extend(&imports[module]);
            }
        }
    }
}

#[test]
fn only_os_is_bound_to_a_platform() {
    let signs = [
        "std::os::", "libc::", "rustix::", "signal_hook", "\"/proc", "\"/dev/", "(unix",
        "target_os", "unsafe_code", "windows_sys",
    ];
    for (path, _, text) in sources().into_iter().filter(|(_, folder, _)| folder != "os") {
        for sign in signs {
            assert!(!text.contains(sign), "{} holds {sign}", path.display());
        }
    }
}

#[test]
fn nothing_in_the_core_imports_from_a_feature() {
    let front_doors = ["cli", "lib.rs", "features"];
    for (path, folder, text) in sources() {
        let names_one = text.contains("features::") || text.contains("feature = ");
        assert!(front_doors.contains(&&*folder) || !names_one, "{}", path.display());
    }
}

#[test]
fn no_core_type_has_a_field_for_a_feature() {
    let field = Regex::new(r"(?m)^ {4}(?:pub(?:\(super\))? )?(\w+): [A-Z&(\[a-z].*,$").unwrap();
    let of_a_feature = Regex::new(r"(^|_)(bench|class|student|submission|grader|recipe|score_group|package|timing|stress|listen)s?(_|$)").unwrap();
    // These have the names that users know. Java has packages of its own.
    let exceptions = ["no_package", "timing_advice"];
    for (path, _, text) in
        sources().into_iter().filter(|(_, folder, _)| !["features", "os"].contains(&&**folder))
    {
        let bodies = text.split("struct ").skip(1).filter_map(|rest| rest.split("\n}").next());
        for (_, [name]) in
            bodies.flat_map(|body| field.captures_iter(body)).map(|found| found.extract())
        {
            assert!(
                !of_a_feature.is_match(name)
                    || exceptions.contains(&name)
                    || path.ends_with("java.rs"),
                "{} has the field {name}",
                path.display()
            );
        }
    }
}

#[test]
fn a_commands_help_lists_only_what_it_takes() {
    let project = TestProject::new();
    for command in ["verify", "generate", "trace"] {
        project.run(&format!("{command} --help")).exits(0).omits("--engine");
    }
    for command in ["verify", "bench"] {
        project
            .run(&format!("{command} --help"))
            .exits(0)
            .omits("--gradescope")
            .omits("--feedback <");
    }
}

#[test]
fn the_help_of_run_has_golden_files_before_interactors_and_students() {
    let help = TestProject::new().run("run --help").exits(0).stdout;
    let places = ["--exclude <", "--expected-stderr <", "--interactor <", "--submissions <"]
        .map(|flag| help.find(flag).unwrap());
    assert!(places.is_sorted(), "{help}");
}

/// The text with single spaces, and with a `#` for each measurement and each finding drawn from one.
fn without_measurements(text: &str) -> String {
    let only_at_times = r" \(wall [^)]*\)|; without short cases [^)]*\)";
    let measured = concat!(
        r"\d+\.\d+ (µs|ms|s|[KM]iB)\b|\d+ (µs|ms|[KM]iB)\b",
        r"|\d{1,3}(,\d{3})+|[\d.]+×|[\d.]+–[\d.]+",
        r"|\b(faster|slower|same|inconclusive)\b",
    );
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    let words = Regex::new(only_at_times).unwrap().replace_all(&words, "");
    // A row may have no figure for memory.
    Regex::new(measured).unwrap().replace_all(&words, "#").replace("# #", "#")
}

/// Follows a page as a reader would, from a copy of `examples`. It saves each block that names a file,
/// and runs each `$` line of the `console` blocks. Every line shown under a command must appear in its
/// output, apart from figures that vary. A `…` stands for the rest of a line, or for more lines.
fn follow(page: &str) {
    if lacks("g++") || lacks("python3") {
        return;
    }
    let project = TestProject::new();
    project.shell(&format!("cp -R '{ROOT}/examples/'* . && pwd >.folder")).exits(0);
    let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    assert!(text.contains("```console\n$ "));
    for block in text.split("```").skip(1).step_by(2) {
        let (kind, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = kind.split_once(" file=") {
            project.write(Path::new(project.read(".folder").trim_end()).join(name), body);
        } else if kind == "console" {
            block.split("\n$ ").skip(1).for_each(|session| check_command(session, &project));
        }
    }
}

/// `session` is a command, with what it prints on the lines after it. It starts where the last one ended.
fn check_command(session: &str, project: &TestProject) {
    let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
    let start = "export no_proxy=127.0.0.1; top=$PWD; cd \"$(cat .folder)\"";
    let ran =
        project.shell(&format!("{start}\n{command}\ncode=$?; pwd >\"$top/.folder\"; exit $code"));
    assert!(matches!(ran.code, Some(0 | 1 | 3)), "{command}\n{}", ran.text());
    let printed = without_measurements(&ran.text());
    // As the guide says, MinGW gives the reason for a crash, and not its line.
    let lacks_the_line = wine_folder().is_some() && command.ends_with("--debug");
    let shown = if lacks_the_line {
        shown.lines().next().unwrap().rsplit(": ").next().unwrap()
    } else {
        shown
    };
    for line in
        shown.lines().map(|line| without_measurements(line.trim_end_matches('…').trim_end()))
    {
        assert!(printed.contains(&line), "{command}\nno `{line}` in:\n{}", ran.text());
    }
}

#[test]
fn the_readmes_examples_run() {
    follow("README.md");
}

#[test]
fn the_guide_to_contests_works() {
    if !lacks("curl") {
        follow("docs/contests.md");
    }
}

#[test]
fn the_guide_to_packages_works() {
    follow("docs/packages.md");
}

#[test]
fn the_guide_to_grading_works() {
    if !lacks_landlock() && !lacks("make") {
        follow("docs/grading.md");
    }
}

#[test]
fn the_guide_to_golden_files_works() {
    follow("docs/golden.md");
}

#[test]
fn the_guide_to_speed_works() {
    if !lacks("valgrind") && !lacks("git") {
        follow("docs/speed.md");
    }
}

#[test]
fn the_examples_of_the_reference_pages_run() {
    for page in [
        "classes", "debugging", "dependencies", "generate", "golden", "packages", "tools", "verify",
    ] {
        follow(&format!("docs/reference/{page}.md"));
    }
    if !lacks("valgrind") {
        follow("docs/reference/bench.md");
    }
}

#[test]
fn every_link_in_the_docs_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let docs = walkdir::WalkDir::new(format!("{ROOT}/docs"))
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name))) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            // A packaged crate lacks the hidden folders.
            let is_there = target.exists()
                || [".github/", ".ci/"].iter().any(|folder| found[1].contains(folder));
            assert!(
                is_there && found.get(2).is_none_or(has_heading),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let project = TestProject::new();
    let completions = project.run("completions bash").exits(0).stdout;
    for command in [
        "run", "add", "listen", "list", "bless", "bench", "verify", "generate", "report", "stress",
        "shrink", "trace", "solve", "gen", "init", "completions",
    ] {
        project.run(&format!("{command} --help")).exits(0).says("Example");
        assert!(completions.contains(command));
    }
    project.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
}
