//! A contestant's own set-up: the config in the home folder, a library of headers, and debug builds.

use crate::test_project::*;

const PRINTS_N: &str =
    "#include <stdio.h>\n#ifndef N\n#define N 0\n#endif\nint main() { printf(\"%d\", N); }";

fn at_home(project: &TestProject, arguments: &str) -> Ran {
    project.shell(&format!("unset CI; caserun {arguments}"))
}

#[test]
fn the_users_config_applies_unless_the_project_or_ci_says_otherwise() {
    let project = TestProject::with_case("", "1");
    project
        .write("a.c", PRINTS_N)
        .write(".config/caserun/config.toml", "[languages.c]\nbuild-flags = '-DN=1'");
    at_home(&project, "a.c").exits(0).says("caserun/config.toml applies to c");
    at_home(&project, "a.c --debug").exits(0);
    at_home(&project, "-e 'echo 1'").exits(0).omits("applies");
    project.shell("CI=true caserun a.c").exits(1).says("got '0'").omits("applies");
    project.write("caserun.toml", "[languages.c]\nbuild-flags = '-DN=2'");
    at_home(&project, "a.c").exits(1).says("got '2'").omits("applies");
}

#[test]
fn the_users_config_holds_only_languages() {
    let project = TestProject::with_case("", "");
    project.write(".config/caserun/config.toml", "time-limit = 1");
    at_home(&project, "-e cat")
        .exits(2)
        .says("config.toml:1:1: `time-limit` belongs in a project's config");
    project.write(".config/caserun/config.toml", "[languages.c]\nbuild-flag = ''");
    at_home(&project, "-e cat")
        .exits(2)
        .says("2:1: unknown key `build-flag`; did you mean `build-flags`?");
}

#[test]
fn a_library_of_headers_keeps_the_precompiled_one_until_it_hides_a_part_of_it() {
    if lacks("g++") {
        return;
    }
    let project = TestProject::with_case("", "1");
    project.write("lib/debug.h", "#ifndef N\n#define N 1\n#endif\n");
    project.write(".config/caserun/config.toml", "[languages.cpp]\nbuild-flags = '-I ~/lib -H'");
    let edit = |number: u32| {
        let code = format!(
            "#include <bits/stdc++.h>\n#include <debug.h>\nint main() {{ std::cout << N; }} // {number}"
        );
        project.write("a.cpp", code).shell("unset CI; HOME=$PWD caserun a.cpp")
    };
    edit(0).exits(0);
    edit(1).exits(0).says("precompiling").says("stdc++.h.gch");
    project.write("lib/cfenv", "#define N 2\n");
    edit(2).exits(1).says("got '2'").omits("stdc++.h.gch");
}

#[test]
fn a_debug_build_gives_the_reason_and_quotes_the_line() {
    if lacks("g++") || lacks("rustc") {
        return;
    }
    let project = TestProject::new();
    let code = "#include <cassert>\n#include <cstdio>\n#include <vector>\nint main() {\n  int n; scanf(\"%d\", &n); std::vector<int> v(3); fputs(\"a.cpp:1 mine\\n\", stderr);
  if (n == 3) return v[n];\n  if (n == 4) return n * 1000000000;\n  if (n == 5) return v.data()[n - 2];\n  if (n == 6) return v.at(n);\n  assert(n < 7);\n}";
    project.write("a.cpp", code);
    for (n, reason, line) in [
        (
            3,
            "out-of-bounds index 3, but container only holds 3 elements",
            "a.cpp:6:\n    │ if (n == 3) return v[n];",
        ),
        (4, "signed integer overflow", "a.cpp:7:"),
        (5, ": heap-buffer-overflow\n", "a.cpp:8:"),
        (6, "'std::out_of_range' what(): vector::_M_range_check", "a.cpp:9:"),
        (7, "Assertion `n < 7' failed", "a.cpp:10:"),
    ] {
        project
            .case("a1", n.to_string(), "")
            .run("a.cpp --debug")
            .exits(1)
            .says(reason)
            .says(line)
            .says("│ a.cpp:1 mine")
            .omits("#0");
    }
    project.run("a.cpp --debug -v").says("#0");
    project.write("a.rs", "fn main() {\n    let v = vec![1];\n    print!(\"{}\", v[v.len()]);\n}");
    project
        .run("a.rs --debug")
        .exits(1)
        .says("101: index out of bounds")
        .says("a.rs:3:\n    │ print!");
}

#[test]
fn verbose_shows_all_of_stderr() {
    let project = TestProject::with_case("", "");
    let long = "x".repeat(500);
    for ending in ["", "exit 1"] {
        project.write("a.sh", format!("seq 1000 1100 >&2; echo {long} >&2; {ending}"));
        project.run("a.sh").omits("│ 1050");
        project.run("a.sh -v").says("│ 1050").says(&long);
    }
}
