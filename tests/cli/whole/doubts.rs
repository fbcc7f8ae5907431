//! A run that caserun has a reason to doubt is no pass.

use crate::problems::*;
use crate::test_project::*;

const REPORTS: [&str; 5] = ["r.json", "r.xml", "r.md", "r.html", "r.csv"];

#[test]
fn stale_answers_do_not_pass() {
    let project = TestProject::new();
    project.write("d.sh", RIGHT).write("ref.sh", RIGHT).write("g.sh", "echo $1");
    project.write("caserun.toml", "engine = 'd.sh'\nreference = 'ref.sh'\n[[generate]]\nto = 'tests/r'\ngen = 'g.sh'\ncount = 2");
    project.shell("caserun generate && caserun").exits(0);
    project.write("ref.sh", "read n; echo $((3 * n))").run("").exits(1).tells("stale", "2 cases");
    let notices = project.summary()["notices"].clone();
    assert_eq!([&notices[0]["level"], &notices[0]["kind"]], ["fault", "stale"]);
    project.run("report .caserun/summary.json --junit r.xml").exits(1);
    assert!(project.read("r.xml").contains(r#"failures="1""#));
}

#[test]
fn a_case_that_a_recipe_declares_and_that_was_never_made_fails_verify() {
    let project = new_package();
    let recipe = "data:\n  secret:\n    data:\n      - a: g.sh 5\n";
    project.write("p/generators/g.sh", "echo $1").write("p/generators/generators.yaml", recipe);
    project.shell("caserun generate p && caserun verify p").exits(0);
    project.write("p/generators/generators.yaml", format!("{recipe}      - b: g.sh 6"));
    assert_fault(&project, "caserun generate");
}

#[test]
fn a_validator_that_cannot_run_fails_verify() {
    assert_fault(new_package().write("p/input_validators/strict.viva", ""), "strict.viva");
}

#[test]
fn numbers_are_not_all_that_count_where_the_answer_has_none() {
    for (answer, output, verdict) in [
        ("Impossible", "", "WA"),
        ("Impossible", "Possible", "WA"),
        ("Impossible", "Enter a number: Impossible", "AC"),
        ("Balance: -$5.50", "Balance: $5.50", "WA"),
        ("Balance: -$5.50", "$-5.50", "AC"),
        ("\u{2212}5", "5", "WA"),
    ] {
        let project = TestProject::with_case(output, answer);
        assert_eq!(project.verdicts("-e cat --compare numbers"), [verdict], "{answer} {output}");
    }
}

#[test]
fn a_program_that_prepare_did_not_write_is_not_judged() {
    let project = TestProject::new();
    project.write("t/a.c", "x").write("t/a.out", "1\n").script("prog", "echo 1");
    assert_eq!(
        project.verdicts("t --input '*.c' --prepare 'true {case.path} -o prog' -e ./prog"),
        ["CE"]
    );
}

#[test]
fn a_folder_called_target_is_skipped_only_where_it_is_a_build_tools() {
    let project = plain_folder();
    project.case("t/target/3", "1\n", "wrong\n");
    assert_eq!(project.verdicts("t right.sh"), ["AC", "AC", "WA"]);
    assert_eq!(project.write("t/Cargo.toml", "").verdicts("t right.sh"), ["AC", "AC"]);
}

#[test]
fn a_commands_name_is_the_command_whatever_folders_there_are() {
    let project = TestProject::with_case("1\n", "1\n");
    project.write("sol.sh", "cat").write("wrong.sh", "cat").case("verify/1", "1\n", "1\n");
    project.write("caserun.toml", "engine = 'sol.sh'\n[[solution]]\nengine = 'sol.sh'\n[[solution]]\nengine = 'wrong.sh'\nexpect = 'WA'");
    project.run("verify").exits(1).says("filed as WA");
    for folder in ["./verify", "run verify"] {
        project.run(folder).exits(0).says("verify/1.in");
    }
}

#[test]
fn a_polygon_checker_is_told_the_group_unless_its_testlib_is_too_old() {
    let project = polygon();
    project.write("p/files/check.sh", r#"[ "$4 $5 $6 $7" != "--testset tests --group 2" ]"#);
    assert_eq!(project.verdicts("p -e p/solutions/right.sh"), ["AC", "WA", "WA"]);
    assert_eq!(
        project.write("p/files/testlib.h", "").verdicts("p -e p/solutions/right.sh"),
        ["AC"; 3]
    );
}

#[test]
fn every_legacy_output_validator_must_accept() {
    for (first, second, verdict) in [(42, 42, "AC"), (42, 43, "WA"), (43, 42, "WA")] {
        let project = three_cases("validation: custom");
        project
            .write("p/output_validators/main.sh", format!("exit {first}"))
            .write("p/output_validators/words.txt", "");
        project.write("p/output_validators/strict.sh", format!("exit {second}"));
        assert_eq!(project.verdicts("p -e cat"), [verdict; 3]);
    }
}

#[test]
fn a_tolerance_that_is_given_twice_is_an_error() {
    let arguments =
        "output_validator_args: [float_tolerance, '1e-6', float_absolute_tolerance, '1']";
    new_package()
        .write("p/data/secret/test_group.yaml", arguments)
        .run("verify p")
        .exits(2)
        .says("tolerance twice");
}

#[test]
fn a_failure_that_comes_from_a_shared_folder_says_so() {
    let project = TestProject::new();
    project.case("t/1", "1\n", "1\n").case("t/2", "2\n", "2\n");
    project.write("s.sh", "read n; echo $n > work; touch at-$n; until [ -e at-1 -a -e at-2 ]; do sleep 0.05; done; cat work");
    project.run("t -e 'sh s.sh' -j 2").exits(1).tells("interference", "").says("-j 1");
    project.run("t -e 'echo 1' -j 2").exits(1).omits("alone");
}

#[test]
fn any_steady_loss_of_score_gates_unless_a_threshold_is_given() {
    let project = TestProject::new();
    for seed in 1000..1020 {
        project.write(format!("in/{seed}.txt"), format!("{seed}\n"));
    }
    for (name, percent) in [("new.sh", 97), ("old.sh", 100), ("same.sh", 100)] {
        project.write(name, format!("read n; echo Score = $((n * {percent})) >&2 # {name}"));
    }
    let bench = r"bench in --base old.sh --maximize 'Score = (\d+)' --measure score";
    project.run(&format!("{bench} -e new.sh")).exits(3).says("threshold 0%");
    project.run(&format!("{bench} -e new.sh --threshold 5")).exits(0);
    project.run(&format!("{bench} -e same.sh")).exits(0).says(": same");
}

#[test]
fn a_run_that_could_not_be_made_leaves_no_older_report() {
    let flags = "--json r.json --junit=r.xml --markdown r.md --html r.html --csv r.csv";
    let config =
        "json = 'r.json'\njunit = 'r.xml'\nmarkdown = 'r.md'\nhtml = 'r.html'\ncsv = 'r.csv'\n";
    for (flags, config) in [(flags, ""), ("", config)] {
        for (slip, in_config, code) in [
            ("-e nowhere", "", 2),
            ("--no-such-flag", "", 2),
            ("-e cat --filter none", "", 4),
            ("-e cat", "oops =", 2),
        ] {
            let project = TestProject::with_case("", "");
            project.write("caserun.toml", config).run(&format!("-e cat {flags}")).exits(0);
            project
                .write("caserun.toml", format!("{config}{in_config}"))
                .run(&format!("{slip} {flags}"))
                .exits(code);
            assert!(REPORTS.iter().all(|name| !project.path(name).exists()), "{slip} {in_config}");
            assert_eq!(project.shell("cat .caserun/replaced/*/r.xml").code, Some(0));
        }
    }
}

#[test]
fn only_an_older_report_is_taken_away() {
    let project = TestProject::with_case("", "");
    project.write("notes.md", "mine").run("-e cat --json r.json").exits(0);
    project.run("-e nowhere --markdown notes.md --json r.json --baseline r.json").exits(2);
    project.run("report r.json absent.json --json r.json").exits(2);
    project.write("caserun.toml", "json = 'r.json'").run("bless -e nowhere").exits(2);
    assert!(project.read("notes.md") == "mine" && project.path("r.json").exists());
}
