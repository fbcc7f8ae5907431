//! What the sandbox costs, and the memory that a large class takes.

use crate::measure::*;

const STUDENTS: usize = 300;

pub fn grading() {
    cost_of_the_sandbox();
    memory_of_a_class();
}

fn cost_of_the_sandbox() {
    for number in 0..1000 {
        write(format!("t/{number}.in"), format!("{number}\n"));
        write(format!("t/{number}.out"), format!("{number}\n"));
    }
    let run = |flag| caserun(&format!("t -e /bin/cat -j 2 {flag}"), 0);
    let [confined, free] =
        in_rounds(PARALLEL_ROUNDS, [&|| run("--sandbox"), &|| run("--no-sandbox")]);
    println!(
        "  1,000 cases through cat: {} in the sandbox, {} outside ({:.2}×)",
        time(confined),
        time(free),
        confined / free
    );
}

/// Every job fails on several lines and writes to stderr, and feedback has all of that kept.
fn memory_of_a_class() {
    for number in 0..50 {
        let lines = String::from_iter((0..8).map(|line| format!("{number} {line}\n")));
        write(format!("tests/{number}.in"), &lines);
        write(format!("tests/{number}.out"), &lines);
    }
    for id in 0..STUDENTS {
        let code = format!(r#"for (int i = 0; i < 8; i++) puts("{id}"); fputs("debug", stderr);"#);
        write(
            format!("class/Student {id}_{id}_assignsubmission_file/main.c"),
            format!("#include <stdio.h>\nint main() {{ {code} }}\n"),
        );
    }
    let peak = peak_mib("tests --submissions class --csv marks.csv --feedback feedback");
    assert_eq!(std::fs::read_dir("feedback").unwrap().count(), STUDENTS);
    println!("  {STUDENTS} students on 50 cases, all wrong, with CSV and feedback: {peak:.0} MiB");
}
