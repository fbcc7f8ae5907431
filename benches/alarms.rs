//! Does `caserun bench` cry wolf, and does it miss real slowdowns? Each case takes about 20 ms.
//!
//! `cargo bench --bench alarms -- [RUNS] [same|one|all|fine-same|fine-one]...`

use std::fs;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const SLOWED_CASE: usize = 7;
const FINE_FLAGS: &[&str] = &["--threshold", "1", "--budget", "30s"];

struct Trial {
    name: &'static str,
    cases: usize,
    flags: &'static [&'static str],
    /// The percent of work that is added to one case, and to every case.
    one_slower: u32,
    all_slower: u32,
}

const TRIALS: [Trial; 5] = [
    Trial { name: "same", cases: 50, flags: &[], one_slower: 0, all_slower: 0 },
    Trial { name: "one", cases: 50, flags: &[], one_slower: 25, all_slower: 0 },
    Trial { name: "all", cases: 50, flags: &[], one_slower: 0, all_slower: 10 },
    Trial { name: "fine-same", cases: 10, flags: FINE_FLAGS, one_slower: 0, all_slower: 0 },
    Trial { name: "fine-one", cases: 10, flags: FINE_FLAGS, one_slower: 3, all_slower: 0 },
];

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
    // A copy, so that a rebuild during the hour that this takes changes nothing.
    fs::copy(env!("CARGO_BIN_EXE_caserun"), "caserun").unwrap();
    let rounds = build_and_calibrate();
    let is_named = |trial: &Trial| words.iter().any(|word| word == trial.name);
    for trial in TRIALS.iter().filter(|trial| is_named(trial) || !TRIALS.iter().any(is_named)) {
        fs::create_dir(trial.name).unwrap();
        for number in 0..trial.cases {
            fs::write(format!("{}/{number}.in", trial.name), format!("{number} {rounds}\n"))
                .unwrap();
            fs::write(format!("{}/{number}.out", trial.name), "ok\n").unwrap();
        }
        trial.repeat(runs);
    }
}

impl Trial {
    fn repeat(&self, runs: usize) {
        let engine = format!("./copy {SLOWED_CASE} {} {}", self.one_slower, self.all_slower);
        let base = format!("./work {SLOWED_CASE} 0 0");
        let is_slowed = |case| self.all_slower > 0 || self.one_slower > 0 && case == SLOWED_CASE;
        let (mut alarms, mut slowed, mut unchanged, mut inconclusive) = (0, 0, 0, 0);
        let began = Instant::now();
        for run in 1..=runs {
            let output = Command::new("./caserun")
                .args(["bench", self.name, "-e", &engine, "--base", &base, "--json", "-"])
                .args(self.flags)
                .env_remove("LD_LIBRARY_PATH")
                .output()
                .unwrap();
            let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
            alarms += usize::from(output.status.code() == Some(3));
            for case in 0..self.cases {
                match summary["cases"][case]["change"].as_str().unwrap() {
                    "same" => {}
                    "inconclusive" => inconclusive += 1,
                    "slower" if is_slowed(case) => slowed += 1,
                    _ => unchanged += 1,
                }
            }
            println!(
                "{}: exit 3 in {alarms} of {run} runs of {:.1} s; cases flagged: {slowed} rightly, \
                 {unchanged} wrongly; {inconclusive} inconclusive",
                self.name,
                began.elapsed().as_secs_f64() / run as f64
            );
        }
    }
}

/// Returns the number of rounds that take about 20 ms.
fn build_and_calibrate() -> u64 {
    fs::write("work.c", PROGRAM).unwrap();
    assert!(Command::new("cc").args(["-O2", "-o", "work", "work.c"]).status().unwrap().success());
    fs::copy("work", "copy").unwrap();
    fs::write("probe", "0 100000000").unwrap();
    let probe = |_| {
        let began = Instant::now();
        let input = fs::File::open("probe").unwrap();
        Command::new("./work").args(["0", "0", "0"]).stdin(input).output().unwrap();
        began.elapsed()
    };
    (1e8 * 0.020 / (0..5).map(probe).min().unwrap().as_secs_f64()) as u64
}
