//! `--submissions`: downloads as they come, and the mark that a teacher would give to each.

use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::test_project::*;

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub const PYTHON: &str = "print(sum(map(int, input().split())))\n";
pub const C: &str = "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";

/// Two open cases worth 40 together, and two hidden ones worth 30 each.
pub fn course() -> TestProject {
    let course = TestProject::new();
    course.case("tests/open/1", "1 2\n", "3\n").case("tests/open/2", "20 22\n", "42\n");
    course.case("tests/secret/negative", "-7001 -1110\n", "-8111\n");
    course.case("tests/secret/large", "70001 1110\n", "71111\n");
    let suites = "[[suite]]\nname = 'open'\nmatch = 'tests/open'\npoints = 40\n\
        [[suite]]\nname = 'secret'\nmatch = 'tests/secret'\npoints = 60\nscoring = 'each'\nhidden = true\n";
    course.write("caserun.toml", suites);
    course
}

pub fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each row of the last run, as the fields of its solution with `|` between them.
pub fn rows(course: &TestProject, fields: &[&str]) -> Vec<String> {
    let summary = course.summary();
    let text = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), String::from);
    let row = |own: &serde_json::Value| {
        Vec::from_iter(fields.iter().map(|key| text(&own[key]))).join("|")
    };
    summary["solutions"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_classroom_is_found_inside_the_folder_that_holds_its_clones() {
    let course = course();
    for name in ["hw1-bo", "hw1-al"] {
        course.write(format!("class/hw1-submissions/{name}/.git/HEAD"), "");
        course.write(format!("class/hw1-submissions/{name}/main.c"), C);
    }
    course.run("--submissions class --no-sandbox").exits(0);
    assert_eq!(rows(&course, &["name", "id"]), ["hw1-al|null", "hw1-bo|null"]);
}

#[test]
fn the_config_can_say_how_each_submission_is_built_and_run() {
    let course = course();
    let suites = course.read("caserun.toml");
    course.write("class/al/hw1.c", C).write("class/al/HW1.sh", "read a b; echo $((a + b))");
    course.write("class/bo/other.c", "").write("class/bo/a.sh", "").write("class/bo/b.sh", "");
    for (table, built) in [
        (
            "build = 'cc -o hw1 *.c'\nrun = './hw1'",
            ["AC|cc -o hw1 *.c, then ./hw1", "CE|cc -o hw1 *.c"],
        ),
        ("main = 'hw1.sh'", ["AC|sh: HW1.sh", "CE|it has no hw1.sh, only a.sh, b.sh, other.c"]),
        ("run = './hw1'", ["CE|there is no ./hw1 to run"; 2]),
    ] {
        course.write(
            "caserun.toml",
            format!("submissions = 'class'\nsandbox = false\n{suites}[submission]\n{table}"),
        );
        course.run("").exits(1);
        assert_eq!(rows(&course, &["verdict", "built"]), built);
        course.run("-e class/al").exits(i32::from(built[0].starts_with("CE")));
    }
    assert!(!course.path("class/al/hw1").exists());
    course
        .write("caserun.toml", "[submission]\nmian = 'a.py'")
        .run("")
        .exits(2)
        .says("2:1: unknown key `mian`");
    course
        .write("caserun.toml", "[submission]\nmain = 'a.py'\nrun = 'a'")
        .run("")
        .exits(2)
        .says("not both");
}

#[test]
fn nothing_in_a_submission_is_a_case_a_config_or_a_place_for_a_report() {
    let course = course();
    course
        .write("class/al/main.c", C)
        .case("class/al/tests/open/9", "1 1", "3")
        .write("class/al/caserun.toml", "");
    course.run(". --submissions class --no-sandbox").exits(0).says("4 passed");
    course.run("class/al --submissions class").exits(2).says("class/al lies among the submissions");
    course
        .run("tests --submissions class --config class/al/caserun.toml")
        .exits(2)
        .says("cannot be the config");
    course
        .run("--submissions class --no-sandbox --feedback class")
        .exits(2)
        .says("would lie among");
    course.run("--submissions class -e cat").exits(2).says("cannot go with an engine");
}

#[test]
fn no_entry_or_link_leads_out_of_a_submission() {
    let course = course();
    course.write("class/climbs.zip", zipped(&[("main.c", C), ("../../escaped", "")]));
    course.write("class/rooted.zip", zipped(&[(course.path("escaped").to_str().unwrap(), "")]));
    course.write("class/damaged.zip", "PK");
    course.write("class/bomb.zip", zipped(&[("zeros", vec![0; 129 << 20])]));
    let many = Vec::from_iter((0..10_001).map(|number| number.to_string()));
    course.write("class/crowd.zip", zipped(&Vec::from_iter(many.iter().map(|name| (&**name, "")))));
    let nested = (0..4).fold(Vec::new(), |inner, _| zipped(&[("in.zip", inner)]));
    course.write("class/nested.zip", nested);
    let mut linking = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    linking
        .add_symlink(
            "a.sh",
            course.path("tests/open/1.out").display(),
            SimpleFileOptions::default(),
        )
        .unwrap();
    course.write("class/ziplink.zip", linking.finish().unwrap().into_inner());
    course.write("class/link/a.sh", "cat inner answer").write("class/link/own", "3");
    course.shell("cd class/link; ln -s ../../tests/open/1.out answer; ln -s own inner").exits(0);
    course
        .run("tests/open/1.in --submissions class --no-sandbox")
        .exits(1)
        .says("cat: answer: No such file")
        .omits("cat: inner");
    let causes = [
        "bomb.zip: it holds more than the limit of 128 MiB",
        "its entry ../../escaped leads out of its folder",
        "it holds more than the limit of 10,000 files",
        "cannot unpack damaged.zip",
        "the link answer was left out",
        "nested more than 3 deep",
        "leads out of its folder",
        "the link a.sh was left out",
    ];
    let built = rows(&course, &["built"]);
    assert!(
        built.len() == causes.len()
            && built.iter().zip(causes).all(|(row, cause)| row.contains(cause)),
        "{built:#?}"
    );
    assert!(!course.path("escaped").exists());
    course
        .run("--submissions class/climbs.zip")
        .exits(2)
        .says("cannot unpack class/climbs.zip: its entry");
}

#[test]
fn a_rerun_a_merge_and_reuse_keep_the_student() {
    let course = course();
    course.write(
        "class.zip",
        zipped(&[
            ("Al B_1_assignsubmission_file/a.c", C),
            ("Bo_2_assignsubmission_file/a.sh", "echo 3"),
        ]),
    );
    let flags = "--submissions class.zip --no-sandbox";
    assert_eq!(course.rerun(course.run(flags)), ["WA"]);
    assert_eq!(rows(&course, &["name"]), ["Bo"]);
    course.run(&format!("{flags} --student 1 --reuse")).exits(0);
    course.run(&format!("{flags} --student 1 --reuse")).exits(0).says("4 of 4 results reused");
    course
        .run(&format!("{flags} --student bob"))
        .exits(2)
        .says("no student has the name or id `bob`");
    for shard in 1..=3 {
        course.run(&format!("{flags} --shard {shard}/3 --json {shard}.json"));
    }
    course.run("report 1.json 2.json 3.json --json .caserun/summary.json").exits(1);
    assert_eq!(rows(&course, &["name", "id", "score"]), ["Al B|1|100.0", "Bo|2|0.0"]);
}

#[test]
fn a_stale_binary_named_run_does_not_stand_in_for_the_sources() {
    let course = TestProject::with_case("", "");
    course.write("al/main.c", "int main({").shell("cp /bin/true al/run").exits(0);
    assert_eq!(course.verdicts("-e al"), ["CE"]);
    course.shell("rm al/main.c");
    assert_eq!(course.verdicts("-e al"), ["AC"]);
}

#[test]
fn compare_numbers_names_the_true_place_and_warns_of_an_answer_with_none() {
    let course = TestProject::with_case("Mean of 2: 1.50\n", "2\n1.5\n");
    course.run("-e cat --compare numbers").exits(0);
    course.case("cases/1", "Mean of 2: 1.51\n", "2\n1.5\n");
    course
        .run("-e cat --compare numbers")
        .exits(1)
        .says("line 1, column 12: expected '1.5', got '1.51'");
    course.run("-e cat --compare numbers --tolerance 0.1").exits(0);
    course.case("cases/1", "no\n", "yes\n");
    course.run("-e cat --compare numbers --strict").exits(1).says("the answer has no number");
}

#[test]
fn a_folder_that_the_config_names_is_not_taken_for_a_wrapper() {
    let course = course();
    course.write("class/al/app/a.c", C).write("class/bo/hw/app/a.c", C);
    course
        .write("caserun.toml", "[submission]\nbuild = 'cc app/*.c'")
        .run("--submissions class --no-sandbox")
        .exits(0);
}

#[test]
fn no_submission_ends_the_run_for_the_others() {
    if lacks("make") {
        return;
    }
    let course = TestProject::with_case("", "");
    course
        .write("class/al/Makefile", format!("all:\n\tmkdir -p {}", "d/".repeat(110)))
        .write("class/al/run", "");
    course.write("class/bo/run", ": >out").write("class/bo/in/file", "");
    assert_eq!(course.verdicts("--submissions class --no-sandbox --io-files in,out"), ["CE", "AC"]);
}

#[test]
fn neither_a_folders_name_nor_a_link_opens_what_is_not_the_students() {
    if lacks_landlock() {
        return;
    }
    let course = course();
    let includes =
        format!("int n =\n#include {:?}\n; int main() {{}}", course.path("tests/secret/large.out"));
    course.write("class/al/x=tests/secret=y/main.c", includes).write("class/al/z.c", "");
    course.write("class/bo/.git/config", "token").write("class/bo/a.sh", "cat notes");
    course.shell("ln -s .git/config class/bo/notes").exits(0);
    course
        .run("--submissions class")
        .exits(1)
        .says("fatal error: tests/secret/large.out")
        .omits("token");
}

#[test]
fn one_student_does_not_replace_the_marks_of_the_class() {
    let course = course();
    course.write("class.zip", zipped(&[("all/al.c", C), ("all/bo.c", C)]));
    course
        .write("caserun.toml", "submissions = 'class.zip'\nsandbox = false\ncsv = 'marks.csv'")
        .run("")
        .exits(0);
    course.run("--student al.c").exits(0);
    assert_eq!(course.read("marks.csv").lines().count(), 3);
    course.write("class.zip", zipped(&[("al/a.c", C), ("al/README.md", "")])).run("").exits(0);
}
