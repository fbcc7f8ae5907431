//! A long dialogue between a program and its interactor.

use std::time::Instant;

use crate::measure::*;

const PROGRAM: &str = r#"
#include <stdio.h>
int main(void) {
    for (int n; scanf("%d", &n) == 1 && n >= 0; fflush(stdout)) printf("%d\n", n + 1);
}"#;

const INTERACTOR: &str = r#"
#include <stdio.h>
int main(void) {
    for (int n = 0, reply; n < 100000; n++) {
        printf("%d\n", n);
        fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != n + 1) return 1;
    }
    puts("-1");
}"#;

pub fn round_trips() {
    write("t/1.in", "");
    write("./program.c", PROGRAM);
    write("./interactor.c", INTERACTOR);
    shell("cc -O2 -o program program.c && cc -O2 -o interactor interactor.c", 0);
    let relayed = || caserun("t -e ./program --interactor ./interactor -t 60", 0);
    let [ours, direct] = in_turn([&relayed, &through_direct_pipes]);
    println!(
        "  100,000 round trips: {}; direct pipes {} ({:.2}×)",
        time(ours),
        time(direct),
        ours / direct
    );
}

fn through_direct_pipes() -> f64 {
    let began = Instant::now();
    let (queries, program_stdout) = std::io::pipe().unwrap();
    let (replies, interactor_stdout) = std::io::pipe().unwrap();
    let mut program = command("./program").stdin(replies).stdout(program_stdout).spawn().unwrap();
    seconds(command("./interactor").stdin(queries).stdout(interactor_stdout), 0);
    assert!(program.wait().unwrap().success());
    began.elapsed().as_secs_f64()
}
