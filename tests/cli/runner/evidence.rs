//! What a failure shows, and the slips that are noticed.

use crate::test_project::*;

/// Pins the screen of a shell script's run on one case.
#[track_caller]
fn assert_run(name: &str, (input, answer): (&str, &str), script: &str, flags: &str) -> TestProject {
    let project = TestProject::with_case(input, answer);
    project
        .write("sol.sh", script)
        .assert_screen(&format!("shows-{name}"), format!("caserun sol.sh {flags}").trim_end());
    project
}

#[test]
fn a_wrong_answer_shows_a_short_input_and_the_whole_token() {
    assert_run("token", ("marmalade\n", "12208603\n"), "echo 12208703", "");
}

#[test]
fn long_tokens_are_shown_where_they_part() {
    let ones = "1".repeat(100);
    assert_run(
        "long-token",
        ("", &format!("{ones}7")),
        &format!("echo {ones}9"),
        "--compare tokens",
    );
}

#[test]
fn a_hint_is_given_only_if_it_is_true() {
    assert_run("no-hint", ("2\n2 2\n", "2 2\n"), "cat", "--compare tokens");
}

#[test]
fn a_cropped_line_marks_only_what_is_wrong() {
    let line = String::from_iter((100..160).map(|number| format!("{number} ")));
    let project = TestProject::with_case(format!("7 {line}"), line);
    project.run("-e cat").exits(1);
    let rows = project.summary()["cases"][0]["mismatch"]["rows"].clone();
    let spans = rows.as_array().unwrap().iter().flat_map(|row| row["spans"].as_array().unwrap());
    let marked = Vec::from_iter(
        spans.filter(|span| span["changed"] == true).map(|span| span["text"].as_str().unwrap()),
    );
    assert_eq!(marked, ["7·"]);
}

#[test]
fn a_crash_shows_its_output_and_both_ends_of_stderr_and_keeps_them_whole() {
    let project = assert_run(
        "crash",
        ("", "1"),
        "echo got this far; echo the fault >&2; seq 30000 >&2; exit 1",
        "",
    );
    assert_eq!(project.read(".caserun/failures/cases/1.in.stderr").lines().count(), 30001);
}

#[test]
fn verbose_shows_the_stderr_of_a_pass() {
    assert_run("pass-stderr", ("", "1"), "echo table ready >&2; echo 1", "-v");
}

#[test]
fn a_case_with_no_answer_is_run_and_stays_missing() {
    let project = TestProject::new();
    project
        .write("cases/1.in", "quince\n")
        .assert_screen("shows-missing", "caserun -e 'tr a-z A-Z'");
}

#[test]
fn a_program_that_writes_a_file_is_pointed_to_io_files() {
    assert_run("named-files", ("", "1"), "echo 1 > x.out", "");
}

#[test]
fn a_program_that_reads_the_terminal_is_told_where_the_input_is() {
    assert_run("terminal", ("1", "1"), "# It would read /dev/tty here.\nexit 1", "");
}

#[test]
fn a_tolerance_without_its_minus_sign_is_a_fault() {
    assert_run("tolerance", ("", "1.25"), "echo 999.5", "--tolerance 1e6");
}

#[test]
fn identical_crashes_are_explained_once() {
    let project = TestProject::new();
    (1..=6).for_each(|number| _ = project.case(&format!("cases/{number}"), "", "1"));
    project
        .write("sol.sh", "echo SyntaxError >&2; exit 1")
        .assert_screen("shows-folded", "caserun sol.sh");
}

#[test]
fn a_row_shows_cpu_time_and_labels_a_long_wait() {
    let project = TestProject::with_case("", "");
    let row = project.run("-e 'sleep 1' -t 0.5").exits(0).stdout;
    let before_wall = row.split_once("(wall ").unwrap().0;
    assert!(before_wall.contains(" ms") || before_wall.contains(" µs"), "{row}");
}

#[test]
fn only_a_fresh_build_shows_its_warnings() {
    let project = TestProject::with_case("", "");
    project
        .write("sol.c", "#warning look here\nint main() {}")
        .run("sol.c")
        .exits(0)
        .says("look here");
    project.run("sol.c").exits(0).omits("look here");
}

#[test]
fn a_signal_points_to_debug() {
    let project = TestProject::with_case("", "");
    project
        .write("sol.c", "int main() { return *(volatile int *)0; }")
        .run("sol.c")
        .exits(1)
        .says("hint: add --debug");
}

#[test]
fn a_confirmed_slowdown_heads_the_page() {
    let project = TestProject::new();
    project
        .run(&format!("report '{ROOT}/tests/fixtures/format-1-bench.json' --html page.html"))
        .exits(3);
    assert!(project.read("page.html").contains("<h1>caserun: slower"));
}

#[test]
fn build_flags_reach_the_compiler() {
    let project = TestProject::with_case("", "");
    project
        .write("sol.c", "#ifndef LOCAL\n#define LOCAL 1\n#endif\nint main() { return LOCAL; }")
        .run("sol.c")
        .exits(1);
    project.run("sol.c --build-flags -DLOCAL=0").exits(0);
}

#[test]
fn debug_shows_the_line_of_an_access_out_of_bounds() {
    if lacks("g++") {
        return;
    }
    let project = TestProject::with_case("", "");
    project.write(
        "sol.cpp",
        "#include <vector>\nint main() {\n  std::vector<int> v(3);\n  return v[3] * 0;\n}",
    );
    project.run("sol.cpp").exits(0);
    project.run("sol.cpp --debug").exits(1).says("sol.cpp:4").says("five times as large");
}

#[test]
fn debug_finds_a_report_that_follows_an_unfinished_line() {
    if lacks("g++") {
        return;
    }
    let project = TestProject::with_case("", "");
    let code = "#include <cstdio>\nint main(int n, char**) {\n  fputs(\"dbg\", stderr);\n  int* a = new int[n];\n  delete[] a;\n  return a[0];\n}";
    project
        .write("sol.cpp", code)
        .run("sol.cpp --debug")
        .exits(1)
        .says(": heap-use-after-free")
        .says("│ return a[0];");
}

#[test]
fn the_usual_header_is_precompiled_at_the_first_edit_unless_a_macro_comes_first() {
    if lacks("g++") {
        return;
    }
    let project = TestProject::with_case("", "");
    let edit = |start: &str, code: u8| {
        project.write(
            "sol.cpp",
            format!(
                "{start}\n#include <bits/stdc++.h>\nint main() {{ return std::max(0, {code}); }}"
            ),
        );
        project.shell("env -u CI caserun sol.cpp").exits(code.into())
    };
    edit("// one", 0).omits("precompiling");
    edit("#define NDEBUG", 0).omits("precompiling");
    edit("/* two */", 1).says("precompiling");
    edit("", 0).omits("precompiling");
    project.shell("ls .cache/caserun/headers/*/bits").says("stdc++.h.gch");
}

#[test]
fn stress_says_when_the_generator_ignores_its_seed() {
    let project = TestProject::new();
    project.write("gen.sh", "echo 5").assert_screen(
        "shows-same-inputs",
        "caserun -q stress -e cat --reference cat --gen gen.sh --runs 30",
    );
    project.run("stress -e cat --reference cat --gen echo --runs 30").exits(0).omits("the same");
}

#[test]
fn stress_says_when_a_failure_does_not_repeat() {
    let project = TestProject::new();
    project.write("once", "").script("flaky", "[ -e once ] && rm once && echo oops; cat");
    project
        .assert_screen("shows-flaky", "caserun stress -e ./flaky --reference cat --gen echo -j 1");
}

/// The size that `input` shrinks to. The three programs are in awk, and read the whole input first.
fn shrunk_size(input: String, validator: &str, right: &str, wrong: &str) -> usize {
    let project = TestProject::new();
    for (name, code) in [("valid", validator), ("right", right), ("wrong", wrong)] {
        project.script(name, &format!("exec awk '{code}'"));
    }
    project
        .write("big.in", input)
        .run("shrink big.in -e ./wrong --reference ./right --validator ./valid")
        .exits(1);
    let shrunk = project.read(".caserun/found/big-shrunk.in");
    println!("{shrunk}{} bytes", shrunk.len());
    shrunk.len()
}

fn spaced(numbers: impl Iterator<Item = usize>) -> String {
    Vec::from_iter(numbers.map(|number| number.to_string())).join(" ")
}

#[test]
fn positions_in_a_permutation_are_renumbered() {
    let input = format!("200\n{}\n", spaced((0..200).map(|at| (at * 77 + 13) % 200 + 1)));
    let validator =
        "NR==1{n=$1} NR==2{if(NF!=n)exit 1; for(i=1;i<=n;i++)if($i<1||$i>n||seen[$i]++)exit 1}";
    let falls_twice = "NR==2{for(i=3;i<=NF;i++)if($(i-2)>$(i-1)&&$(i-1)>$i||$(i-2)>$i&&$(i-1)<$i)bad=1} END{print bad+0}";
    assert!(shrunk_size(input, validator, "END{print 0}", falls_twice) <= 20);
}

#[test]
fn positions_in_queries_follow_the_items_that_remain() {
    let queries =
        String::from_iter((0..30).map(|at| format!("{} {}\n", 60 + at, 63 + at + at % 7)));
    let input = format!(
        "100 30\n{}\n{queries}",
        spaced((0..100).map(|at| if at == 80 { 5000 } else { at * 37 % 900 + 1 }))
    );
    let validator = "NR==1{n=$1;q=$2} NR==2&&NF!=n{exit 1} NR>2&&(NF!=2||$1<1||$1>$2||$2>n){exit 1} END{if(NR!=q+2)exit 1}";
    let sums = |term: &str| {
        format!("NR==2{{split($0,a)}} NR>2{{s=0;for(i=$1;i<=$2;i++)s+={term};print s}}")
    };
    assert!(
        shrunk_size(input, validator, &sums("a[i]"), &sums("(i>$1&&i<$2?a[i]%1000:a[i])")) <= 80
    );
}
