//! What it costs to see a failure: the loop of editing, and a page full of diffs.

use std::cell::Cell;

use crate::measure::*;

pub const SOLUTION: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    int n;
    cin >> n;
    vector<long long> a(n);
    for (auto &x : a) cin >> x;
    sort(a.begin(), a.end());
    map<long long, int> seen;
    for (auto x : a) seen[x]++;
    cout << seen.size() << endl;
}
";

pub fn edit_to_verdict() {
    write("t/1.in", "3\n5 1 5\n");
    write("t/1.out", "2\n");
    let edits = Cell::new(0);
    write("lib/debug.h", "#define debug(...)\n");
    let edit_and_run_with = |flags: &[&str]| {
        write("./sol.cpp", format!("{SOLUTION}// {}\n", edits.replace(edits.get() + 1)));
        let cache = std::env::current_dir().unwrap().join(".cache");
        seconds(
            command(CASERUN)
                .args(["t", "sol.cpp"])
                .args(flags)
                .env("XDG_CACHE_HOME", cache)
                .env_remove("CI"),
            0,
        )
    };
    let edit_and_run = || edit_and_run_with(&[]);
    let with_library = || edit_and_run_with(&["--build-flags=-I lib"]);
    let first_build = edit_and_run();
    let first_edit = edit_and_run();
    let plain_build = || shell("g++ -O2 -std=gnu++20 -o plain sol.cpp", 0);
    let [ours, library, plain] = in_turn([&edit_and_run, &with_library, &plain_build]);
    println!("  edit to verdict: {}; plain g++ {} ({:.2}×)", time(ours), time(plain), ours / plain);
    println!("  with a library of headers: {} ({:.2}×)", time(library), library / plain);
    println!(
        "  first build {}; first edit, which precompiles, {}",
        time(first_build),
        time(first_edit)
    );
}

pub fn memory_of_a_page() {
    let lines = |shift: usize| {
        String::from_iter(
            (0..30).map(|line| format!("{}\n", format!("{} ", line + shift).repeat(20))),
        )
    };
    for number in 0..3000 {
        write(format!("t/{number}.in"), lines(0));
        write(format!("t/{number}.out"), lines(100));
    }
    let without = peak_mib("t -e cat");
    let with_page = peak_mib("t -e cat --html page.html");
    println!(
        "  3,000 diffs: {with_page:.0} MiB with --html; {without:.0} MiB without ({:.2}×)",
        with_page / without
    );
}
