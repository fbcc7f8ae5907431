//! Does `caserun bench` cry wolf, and does it miss real slowdowns? 50 cases of about 20 ms each.
//!
//! `cargo bench --bench alarms -- [RUNS] [same|one|all]...`

use std::fs;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const CASES: usize = 50;
const SLOWED_CASE: usize = 17;

/// Reads a case's number and its work. Its arguments are the percent of work to add to one case, and to all.
const PROGRAM: &str = r#"
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    long id, rounds;
    unsigned long long x = 1;
    if (argc != 4 || scanf("%ld %ld", &id, &rounds) != 2) return 1;
    rounds += rounds * (atol(argv[2]) * (id == atol(argv[1])) + atol(argv[3])) / 100;
    while (rounds--) { x ^= x << 13; x ^= x >> 7; x ^= x << 17; }
    return !x || puts("ok") < 0;
}"#;

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let runs = words.iter().find_map(|word| word.parse().ok()).unwrap_or(20);
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    // A copy, so that a rebuild during the half hour that this takes changes nothing.
    fs::copy(env!("CARGO_BIN_EXE_caserun"), "caserun").unwrap();
    make_suite();
    let arms = [("same", "0 0"), ("one", "25 0"), ("all", "0 10")];
    let is_named = |name: &str| words.iter().any(|word| word == name);
    for (name, extra) in
        arms.into_iter().filter(|arm| is_named(arm.0) || !arms.iter().any(|arm| is_named(arm.0)))
    {
        let (mut alarms, mut planted, mut innocent) = (0, 0, 0);
        for run in 1..=runs {
            let [engine, base] =
                [extra, "0 0"].map(|extra| format!("./work {SLOWED_CASE} {extra}"));
            let output = Command::new("./caserun")
                .args(["bench", "-e", &engine, "--base", &base, "--json", "-"])
                .output()
                .unwrap();
            let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
            let changed = |number: &usize| {
                ["slower", "faster"].contains(&summary["cases"][number]["change"].as_str().unwrap())
            };
            let is_planted =
                |number: &usize| name == "all" || name == "one" && *number == SLOWED_CASE;
            alarms += usize::from(output.status.code() == Some(3));
            planted += (0..CASES).filter(is_planted).filter(changed).count();
            innocent += (0..CASES).filter(|number| !is_planted(number)).filter(changed).count();
            println!(
                "{name}: exit 3 in {alarms} of {run} runs; cases flagged: {planted} slowed, {innocent} unchanged"
            );
        }
    }
}

fn make_suite() {
    fs::write("work.c", PROGRAM).unwrap();
    assert!(Command::new("cc").args(["-O2", "-o", "work", "work.c"]).status().unwrap().success());
    fs::write("probe", "0 100000000").unwrap();
    let began = Instant::now();
    Command::new("./work")
        .args(["0", "0", "0"])
        .stdin(fs::File::open("probe").unwrap())
        .output()
        .unwrap();
    let rounds = (1e8 * 0.020 / began.elapsed().as_secs_f64()) as u64;
    fs::create_dir("cases").unwrap();
    for number in 0..CASES {
        fs::write(format!("cases/{number}.in"), format!("{number} {rounds}\n")).unwrap();
        fs::write(format!("cases/{number}.out"), "ok\n").unwrap();
    }
}
