//! The project's own promises: its structure, and its documentation's examples.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::sandbox::*;

/// The modules in the order of the architecture page's table.
fn modules_in_order() -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let first_cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    first_cells.map(String::from).collect()
}

/// The first word of each path that starts with `crate::`.
fn imports(source: &str) -> BTreeSet<&str> {
    assert!(!source.contains("crate::{"), "import each module on a line of its own");
    source
        .split("crate::")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let (order, root) = (modules_in_order(), Path::new(ROOT).join("src"));
    let rank = |name: &str| {
        order
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| panic!("{name} is not in the table"))
    };
    for entry in walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "rs"))
    {
        let top = entry
            .path()
            .strip_prefix(&root)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        if top != "lib" && top != "main" {
            for import in imports(&fs::read_to_string(entry.path()).unwrap()) {
                assert!(rank(import) <= rank(top), "{} imports {import}", entry.path().display());
            }
        }
    }
}

/// Runs each `$` line of a page's `console` blocks in a copy of `examples`. Every line shown under
/// it must appear in its output, apart from figures that vary.
fn check_examples(page: &str) {
    if lacks("g++") || lacks("python3") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -R '{ROOT}/examples/'* .")).exits(0);
    let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let sessions: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
        let ran = sandbox.shell(command);
        assert!(matches!(ran.code, Some(0 | 1 | 3)), "{command}\n{}", ran.text());
        let has_figures =
            |line: &&str| ["µs", " ms", " s ", "×", "%"].iter().any(|unit| line.contains(unit));
        let squeezed = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        for line in shown.lines().filter(|line| !has_figures(line)) {
            assert!(
                squeezed(&ran.text()).contains(&squeezed(line)),
                "{command}\nno `{line}` in:\n{}",
                ran.text()
            );
        }
    }
}

#[test]
fn the_readmes_examples_run() {
    check_examples("README.md");
}

#[test]
fn the_debugging_walk_through_is_real() {
    check_examples("docs/debugging.md");
}

#[test]
fn every_command_has_an_example_and_completes() {
    let sandbox = Sandbox::new();
    let completions = sandbox.run("completions bash").exits(0).stdout;
    for command in [
        "run",
        "list",
        "bless",
        "bench",
        "report",
        "stress",
        "shrink",
        "trace",
        "solve",
        "gen",
        "init",
        "completions",
    ] {
        sandbox.run(&format!("{command} --help")).exits(0).says("Example");
        assert!(completions.contains(command));
    }
    sandbox.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
}
