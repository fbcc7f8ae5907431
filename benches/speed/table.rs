//! Many engines on one suite.

use std::fs::File;
use std::process::Command;

use crate::measure::*;

const JOBS: usize = 2;
const SOLUTIONS: usize = 10;
const CASES: usize = 200;
const ECHO: &str =
    "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", n); }\n";

/// Starts each built solution on each input, throws its output away, and checks nothing.
pub fn bare_loop() {
    let work = |first| {
        for job in (first..SOLUTIONS * CASES).step_by(JOBS) {
            let input = File::open(format!("echo/data/secret/{}.in", job / SOLUTIONS)).unwrap();
            assert!(
                Command::new(format!("./s{}", job % SOLUTIONS))
                    .stdin(input)
                    .status()
                    .unwrap()
                    .success()
            );
        }
    };
    std::thread::scope(|scope| (0..JOBS).for_each(|first| _ = scope.spawn(move || work(first))));
}

fn echo_cases(folder: &str, count: usize) {
    for number in 0..count {
        write(format!("{folder}/{number}.in"), format!("{number}\n"));
        write(format!("{folder}/{number}.ans"), format!("{number}\n"));
    }
}

pub fn many_engines() {
    against_a_bare_loop();
    memory_of_a_large_class();
}

/// The builds are cached by the first round, and checking them is part of caserun's time.
fn against_a_bare_loop() {
    echo_cases("echo/data/secret", CASES);
    let problem = "problem_format_version: 2025-09\nname: Echo\nuuid: 00000000-0000-0000-0000-000000000000\nlimits: {time_limit: 1}\n";
    write("echo/problem.yaml", problem);
    let mut arguments = format!("echo -j {JOBS}");
    for number in 0..SOLUTIONS {
        let source = format!("echo/submissions/accepted/s{number}.c");
        write(&source, ECHO);
        shell(&format!("cc -O2 -o s{number} {source}"), 0);
        arguments += &format!(" {source}");
    }
    let bare_loop = || seconds(command(std::env::current_exe().unwrap()).arg("--bare-table"), 0);
    let [ours, bare] = in_rounds(15, [&|| caserun(&arguments, 0), &bare_loop]);
    println!(
        "  10 solutions on 200 cases: {}; bare loop {} ({:.2}×)",
        time(ours),
        time(bare),
        ours / bare
    );
    if command("which").arg("bt").status().is_ok_and(|status| status.success()) {
        // It exits 1 for the statement that this package lacks, after running every job.
        let theirs = shell(&format!("cd echo && bt run --no-generate -j {JOBS}"), 1);
        println!(
            "  bt run, one run with its builds: {} ({:.1}× caserun)",
            time(theirs),
            theirs / ours
        );
    }
}

/// Every job fails, which is the most that there can be to remember.
fn memory_of_a_large_class() {
    echo_cases("class", 1000);
    write("./wrong.c", "#include <stdio.h>\nint main() { puts(\"wrong\"); }\n");
    shell("cc -O2 -o wrong wrong.c && for n in $(seq 100); do ln wrong w$n; done", 0);
    let engines = String::from_iter((1..=100).map(|number| format!(" -e ./w{number}")));
    let peak = peak_mib(&format!("class --html class.html --csv class.csv{engines}"));
    println!("  100 engines on 1,000 cases, all wrong, with HTML and CSV: {peak:.0} MiB");
}
