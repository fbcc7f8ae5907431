//! Does `caserun bisect` name the commit that added 10% of work, and none where there is none?
//!
//! `cargo bench --bench bisect -- [RUNS] [slower|same]`

use std::fs;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const COMMITS: usize = 64;
const CASES: usize = 3;
/// Each case then takes about 20 ms.
const ROUNDS: u64 = 12_000_000;
/// In every stretch of this many commits, the last few are on a branch that is then merged.
const STRETCH: usize = 16;
const ON_A_BRANCH: std::ops::Range<usize> = 8..12;

const PROGRAM: &str = r#"
#include <stdio.h>
#include "state.h"
#include "work.h"
int main(void) {
    long rounds;
    unsigned long long x = 1;
    if (scanf("%ld", &rounds) != 1) return 1;
    rounds += rounds * MORE_PERCENT / 100;
    while (rounds--) { x ^= x << 13; x ^= x >> 7; x ^= x << 17; }
    return !x || puts("ok") < 0;
}"#;

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let runs = words.iter().find_map(|word| word.parse().ok()).unwrap_or(20);
    let is_named = |name: &str| words.iter().any(|word| word == name);
    for (name, other) in [("slower", "same"), ("same", "slower")] {
        if is_named(name) || !is_named(other) {
            repeat(name, runs);
        }
    }
}

fn repeat(name: &str, runs: usize) {
    let (mut right, mut wrong, mut seconds) = (0, 0, 0.0);
    for run in 1..=runs {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        let planted = make_history(run, name == "slower");
        let began = Instant::now();
        let output = Command::new(env!("CARGO_BIN_EXE_caserun"))
            .args(["bisect", "-e", "sol.c", "--good", "first", "--measure", "cpu", "--json", "-"])
            .env_remove("LD_LIBRARY_PATH")
            .output()
            .unwrap();
        seconds += began.elapsed().as_secs_f64();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        let named = found["first_bad"].as_str();
        right += usize::from(named == planted.as_deref());
        wrong += usize::from(named.is_some() && named != planted.as_deref());
        println!(
            "{name}: right in {right} of {run} runs of {:.1} s; a wrong commit in {wrong}",
            seconds / run as f64
        );
    }
}

/// Returns the hash of the slow commit, whose place follows from the seed.
fn make_history(seed: usize, has_a_slowdown: bool) -> Option<String> {
    let is_a_merge = |number: usize| number % STRETCH == ON_A_BRANCH.end + 1;
    let slow =
        Some(1 + seed * 23 % (COMMITS - 1)).map(|number| number - usize::from(is_a_merge(number)));
    // Next to the slow one, a broken commit would rightly leave a doubt.
    let may_break = |number: usize| {
        (1..ON_A_BRANCH.start - 1).contains(&(number % STRETCH))
            && slow.is_some_and(|slow| !(number..=number + 1).contains(&slow))
    };
    fs::create_dir("cases").unwrap();
    for case in 0..CASES {
        fs::write(format!("cases/{case}.in"), ROUNDS.to_string()).unwrap();
        fs::write(format!("cases/{case}.out"), "ok\n").unwrap();
    }
    fs::write("sol.c", PROGRAM).unwrap();
    fs::write("work.h", "#define MORE_PERCENT 0\n").unwrap();
    git("init -q -b main");
    let mut planted = None;
    for number in 0..COMMITS {
        match number % STRETCH {
            place if place == ON_A_BRANCH.start => git("checkout -q -B side"),
            place if place == ON_A_BRANCH.end => git("checkout -q main"),
            _ if is_a_merge(number) => git("merge -q --no-ff --no-commit side"),
            _ => String::new(),
        };
        let is_broken = may_break(number) && (number + seed) % 5 < 2;
        fs::write("state.h", if is_broken { "#error\n" } else { "" }).unwrap();
        fs::write(format!("note-{number}"), "").unwrap();
        let is_slow = has_a_slowdown && slow == Some(number);
        if is_slow {
            fs::write("work.h", "#define MORE_PERCENT 10\n").unwrap();
        }
        git("add -A");
        git(&format!("commit -q -m {number}"));
        if number == 0 {
            git("tag first");
        }
        planted = planted.or(is_slow.then(|| git("rev-parse HEAD")));
    }
    planted
}

fn git(words: &str) -> String {
    let identity = "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false";
    let output =
        Command::new("git").args(identity.split(' ')).args(words.split(' ')).output().unwrap();
    assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}
