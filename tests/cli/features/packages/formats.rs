//! Problem packages, and `verify`.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::problems::*;
use crate::test_project::*;

const ENDLESS: &str = "while :; do :; done";

#[test]
fn a_legacy_package_is_verified_with_no_flags() {
    let project = three_cases("name: Double\n");
    project.write("p/.timelimit", "0.3").write("p/submissions/wrong_answer/three.sh", WRONG_AT_3);
    project
        .write("p/submissions/wrong_answer/misfiled.sh", RIGHT)
        .write("p/submissions/accepted/other.ml", "");
    project.write("p/submissions/accepted/old.sh.disabled", "");
    project.assert_screen("verify", "caserun verify p | grep -v '^margins'");
    project.run("verify p --junit r.xml").exits(1);
    assert!(project.read("r.xml").contains(r#"tests="5" failures="2" errors="0" skipped="1""#));
}

#[test]
fn run_takes_its_rules_and_its_cases_from_the_package() {
    let project = three_cases("validator_flags: float_tolerance 0.2\nlimits: {memory: 300}");
    project.write("p/data/invalid_input/1.in", "x").write("near.sh", "read n; echo $((2 * n)).1");
    project
        .run("p near.sh --strict")
        .exits(0)
        .says("3 passed")
        .says("float_tolerance 0.2 · 300 MiB");
    project.shell("cd p && caserun ../near.sh").exits(0);
    project.run("p/data/secret/2.in near.sh").exits(0).says("1 passed");
    project.run("p near.sh --compare tokens").exits(1);
    project.run("p/data/sample near.sh --no-package").exits(1).says("-e near.sh --no-package");
}

#[test]
fn another_tools_problem_file_is_no_package() {
    let project = TestProject::with_case("1", "1");
    project.write("problem.yaml", "type: [").run("-e cat").exits(0);
}

#[test]
fn the_default_validator_follows_its_flags() {
    for (flags, answer, output, verdict) in [
        ("", "Yes 1\n", " yES\n\n1", "AC"),
        ("", "1", "1.0", "WA"),
        ("", "1", "1 1", "WA"),
        ("case_sensitive", "Yes", "yes", "WA"),
        ("space_change_sensitive", "a b\n", "A b\n", "AC"),
        ("space_change_sensitive", "a b\n", "a  b\n", "WA"),
        ("space_change_sensitive", "a b\n", "a b", "WA"),
        ("float_absolute_tolerance 1", "100", "101", "AC"),
        ("float_relative_tolerance 0.001", "100", "101", "WA"),
        ("float_tolerance 1", "inf", "infinity", "WA"),
    ] {
        let project = TestProject::with_case(output, answer);
        assert_eq!(
            project.verdicts(&format!("-e cat --compare icpc --checker-args '{flags}'")),
            [verdict],
            "{flags} {output:?}"
        );
    }
}

#[test]
fn a_case_gets_its_own_arguments_files_and_flags() {
    let project = icpc(NEW_FORMAT, &["secret/1"]);
    project.write("p/data/secret/1.yaml", "args: [a b]\noutput_validator_args: [case_sensitive]");
    project
        .write("p/data/secret/1.files/extra.in", "File")
        .write("p/data/secret/1.ans", "a b File");
    project.write("right.sh", "echo \"$1\"; cat extra.in").write("lower.sh", "echo a b file");
    assert_eq!(project.verdicts("p right.sh lower.sh"), ["AC", "WA"]);
}

#[test]
fn an_interactive_validator_may_build_itself_and_use_constants() {
    let project =
        three_cases(&format!("{NEW_FORMAT}type: interactive\nconstants: {{FACTOR: {{value: 2}}}}"));
    project.write("p/output_validator/build", "cp talk made");
    project.write(
        "p/output_validator/talk",
        "read n < \"$1\"; echo $n; read m; exit $((m == {{FACTOR}} * n ? 42 : 43))",
    );
    project.write("p/output_validator/run", "exec sh \"$(dirname \"$0\")/made\" \"$@\"");
    project
        .write("p/submissions/wrong_answer/three.sh", WRONG_AT_3)
        .run("verify p --strict")
        .exits(0)
        .says("..W");
    assert!(!project.path("p/output_validator/made").exists());
}

#[test]
fn a_multi_pass_problem_runs_each_pass() {
    let project = icpc(&format!("{NEW_FORMAT}type: [multi-pass]"), &["secret/1"]);
    let validator = "read n < \"$1\"; read m; [ $m = $((2 * n)) ] || exit 43; [ $n = 3 ] || echo 3 > \"$3/nextpass.in\"; exit 42";
    project
        .write("p/output_validator/check.sh", validator)
        .write("p/submissions/wrong_answer/three.sh", WRONG_AT_3);
    project.run("verify p --strict").exits(0);
    assert!(project.column("message")[1].starts_with("in pass 2"));
}

#[test]
fn an_executable_script_is_a_solution_and_a_stray_binary_is_not() {
    let project = three_cases("");
    project
        .script("p/submissions/accepted/three.sh", WRONG_AT_3)
        .shell("cp /bin/cat p/submissions/accepted/a.out");
    project.run("verify p").exits(1).says("FAIL  accepted/three.sh").omits("a.out");
}

#[test]
fn a_slow_solution_runs_to_the_margin_once_and_can_still_be_caught_out() {
    let project = three_cases(&format!(
        "{NEW_FORMAT}limits: {{time_resolution: 0.4, time_multipliers: {{time_limit_to_tle: 2}}}}"
    ));
    project.write(
        "p/submissions/time_limit_exceeded/slow.sh",
        format!("read n; [ $n = 3 ] && exit; {ENDLESS}"),
    );
    project
        .run("verify p -j 1")
        .exits(1)
        .says("T-W")
        .says("WA at p/data/secret/3.in is not permitted");
    let package = &project.summary()["packages"][0];
    assert_eq!([&package["time_limit_ns"], &package["suggested_time_limit_ns"]], [400_000_000; 2]);
    assert!(package["fastest_slow_ns"].as_u64().unwrap() >= 800_000_000);
}

#[test]
fn a_polygon_package_is_verified_and_scored() {
    let project = polygon();
    project
        .run("verify p --strict")
        .exits(0)
        .says("checker check.sh · 500 ms · 256 MiB")
        .says("3 inputs valid");
    assert_eq!(scores(&project), [100.0, 60.0]);
    std::fs::remove_file(project.path("p/tests/03")).unwrap();
    project.run("p p/solutions/right.sh --strict").exits(1).says("1 of its 3 tests are absent");
}

#[test]
fn a_contest_goes_on_past_a_package_that_cannot_be_read() {
    let project = three_cases("");
    project.write("a/problem.yaml", "type: submit-answer").write("a/data/secret/1.in", "");
    project
        .run("verify")
        .exits(2)
        .says("a/problem.yaml:1: type `submit-answer` is not supported")
        .says("1 solution as filed");
}

#[test]
fn a_configs_solutions_are_verified_without_a_package() {
    let project = TestProject::with_case("3\n", "6");
    project.write("right.sh", RIGHT).write("wrong/a.sh", WRONG_AT_3);
    project.write(
        "caserun.toml",
        "[[solution]]\nengine = 'right.sh'\n[[solution]]\nengine = 'wrong/*.sh'\nexpect = 'WA'",
    );
    project.run("verify").exits(0).says("2 solutions as filed");
    project
        .write("wrong/b.sh", "exit 1")
        .run("verify")
        .exits(1)
        .says("filed as WA, but RE at cases/1.in");
}

#[test]
fn bad_metadata_is_an_error_with_its_place_and_cause() {
    let aliases = (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |text, n| {
        text + &format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)
    });
    for (file, text, error) in [
        ("problem.yaml", "name: x\nlimits:\n  memory: lots".into(), "p/problem.yaml:3:"),
        ("problem.yaml", "\nlimits: {time_limit: -1}".into(), "p/problem.yaml:2:"),
        (
            "problem.yaml",
            "\nvalidator_flags: sloppy".into(),
            "p/problem.yaml:2: `sloppy` is not a flag",
        ),
        (
            "problem.yaml",
            "validation: custom".into(),
            "p/problem.yaml:1: this needs an output validator",
        ),
        (
            "problem.yaml",
            format!("name: {}{}", "[".repeat(100), "]".repeat(100)),
            "p/problem.yaml:1:",
        ),
        ("problem.yaml", aliases, "p/problem.yaml:"),
        ("problem.yaml", "#".repeat(5 << 20), "larger than the limit of 4 MiB"),
        ("static_validator/check.sh", String::new(), "p/static_validator is not supported"),
    ] {
        three_cases("").write(format!("p/{file}"), text).run("p -e cat").exits(2).says(error);
    }
    for (text, error) in [
        (POLYGON.replace(">500<", ">soon<"), "p/problem.xml:5:7: `soon`"),
        ("<a>".repeat(100_000), "nested more than 32"),
    ] {
        polygon().write("p/problem.xml", text).run("p -e cat").exits(2).says(error);
    }
}

#[test]
fn a_key_that_is_not_understood_is_a_warning() {
    three_cases("validator_flag: x")
        .run("verify p --strict")
        .exits(1)
        .tells("misspelt", "p/problem.yaml:1");
}

#[test]
fn mutated_metadata_never_panics_or_hangs() {
    let scored = icpc(
        &format!(
            "{NEW_FORMAT}type: scoring\nlimits: {{time_limit: 1, output: 8}}\nconstants: {{A: 1}}"
        ),
        &["secret/a/1"],
    );
    scored.write("p/data/secret/a/test_group.yaml", "max_score: 100\nscore_aggregation: min\nrequire_pass: [sample]\ninput_validator_args: {small: [5]}");
    scored.write(
        "p/submissions/submissions.yaml",
        "accepted/{right,x}.*:\n  permitted: [AC]\n  secret/a: {score: [0, 100]}",
    );
    let polygon = polygon();
    let files = [
        (&scored, "problem.yaml"),
        (&scored, "data/secret/a/test_group.yaml"),
        (&scored, "submissions/submissions.yaml"),
        (&polygon, "problem.xml"),
    ];
    let splices = [
        "", "0", "-1", "1e999", "99999999999", ".nan", "[", "{", ": ", "\n", "*a", "<", "\"", "%",
        "\0", "한",
    ];
    let mut random = Pcg32::new(12, 1);
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    for (project, name) in files {
        let path = format!("p/{name}");
        let original = project.read(&path);
        for _ in 0..40 {
            let start = below(original.len());
            let mut text = original.clone();
            text.replace_range(
                start..original.len().min(start + below(4)),
                splices[below(splices.len())],
            );
            let ran = project.write(&path, &text).shell("timeout 60 caserun verify p");
            assert!(matches!(ran.code, Some(0..=2)), "{text}\n{}", ran.text());
        }
        project.write(&path, original);
    }
}

#[test]
fn the_new_format_limits_stderr_and_the_names_of_cases() {
    let project = three_cases(&format!("{NEW_FORMAT}limits: {{output: 1}}"));
    project.write("loud.sh", format!("head -c 3000000 /dev/zero >&2; {RIGHT}"));
    assert_eq!(project.verdicts("p -e loud.sh"), ["OLE"; 3]);
    project.write("p/data/secret/2 (copy).in", "2\n").write("p/data/secret/2 (copy).ans", "4\n");
    project.run("p -e p/submissions/accepted/right.sh").says("a judge would leave it out");
    project
        .write("p/problem.yaml", "limits: {output: 1}")
        .run("p -e loud.sh")
        .exits(0)
        .omits("leave it out");
}

#[test]
fn a_task_of_tps_or_cms_is_named() {
    for (name, parts) in
        [("tps", ["problem.json", "subtasks.json"]), ("CMS", ["task.yaml", "gen/GEN"])]
    {
        let project = TestProject::new();
        project
            .case("t/tests/1", "1\n", "1\n")
            .write(format!("t/{}", parts[0]), "")
            .write(format!("t/{}", parts[1]), "");
        let words = format!("is a {name} task, which is not supported");
        project.run("t -e cat").exits(0).says(&words);
        project.run("verify t").says(&words);
    }
}
