//! No command replaces a file that it reads, or one that another run needs.

use crate::problems::*;
use crate::test_project::*;

#[track_caller]
fn assert_refused(project: &TestProject, arguments: &str, path: &str) {
    let before = project.read(path);
    project.run(arguments).exits(2).says(path);
    assert_eq!(project.read(path), before);
}

#[test]
fn a_report_never_replaces_a_file_of_a_package() {
    let project = new_package();
    project.write("p/data/secret/test_group.yaml", "hint: x");
    project.write("p/submissions/submissions.yaml", "accepted: {}");
    for command in ["verify p", "run p -e cat", "bench p -e cat"] {
        assert_refused(&polygon(), &format!("{command} --junit p/problem.xml"), "p/problem.xml");
        for path in ["problem.yaml", "data/secret/test_group.yaml", "submissions/submissions.yaml"]
        {
            assert_refused(&project, &format!("{command} --json p/{path}"), &format!("p/{path}"));
        }
    }
}

#[test]
fn a_report_never_replaces_a_file_that_a_build_read() {
    let project = plain_folder();
    project.write("a.c", "#include \"table.csv\"\nint main() {}").write("table.csv", "int n;");
    assert_refused(&project, "t -e a.c --csv table.csv", "table.csv");
}

#[test]
fn bless_never_replaces_an_input() {
    assert_refused(&plain_folder(), "bless t -e right.sh --all --expected-stderr '*.in'", "t/1.in");
}

#[test]
fn bless_never_replaces_the_program() {
    let project = TestProject::new();
    project.write("t/a.in", "1\n").write("t/a.sh", RIGHT);
    let before = project.read("t/a.sh");
    project.run("bless t -e t/a.sh --all --expected '*.sh'").exits(2);
    assert_eq!(project.read("t/a.sh"), before);
}

#[test]
fn bless_writes_nothing_outside_a_package() {
    for pattern in ["../outside%d", "link/outside%d"] {
        let project = polygon_with("tests/%02d.a", pattern);
        project.shell("ln -s .. p/link; caserun bless p -e p/solutions/right.sh").exits(2);
        assert!(!project.path("outside1").exists());
    }
}

#[test]
fn a_rerun_command_writes_none_of_the_configs_reports() {
    let project = plain_folder();
    project.write("bad.sh", "echo 0").write("caserun.toml", "csv = 'marks.csv'\nhtml = 'r.html'");
    let ran = project.run("t right.sh bad.sh").exits(1);
    let reports = || [project.read("marks.csv"), project.read("r.html")];
    let before = reports();
    assert_eq!(project.rerun(ran), ["WA"]);
    assert_eq!(reports(), before);
}

#[test]
fn runs_at_once_keep_each_others_failure_files() {
    let project = plain_folder();
    project.script("first", "read n; [ $n = 3 ] && caserun t -e 'echo second' >inner; echo first");
    let outer = project.run("t -e ./first -j1").exits(1).stdout;
    for (screen, output) in [(outer, "first\n"), (project.read("inner"), "second\n")] {
        let kept = screen.lines().find_map(|line| line.trim().strip_prefix("kept: ")).unwrap();
        assert_eq!(project.read(kept), output);
    }
}

#[test]
fn a_package_with_constants_works_in_a_read_only_checkout() {
    let project = three_cases(&format!("{NEW_FORMAT}constants:\n  yes_code: 42"));
    project.write("p/input_validators/small.sh", "exit {{yes_code}}").shell("chmod -R a-w .");
    let ran = project.unprivileged("verify p");
    project.shell("chmod -R u+w .");
    ran.exits(0).says("3 inputs valid");
}

#[test]
fn a_report_never_replaces_the_settings_of_a_package_that_cannot_be_read() {
    let project = new_package();
    project.shell("cp -R p q; echo 'type: bogus' >q/problem.yaml").exits(0);
    assert_refused(&project, "verify . --json q/problem.yaml", "q/problem.yaml");
}

#[test]
fn a_report_never_replaces_a_file_that_a_case_names() {
    let project = plain_folder();
    project.write("t/1.args", "table.csv").write("table.csv", "2\n");
    assert_refused(&project, "t -e 'cat {case.args}' --csv table.csv", "table.csv");
}
