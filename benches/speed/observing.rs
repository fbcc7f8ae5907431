//! What it costs to know what a program read, and what that saves.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::measure::*;
use crate::mending::SOLUTION;

const CASES: u64 = 1000;
const READERS: u64 = 10;
const SLOW_ROUNDS: usize = 3;
const QUICK_ROUNDS: usize = 101;

pub fn reusing_a_command() {
    write(
        "tool/main.py",
        format!("n = int(input())\nif n < {READERS}:\n    import rare\nprint(n)"),
    );
    write("tool/rare.py", "");
    for number in 0..CASES {
        for ending in ["in", "out"] {
            write(format!("cases/{number}.{ending}"), format!("{number}\n"));
        }
    }
    let run = |flags: &[&str]| {
        seconds(command(CASERUN).args(["-e", "python3 tool/main.py"]).args(flags), 0)
    };
    let first = || {
        shell("rm -rf .caserun", 0);
        run(&["--reuse"])
    };
    let [plain, first] = in_rounds(SLOW_ROUNDS, [&|| run(&[]), &first]);
    let [again] = in_turn([&|| run(&["--reuse"])]);
    println!("  first run: {}; plain {} ({:.2}×)", time(first), time(plain), first / plain);
    println!("  nothing changed: {} ({:.3}×)", time(again), again / plain);
    let sizes = ["reads", "results", "digests.json"]
        .map(|name| Path::new(".caserun").join(name).metadata().unwrap().len());
    println!("  the store: {:.2} MiB", sizes.iter().sum::<u64>() as f64 / f64::from(1 << 20));
    write("tool/rare.py", "# An edit.");
    run(&["--reuse"]);
    let summary: Value =
        serde_json::from_slice(&fs::read(".caserun/summary.json").unwrap()).unwrap();
    let fresh = summary["cases"].as_array().unwrap().iter().filter(|job| job["reused"] != true);
    println!("  one edit: {} ran, where {READERS} import it", fresh.count());
}

/// `earlier` is another version of caserun, to compare with.
pub fn builds(earlier: Option<&Path>) {
    let edits = Cell::new(0);
    let run = |folder: &str, binary: &Path| {
        let cache = std::env::current_dir().unwrap().join(folder).join(".cache");
        let mut command = command(binary);
        command.args(["t", "sol.cpp"]).current_dir(folder);
        seconds(command.env("XDG_CACHE_HOME", cache).env_remove("CI"), 0)
    };
    let edit_and_run = |folder: &str, binary: &Path| {
        write(format!("{folder}/t/1.in"), "3\n5 1 5\n");
        write(format!("{folder}/t/1.out"), "2\n");
        write(
            format!("{folder}/sol.cpp"),
            format!("{SOLUTION}// {}\n", edits.replace(edits.get() + 1)),
        );
        run(folder, binary)
    };
    let compare = |what: &str, rounds, work: &dyn Fn(&str, &Path) -> f64| {
        let before = || earlier.map_or(f64::NAN, |binary| work("earlier", binary));
        let [before, now] = in_rounds(rounds, [&before, &|| work("now", CASERUN.as_ref())]);
        println!("  {what}: {}; earlier {} ({:.2}×)", time(now), time(before), now / before);
    };
    compare("the first two builds, which precompile", 2, &edit_and_run);
    compare("edit to verdict", 11, &edit_and_run);
    compare("a cached build", QUICK_ROUNDS, &run);
}
