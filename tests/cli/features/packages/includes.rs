//! Graders that are laid over a solution, and the rest of what a package says of a build.

use crate::problems::*;
use crate::test_project::*;

const C_GRADER: &str = r#"#include <stdio.h>
#include "twice.h"
int main() { int n; if (scanf("%d", &n) == 1) printf("%d\n", twice(n)); }"#;
const C_HEADER: &str = "int twice(int);";
const C_SOLUTION: &str = "#include \"twice.h\"\nint twice(int n) { return 2 * n; }";
const JAVA_GRADER: &str = "public class Grader { public static void main(String[] a) {
    System.out.println(Twice.of(new java.util.Scanner(System.in).nextInt())); } }";
const JAVA_SOLUTION: &str = "class Twice { static int of(int n) { return 2 * n; } }";
const PYTHON_GRADER: &str = "import solution\nprint(solution.twice(int(input())))";
const PYTHON_SOLUTION: &str = "def twice(n): return 2 * n";

/// A tool that it needs, the format's code, Polygon's pattern, the included files, and a solution.
type Language = (&'static str, &'static str, &'static str, &'static [File], File);
type File = (&'static str, &'static str);

const LANGUAGES: [Language; 4] = [
    ("cc", "c", "c.*", &[("grader.c", C_GRADER), ("twice.h", C_HEADER)], ("a.c", C_SOLUTION)),
    (
        "g++",
        "cpp",
        "cpp.*",
        &[("grader.cpp", C_GRADER), ("twice.h", C_HEADER)],
        ("a.cc", C_SOLUTION),
    ),
    ("javac", "java", "java*", &[("Grader.java", JAVA_GRADER)], ("a.java", JAVA_SOLUTION)),
    ("python3", "python3", "python.*", &[("main.py", PYTHON_GRADER)], ("a.py", PYTHON_SOLUTION)),
];

fn installed() -> impl Iterator<Item = Language> {
    LANGUAGES.into_iter().filter(|(tool, ..)| !lacks(tool))
}

fn with_python_grader() -> TestProject {
    let project = plain_folder();
    project.write("g/grader.py", PYTHON_GRADER).write("a.py", PYTHON_SOLUTION);
    project
}

#[test]
fn a_package_lays_each_languages_folder_over_its_solutions() {
    let project = new_package();
    for (_, code, _, included, (name, text)) in installed() {
        for (name, text) in included {
            project.write(format!("p/include/{code}/{name}"), text);
        }
        project.write(format!("p/submissions/accepted/{name}"), text);
    }
    project.run("verify p --strict").exits(0).omits("skip");
}

#[test]
fn polygons_resources_are_laid_over_any_solution_in_their_languages() {
    for (_, _, pattern, included, (name, text)) in installed() {
        let resource = |(name, _): &File| {
            format!(
                r#"<file for-types="{pattern}" path="files/{name}"><assets><asset name="solution"/></assets></file>"#
            )
        };
        let resources = String::from_iter(included.iter().map(resource));
        let project = polygon_with(
            "<assets>",
            &format!("<files><resources>{resources}</resources></files><assets>"),
        );
        assert_fault(&project, "does not exist");
        for (name, text) in included {
            project.write(format!("p/files/{name}"), text);
        }
        project.write(name, text).run(&format!("p {name} --strict")).exits(0);
    }
}

#[test]
fn a_folder_that_is_included_is_in_the_rerun_command() {
    for (_, _, _, included, (name, text)) in installed() {
        let project = plain_folder();
        for (name, text) in included {
            project.write(format!("my grader/{name}"), text);
        }
        let ran = project
            .write(name, text.replace("2 * n", "n + 1"))
            .run(&format!("t {name} --include 'my grader'"));
        assert_eq!(project.column("verdict"), ["AC", "WA"]);
        assert_eq!(project.rerun(ran), ["WA"]);
    }
}

#[test]
fn an_edit_to_a_grader_is_built_and_its_errors_name_the_real_file() {
    let project = plain_folder();
    project.write("caserun.toml", "include = 'g'").write("a.c", C_SOLUTION);
    project.write("g/grader.c", C_GRADER).write("g/twice.h", C_HEADER).run("t a.c").exits(0);
    project.run("t a.c").exits(0).omits("building");
    project
        .write("g/twice.h", "oops")
        .run("t a.c")
        .exits(1)
        .says("g/twice.h:1")
        .omits(".caserun/build");
}

#[test]
fn a_grader_that_the_solution_imports_is_only_a_library() {
    if lacks("python3") {
        return;
    }
    let project = plain_folder();
    project.write("g/grader.py", "def ask(): return int(input())");
    project
        .write("a.py", "from grader import ask\nprint(2 * ask())")
        .run("t a.py --include g")
        .exits(0);
}

#[test]
fn an_include_that_cannot_be_used_is_reported() {
    let project = with_python_grader();
    project.run("t a.py --include gone").exits(2).says("--include gone is not a folder");
    project.run("t -e 'sh right.sh' --include g --strict").exits(1).tells("idle-setting", "");
    project
        .write("g/a.py", "")
        .run("t a.py --include g")
        .exits(2)
        .says("a.py would be replaced by g/a.py");
    assert_warning(new_package().write("p/include/c++/g.h", ""), "p/include/c++ is not included");
}

#[test]
fn earlier_versions_keep_the_grader_that_they_had() {
    if lacks("python3") || lacks("git") {
        return;
    }
    let project = with_python_grader();
    project.write(
        "g/grader.py",
        "import solution\nprint(solution.twice(int(input())) + int(open('zero.txt').read()))",
    );
    project.write("g/zero.txt", "0").write("gen.sh", "echo 1").commit();
    project.run("bench t -e a.py --include g --save old").exits(0);
    for old in ["saved:old", "git:HEAD"] {
        let stress = format!(
            "stress -e a.py --include g --gen gen.sh --runs 1 --duration 2 --reference {old}"
        );
        project.write("g/zero.txt", "0").run(&stress).exits(0);
        project.write("g/zero.txt", "1").run(&stress).exits(1);
    }
}

#[test]
fn the_default_folder_is_for_languages_with_none_of_their_own() {
    let project = three_cases(&format!("{NEW_FORMAT}constants: {{factor: 2}}"));
    project.write("p/include/default/factor.txt", "{{factor}}");
    project.write("mine.sh", "read n; echo $(($(cat factor.txt) * n))").run("p mine.sh").exits(0);
    project.write("p/include/bash/factor.txt", "3").run("p mine.sh").exits(1);
}

#[test]
fn solutions_and_validators_have_their_constants_and_their_own_files() {
    let project = three_cases(&format!("{NEW_FORMAT}constants: {{factor: 2}}"));
    project.write("p/submissions/accepted/constant.sh", "read n; echo $(({{factor}} * n))");
    project.write("p/submissions/accepted/table/main.sh", "read n; sed -n ${n}p table.txt");
    project.write("p/submissions/accepted/table/table.txt", "2\n4\n6\n");
    for script in ["listed/main.sh", "scripted/run"] {
        project.write(
            format!("p/input_validators/{script}"),
            "read n; ! read more && echo $n | grep -qxf valid.txt && exit 42",
        );
        let list = project.path(format!("p/input_validators/{script}")).with_file_name("valid.txt");
        project.write(list, "1\n{{factor}}\n3\n");
    }
    project.run("verify p --strict").exits(0).says("3 solutions as filed");
}

#[test]
fn a_packages_cpp_is_built_as_cpp23_unless_the_user_says_otherwise() {
    if lacks("g++") {
        return;
    }
    let project = new_package();
    let solution = "p/submissions/accepted/new.cpp";
    project.write(
        solution,
        format!("static_assert(__cplusplus > 202002L);\n{C_GRADER}\n{C_SOLUTION}")
            .replace("#include \"twice.h\"", C_HEADER),
    );
    project.run(&format!("p {solution}")).exits(0);
    assert_eq!(project.verdicts(&format!("p {solution} --build-flags=-std=gnu++17")), ["CE"; 3]);
}

#[test]
fn a_solution_has_its_declared_language_and_entry_point_in_every_command() {
    let project = new_package();
    project.write("p/submissions/accepted/shell.c", RIGHT);
    project
        .write("p/submissions/accepted/two/main.sh", "exit 1")
        .write("p/submissions/accepted/two/start.sh", RIGHT);
    project.write(
        "p/submissions/submissions.yaml",
        "accepted/shell.c: {language: bash}\naccepted/two: {entrypoint: start.sh}",
    );
    project.run("verify p --strict").exits(0).says("3 solutions as filed");
    for name in ["shell.c", "two"] {
        project.run(&format!("p -e p/submissions/accepted/{name}")).exits(0);
    }
    assert_warning(&three_cases("languages: [cpp]"), "right.sh is in bash, which is not among");
}

#[test]
fn an_include_that_a_solution_names_and_does_not_get_is_a_fault() {
    let project = new_package();
    project.write("p/include/python3/a.py", "").write("p/include/python3numpy/b.py", "");
    project
        .write("p/submissions/accepted/np.py", "print(2 * int(input()))")
        .run("verify p --strict")
        .exits(0);
    project.write("p/submissions/submissions.yaml", "accepted/np.py: {language: python3numpy}");
    assert_fault(&project, "not those in include/python3numpy");
}
