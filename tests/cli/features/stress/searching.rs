//! Stress, shrink and trace.

use crate::test_project::*;

fn planted() -> TestProject {
    let project = TestProject::new();
    project.program("planted", "-O2");
    project
}

/// The input that a search ended with.
fn found(project: &TestProject, ran: &Ran) -> String {
    project.read(ran.stdout.split("rerun:     caserun ").nth(1).unwrap().split(' ').next().unwrap())
}

/// With `--nocapture`, this prints the figures in the docs.
fn finds_and_shrinks(problem: &str, bugs: [&str; 5], is_small: fn(&str) -> bool) {
    let project = planted();
    for bug in bugs {
        let began = std::time::Instant::now();
        let ran = project
            .run(&format!("stress -e './planted {problem} {bug}' --reference {problem}"))
            .exits(1)
            .omits("--validator");
        let input = found(&project, &ran);
        println!(
            "{problem} {bug}: {}, {} bytes, {:.2?}",
            ran.stdout.lines().next().unwrap(),
            input.len(),
            began.elapsed()
        );
        assert!(is_small(&input), "{bug}:\n{input}");
    }
    project.run(&format!(".caserun/found -e './planted {problem} none'")).exits(0);
    project
        .run(&format!(
            "stress -e './planted {problem} none' --reference {problem} --runs 200 --seed 600"
        ))
        .exits(0)
        .says("200 runs");
}

#[test]
fn planted_stones_bugs_shrink_to_40_bytes() {
    let bugs = [
        "slide-checks-one-cell",
        "slides-off-walls",
        "right-first",
        "stops-after-one-slide",
        "never-slides-into-column-1",
    ];
    finds_and_shrinks("stones", bugs, |input| input.len() <= 40);
}

#[test]
fn planted_disks_bugs_shrink_to_40_bytes() {
    let bugs = [
        "floored-mean",
        "disk-does-not-wrap",
        "first-disk-touches-last",
        "wrong-direction",
        "always-adjusts",
    ];
    finds_and_shrinks("disks", bugs, |input| input.len() <= 40);
}

#[test]
fn planted_dust_bugs_shrink_to_the_smallest_room() {
    let bugs = [
        "spreads-into-purifier", "spreads-in-place", "five-does-not-spread", "leaks-through-walls",
        "outlet-is-not-clean",
    ];
    finds_and_shrinks("dust", bugs, |input| input.starts_with("6 6 "));
}

fn with_a_full_size_input() -> TestProject {
    let project = planted();
    project.run("gen disks --size max --shape wide >big.in");
    project
}

#[test]
fn a_full_size_failure_shrinks_too() {
    let project = with_a_full_size_input();
    let ran =
        project.run("shrink big.in -e './planted disks floored-mean' --reference disks").exits(1);
    assert!(found(&project, &ran).len() <= 40, "{}", ran.stdout);
}

#[test]
fn an_input_on_which_the_programs_agree_is_not_shrunk() {
    let project = with_a_full_size_input();
    project.run("shrink big.in -e './planted disks none' --reference disks").exits(0).says("agree");
}

#[test]
fn the_result_is_the_same_for_any_jobs() {
    let project = planted();
    let [one, many] = [1, 5].map(|jobs| {
        project
            .run(&format!(
                "stress -e './planted disks wrong-direction' --reference disks -j {jobs}"
            ))
            .exits(1)
            .stdout
    });
    assert_eq!(one, many);
}

#[test]
fn the_printed_command_reproduces_the_result() {
    let project = planted();
    let first = project
        .run("stress -e './planted disks wrong-direction' --reference disks -j 1")
        .exits(1)
        .stdout;
    assert_eq!(project.shell(first.split("reproduce: ").nth(1).unwrap()).exits(1).stdout, first);
}

fn duplicates() -> TestProject {
    let project = TestProject::new();
    project.script("gen", "awk -v seed=$1 'BEGIN { srand(seed); print 200; for (i = 0; i < 200; i++) printf \"%d \", 1 + rand() * 9000 }'");
    project.script(
        "right",
        "read n; read all; set -- $all; [ $# = $n ] && printf '%s\\n' $all | sort -n",
    );
    project.script("wrong", "read n; read all; printf '%s\\n' $all | sort -nu");
    project
}

#[test]
fn mishandled_duplicates_shrink_to_two_equal_numbers() {
    let project = duplicates();
    let ran = project
        .run("stress -e ./wrong --reference ./right --gen ./gen")
        .exits(1)
        .says("may break the problem's constraints");
    assert_eq!(found(&project, &ran), "2\n1 1\n");
}

fn shrink_with_a_validator(project: &TestProject) -> Ran {
    project.write("a.in", "5\n70 80 90 80 60\n");
    project.script("valid", "read n; read all; for x in $all; do [ $x -ge 10 ] || exit 1; done; [ $n -ge 3 ] && exit 42");
    project
        .run("shrink a.in -e ./wrong --reference ./right --validator ./valid --save-to .")
        .exits(1)
}

#[test]
fn a_validator_bounds_the_shrinking() {
    let project = duplicates();
    let ran = shrink_with_a_validator(&project).omits("may break");
    assert_eq!(found(&project, &ran), "3\n10 10 10\n");
}

#[test]
fn shrinking_overwrites_no_file() {
    let project = duplicates();
    let ran = shrink_with_a_validator(project.write("a-shrunk.in", "mine"));
    assert_eq!([found(&project, &ran), project.read("a-shrunk.in")], ["3\n10 10 10\n", "mine"]);
}

#[test]
fn ctrl_c_keeps_the_best_so_far() {
    let project = duplicates();
    project.write("a.in", "8\n1 2 3 4 5 5 7 8\n").script(
        "stalls",
        "tee seen | ./wrong; [ $(head -n 1 seen) -gt 2 ] || { touch stalled; sleep 20; }",
    );
    let running = project.start("shrink a.in -e ./stalls --reference ./right -j 1");
    wait_until(|| project.path("stalled").exists());
    assert_eq!(running.signal("INT"), Some(130));
    assert_eq!(project.read(".caserun/found/a-shrunk.in"), "4\n5 5 7 8\n");
}

#[test]
fn a_crashing_helper_is_named() {
    let project = duplicates();
    project
        .run("stress -e ./wrong --reference ./right --gen false")
        .exits(2)
        .says("seed 1, the generator false");
    project
        .run("stress -e ./wrong --reference false --gen ./gen")
        .exits(2)
        .says("seed 1, the reference false");
}

#[test]
fn stress_with_no_generator_asks_for_one() {
    let project = duplicates();
    project.run("stress -e ./wrong --reference ./right").exits(2).says("--gen");
}

#[test]
fn trace_names_the_earliest_wrong_step() {
    let project = planted();
    project.shell("caserun gen dust --size 8 --shape dense | sed '1s/[0-9]*$/1000/' >room.in");
    for (bug, step, code) in
        [("second-548", "548", 1), ("only-after-7", "7", 1), ("none", "null", 0)]
    {
        project
            .run(&format!(
                "trace dust room.in --against './planted dust {bug}' --json t.json --duration 10m"
            ))
            .exits(code);
        assert_eq!(project.json("t.json")["wrong_step"].to_string(), step);
    }
}

#[test]
fn a_piped_trace_is_plain() {
    let project = TestProject::new();
    let expected = "# step 1, turn: multiples of 2 go 1 place clockwise; sum 29\n1 10\n9 9\n# step 1, erase: 2 numbers erased; sum 11\n1 10\n0 0\n";
    assert_eq!(
        project.write("1.in", DISKS).run("trace disks 1.in --step 1").exits(0).stdout,
        expected
    );
}

#[test]
fn a_json_trace_holds_the_grid_of_each_frame() {
    let project = TestProject::new();
    project.write("1.in", DISKS);
    project.run("trace disks 1.in --step 1 --json t.json").exits(0);
    assert_eq!(project.json("t.json")["frames"][1]["grid"].to_string(), "[[1,10],[0,0]]");
}

#[test]
fn a_step_past_the_end_is_refused() {
    let project = TestProject::new();
    project.write("1.in", DISKS);
    project.run("trace disks 1.in --step 2").exits(2).says("only 1 step");
}
