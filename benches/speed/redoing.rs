//! Doing only what has changed: a contest's first `verify`, `--reuse`, and `generate`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::measure::*;

const PROBLEMS: [&str; 3] = ["a", "b", "c"];
const CASES: u64 = 20;
const COLD_ROUNDS: usize = 3;

/// It spins for about 20 ms for each `SLOWNESS`.
const SOLUTION: &str = "#include <bits/stdc++.h>
int main() {
    long n;
    std::cin >> n;
    for (volatile long i = 0; i < 20000000L * SLOWNESS; i = i + 1) {}
    std::cout << n + ERROR << std::endl;
}";
const VALIDATOR: &str = r#"#include <iostream>
#include <iterator>
#include <regex>
int main() {
    std::string text(std::istreambuf_iterator<char>(std::cin), {});
    return std::regex_match(text, std::regex("[0-9]+\n")) ? 42 : 43;
}"#;

fn write_contest() {
    for problem in PROBLEMS {
        let write_in = |name: &str, text: &str| write(format!("contest/{problem}/{name}"), text);
        write_in("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 1}");
        write_in("input_validators/valid.cpp", VALIDATOR);
        for (name, slowness, error) in [
            ("accepted/one", "1", "0"),
            ("accepted/two", "2", "0"),
            ("wrong_answer/off", "1", "1"),
            ("time_limit_exceeded/slow", "1000", "0"),
        ] {
            let source = SOLUTION.replace("SLOWNESS", slowness).replace("ERROR", error);
            write_in(&format!("submissions/{name}.cpp"), &source);
        }
        for number in 0..CASES {
            let folder = if number == 0 { "sample" } else { "secret" };
            for ending in ["in", "ans"] {
                write_in(&format!("data/{folder}/{number}.{ending}"), &format!("{number}\n"));
            }
        }
    }
}

/// `earlier` is another version of caserun, to compare the first run with.
pub fn contest(earlier: Option<&Path>) {
    write_contest();
    let cache = std::env::current_dir().unwrap().join(".cache");
    let verify = |binary: &Path, flags: &[&str]| {
        seconds(
            command(binary).args(["verify", "contest"]).args(flags).env("XDG_CACHE_HOME", &cache),
            0,
        )
    };
    let cold = |binary: &Path| {
        shell("rm -rf .caserun .cache", 0);
        verify(binary, &[])
    };
    let ours = Path::new(CASERUN);
    let [before, now] =
        in_rounds(COLD_ROUNDS, [&|| earlier.map_or(f64::NAN, cold), &|| cold(ours)]);
    println!("  nothing built: {}; earlier {} ({:.2}×)", time(now), time(before), now / before);
    verify(ours, &["--reuse"]);
    let [warm, reusing] =
        in_rounds(COLD_ROUNDS, [&|| verify(ours, &[]), &|| verify(ours, &["--reuse"])]);
    println!("  --reuse: {}; warm {} ({:.3}×)", time(reusing), time(warm), reusing / warm);
    shell("echo 'int an_edit = 1;' >> contest/a/submissions/accepted/one.cpp", 0);
    let edited = verify(ours, &["--reuse"]);
    let summary: Value =
        serde_json::from_slice(&fs::read(".caserun/summary.json").unwrap()).unwrap();
    let jobs = summary["cases"].as_array().unwrap();
    let fresh = jobs.iter().filter(|job| job["reused"] != true).count();
    println!(
        "  one edit: {}, and {fresh} of {} jobs ran, where it has {CASES}",
        time(edited),
        jobs.len()
    );
}

pub fn generating() {
    write("./gen.c", "#include <stdio.h>\nint main(int count, char **words) { puts(words[1]); }");
    let table = "[[generate]]\nto = 'cases'\ngen = 'gen.c'\ncount = 1000";
    write("./caserun.toml", format!("engine = 'cat'\nreference = 'cat'\n{table}"));
    caserun("generate", 0);
    // Without the recipe, `list` does not look for stale cases.
    write("./plain.toml", "engine = 'cat'");
    let [generate, list] = in_rounds(
        PARALLEL_ROUNDS,
        [&|| caserun("generate", 0), &|| caserun("list --config plain.toml", 0)],
    );
    println!(
        "  1,000 cases, none stale: {}; list {} ({:.2}×)",
        time(generate),
        time(list),
        generate / list
    );
}
