//! ICPC packages in the shapes that come from elsewhere: zipped, or with a testlib checker.

use crate::test_project::*;

fn package() -> TestProject {
    let project = TestProject::new();
    project.write("p/problem.yaml", "name: Echo").write("p/.timelimit", "1");
    project.write("p/data/secret/1.in", "1\n").write("p/data/secret/1.ans", "1\n");
    project.write("p/submissions/accepted/a.sh", "cat");
    project
}

#[test]
fn a_zip_is_run_and_verified_as_it_now_is() {
    let project = package();
    project
        .shell("python3 -m zipfile -c whole.zip p && cd p && python3 -m zipfile -c ../flat.zip . ")
        .exits(0);
    for zip in ["whole.zip", "flat.zip"] {
        project.run(&format!("{zip} -e cat")).exits(0).says("1 passed");
        project.run(&format!("verify {zip}")).exits(0);
    }
    project.write("p/data/secret/1.ans", "2\n").shell("python3 -m zipfile -c whole.zip p").exits(0);
    assert_eq!(project.rerun(project.run("whole.zip -e cat").exits(1)), ["WA"]);
    project.shell("rm -r p/data/secret/1.*; for e in in ans; do echo 3 >p/data/secret/3.$e; done; tar cf whole.tar p").exits(0);
    project.run("list whole.zip whole.tar -e cat").says("1.in").says("3.in");
    project.run("whole.zip -e cat --patch x").exits(2).says("unpack it first");
    project.write("bad.zip", "no zip").run("bad.zip -e cat").exits(4).says("unpack it first");
}

#[test]
fn a_config_may_say_that_the_checker_is_testlibs() {
    let project = package();
    project
        .write("p/problem.yaml", "name: Echo\nvalidation: custom")
        .write("p/output_validators/check.sh", r#"cmp -s "$2" "$3""#);
    project.write("caserun.toml", "protocol = 'testlib'");
    project.run("p -e cat --strict").exits(0);
    assert_eq!(project.verdicts("p -e true"), ["WA"]);
}

#[test]
fn the_inputs_in_an_old_bad_folder_must_be_refused() {
    let project = package();
    project.write("p/input_validators/v.sh", "test \"$(cat)\" = 1 && exit 42; exit 43");
    project.write("p/data/bad/two.in", "2\n").run("verify p").exits(0);
    project.write("p/data/bad/one.in", "1\n").run("verify p").exits(1).says("bad/one.in");
}
