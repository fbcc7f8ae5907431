//! The recipes of BAPCtools, Polygon and Library Checker.

use crate::test_project::*;

/// The task is to repeat a line. `echo.sh` prints its arguments, and a line with `bad` is invalid.
fn bapctools(recipe: &str) -> TestProject {
    let project = TestProject::new();
    project
        .write(
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 1}\nconstants: {N: 5}",
        )
        .write("submissions/accepted/cat.sh", "cat")
        .write("input_validators/v.sh", "grep -q \"${1:-bad}\" && exit 43; exit 42")
        .write("generators/echo.sh", "echo \"$@\"")
        .write("generators/generators.yaml", recipe);
    project
}

fn secret(entries: &str) -> TestProject {
    let indented = String::from_iter(entries.lines().map(|line| format!("      {line}\n")));
    bapctools(&format!("data:\n  secret:\n    data:\n{indented}"))
}

fn inputs(project: &TestProject) -> String {
    project
        .shell("cd data; find . -name '*.in' | LC_ALL=C sort | cut -c3- | xargs")
        .stdout
        .trim()
        .into()
}

#[test]
fn lists_are_numbered_in_one_run_and_counts_add_their_values() {
    let project = bapctools(
        "data:
  secret:
    data:
      - small: {data: [{a: {generate: 'echo.sh {count} {{N}}', count: 8..=11}}]}
      - ~: echo.sh x
      - named: {data: {z: echo.sh z}}
      - many: {in: same, count: 4}
  sample:
    data: [{'': {in: 1 2, ans: given}}]",
    );
    project.run("generate").exits(0);
    let names = "sample/01.in secret/06.in secret/07-many-1.in secret/08-many-2.in secret/09-many-3.in \
        secret/1-small/02-a-08.in secret/1-small/03-a-09.in secret/1-small/04-a-10.in \
        secret/1-small/05-a-11.in secret/10-many-4.in secret/2-named/z.in";
    assert_eq!(inputs(&project), names);
    assert_eq!(project.read("data/secret/1-small/03-a-09.ans"), "9 5\n");
    assert_eq!(project.read("data/sample/01.ans"), "given\n");
}

#[test]
fn seeds_come_from_the_salt_the_count_and_the_command() {
    let project =
        secret("a: echo.sh {seed}\nb: {generate: 'echo.sh {seed:7}', count: 2, random_salt: s}");
    project.run("generate").exits(0);
    // These are the last 31 bits of what sha512sum gives for `echo.sh {seed}` and `s:1echo.sh {seed:7}`.
    assert_eq!(project.read("data/secret/a.in"), "1849268571\n");
    assert_eq!(project.read("data/secret/b-2.in"), "415638029\n");
}

#[test]
fn a_generator_may_write_files_and_be_tried_again() {
    let project = secret("a: {generate: 'both.sh {name} {seed}', retries: 3}");
    project.write(
        "generators/both.sh",
        "echo $(($2 % 3)) > $1.in; echo own > $1.ans; exit $(($2 % 3))",
    );
    project.run("generate").exits(0);
    assert_eq!(
        ["a.in", "a.ans"].map(|end| project.read(&format!("data/secret/{end}"))),
        ["0\n", "own\n"]
    );
}

#[test]
fn copies_links_and_included_cases_are_made_and_follow_their_originals() {
    let project = bapctools(
        "data:\n  sample: {data: {s: {copy: own, in.download: {link: in}}}}\n  secret: {include: [sample]}",
    );
    project.write("generators/own.in", "1\n").run("verify --generate").exits(0);
    project.write("generators/own.in", "2\n").run("generate").exits(0);
    assert_eq!(project.read("data/secret/s.ans"), "2\n");
    assert_eq!(project.read("data/sample/s.in.download"), "2\n");
    let links = if wine_folder().is_some() { "" } else { "../sample/s.in\ns.in\n" };
    assert_eq!(project.shell("readlink data/secret/s.in data/sample/s.in.download").stdout, links);
    project.run("generate --check").exits(0);
}

#[test]
fn a_groups_settings_are_written_and_reach_its_validators() {
    let project = secret(
        "g:\n  test_group.yaml:\n    input_validator_args: [big]\n  data: {a: echo.sh big, b: echo.sh bad}",
    );
    project.run("generate").exits(1).says("g/a.in, from `echo.sh big`: the input is invalid");
    assert_eq!(project.read("data/secret/g/test_group.yaml"), "input_validator_args: [big]\n");
    assert_eq!(inputs(&project), "secret/g/b.in");
}

#[test]
fn an_invalid_input_is_neither_validated_nor_answered() {
    let project = bapctools("data: {invalid_input: {data: {a: {in: bad}}}}");
    project.run("generate").exits(0);
    assert_eq!(project.shell("ls data/invalid_input").stdout, "a.in\n");
}

#[test]
fn what_is_not_supported_is_named_and_fails_a_verification() {
    let project = secret("a: echo.sh 1\nb: {in: x, colour: red}\nc: {in: y, match: '(?!y)'}");
    let ran = project.run("verify --generate").exits(1);
    ran.tells("not-generated", "generators.yaml:5").says("look-around");
    assert_eq!(inputs(&project), "secret/a.in secret/c.in");
}

#[test]
fn a_name_cannot_lead_out_of_the_package() {
    secret("../../../x: echo.sh 1").run("generate").exits(2).says("cannot be the name of a case");
}

#[test]
fn a_broken_recipe_does_not_stop_a_run_of_the_cases() {
    let project = bapctools("data: [");
    project.write("data/secret/1.in", "1").write("data/secret/1.ans", "1");
    project.run(". -e cat --strict").exits(0);
    project.run("generate").exits(2).says("generators.yaml:1");
}

#[test]
fn a_main_solution_must_keep_the_packages_limits() {
    let project = secret("a: echo.sh 1");
    project.write("submissions/accepted/cat.sh", "while :; do :; done");
    project
        .run("generate -t 0.1")
        .exits(1)
        .says("the solution submissions/accepted/cat.sh got TLE");
}

#[test]
fn the_record_is_found_from_any_folder() {
    let project = secret("a: echo.sh 1");
    project.run("generate").exits(0);
    project.write("generators/echo.sh", "echo 2");
    project.shell("cd data && caserun verify ..").says("1 case is stale");
    project.shell("cd generators && caserun generate").exits(0).says("replaced 1");
}

#[test]
fn stress_takes_all_that_it_needs_from_the_package() {
    let project = secret("a: echo.sh {seed}");
    project.write("mine.sh", "tr 3 4");
    project
        .run("stress -e mine.sh")
        .exits(1)
        .says("- stress: \"echo.sh 3\"")
        .omits("no --validator");
    let ran = project.run("stress -e mine.sh --gen 'generators/echo.sh bad'");
    ran.exits(2).says("input_validators/v.sh refused the input");
}

#[test]
fn polygon_runs_commands_and_answers_manual_tests() {
    let project = TestProject::new();
    let xml = r#"<problem><judging><testset name="tests">
<time-limit>1000</time-limit><memory-limit>268435456</memory-limit><test-count>5</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual"/><test method="generated" cmd="gen # 2"/>
<test method="generated" cmd="both" from-file="3"/><test method="generated" cmd="both" from-file="4"/>
<test method="generated" cmd="other"/></tests></testset></judging>
<files><executables><executable><source path="files/gen.sh"/></executable>
<executable><source path="files/both.sh"/></executable></executables></files>
<assets><solutions><solution tag="main"><source path="solutions/s.sh"/></solution></solutions></assets></problem>"#;
    project.write("problem.xml", xml).write("tests/01", "1\r\n").write("solutions/s.sh", "cat");
    project
        .write("files/gen.sh", "echo \"$@\"")
        .write("files/both.sh", "echo $$ > 03; echo $$ > 4");
    project.run(". -e cat").says("4 of its 5 tests are absent; run `caserun generate`");
    project.run("generate").exits(1).says("problem.xml:6: no <executable> is called `other`");
    assert_eq!([project.read("tests/01.a"), project.read("tests/02.a")], ["1\n", "# 2\n"]);
    assert_eq!(project.read("tests/03"), project.read("tests/04"), "one run makes both");
    project.write("tests/01", "9\n").run("generate");
    assert_eq!(project.read("tests/01.a"), "9\n");
}

/// The task is to repeat a number.
fn library_checker() -> TestProject {
    let project = TestProject::new();
    let info = "timelimit = 2.0\n[[tests]]\nname = 'example.in'\nnumber = 1\n\
        [[tests]]\nname = 'random.cpp'\nnumber = 2\n[[solutions]]\nname = 'wa.py'\nexpect = 'WA'\n\
        [params]\nMOST = 1_000\nLEAST = 1";
    let source =
        |body: &str| format!("#include \"shared.h\"\nint main(int, char **v) {{ {body} }}");
    project
        .write("common/shared.h", "#include <stdio.h>\n#include <stdlib.h>\nint n, m;")
        .write("a/p/info.toml", info)
        .write("a/p/gen/example_00.in", "7\n")
        .write("a/p/gen/random.cpp", format!("#include \"../params.h\"\n{}", source(r#"printf("%lld\n", MOST + atoi(v[1]));"#)))
        .write("a/p/verifier.cpp", source(r#"return scanf("%d ", &n) != 1 || getchar() != EOF;"#))
        .write("a/p/checker.cpp", source(r#"return fscanf(fopen(v[2], "r"), "%d", &n) + fscanf(fopen(v[3], "r"), "%d", &m) != 2 || n != m;"#))
        .write("a/p/sol/correct.cpp", source(r#"if (scanf("%d", &n)) printf("%d\n", n);"#))
        .write("a/p/sol/wa.py", "print(7)");
    project
}

#[test]
fn a_library_checker_problem_is_generated_verified_and_run() {
    if lacks("g++") || lacks("python3") {
        return;
    }
    let project = library_checker();
    project.run("a/p -e cat").exits(4).says("run `caserun generate`");
    project.run("verify --generate --strict").exits(0).says("2 solutions as filed");
    assert_eq!(
        project.read("a/p/params.h"),
        "#define MOST (long long)1000\n#define LEAST (long long)1\n"
    );
    assert_eq!(project.read("a/p/out/random_01.out"), "1001\n");
    assert_eq!(project.verdicts("a/p -e 'echo 1000'"), ["WA", "AC", "WA"]);
    project.write("a/p/hash.json", "{}").run("generate").exits(1).says("does not match 6 files");
    project
        .shell("rm a/p/hash.json; sed -i.old s/1_000/5/ a/p/info.toml && caserun generate")
        .exits(0);
    assert_eq!(project.read("a/p/in/random_01.in"), "6\n");
}

#[test]
fn a_change_to_a_groups_settings_is_stale_and_hides_no_case_from_a_check() {
    let recipe = |flag: &str, word: &str| {
        format!("data:\n  secret:\n    {flag}\n    data: {{a: echo.sh {word}}}")
    };
    let project = bapctools(&recipe("test_group.yaml: {input_validator_args: [x]}", "1"));
    project.run("generate").exits(0);
    project.write("generators/generators.yaml", recipe("", "1"));
    project.run(". -e cat --strict").exits(1).tells("stale", "test_group.yaml");
    let changed = recipe("test_group.yaml: {input_validator_args: [y]}", "2");
    project.write("generators/generators.yaml", changed);
    project.run(". -e cat --strict").exits(1).tells("stale", "test_group.yaml");
    project.run("generate --check").exits(1).says("would replace data/secret/a.in");
}

#[test]
fn a_case_that_failed_is_not_included_and_its_package_is_counted_once() {
    let project = bapctools("data: {sample: {data: {a: echo.sh 1}}}");
    project.run("generate").exits(0);
    let recipe = "data: {sample: {data: {a: echo.sh bad}}, secret: {include: [sample]}}";
    project.write("generators/generators.yaml", recipe);
    project.run("verify --generate").exits(1).says("1 package with faults");
    assert_eq!(inputs(&project), "sample/a.in");
}

#[test]
fn a_misspelt_table_of_tests_fails_the_generation() {
    let project = library_checker();
    project.write("a/p/info.toml", "timelimit = 1.0\n[[test]]\nname = 'example.in'\nnumber = 1");
    project.run("generate").exits(1).says("info.toml:2: the key `test` is not understood");
}

#[test]
fn the_keys_of_an_older_recipe_are_no_fault() {
    let project = crate::problems::icpc("", &["sample/1"]);
    let recipe = "gitignore_generated: true\ndata:\n  secret:\n    type: directory\n    data:\n      a: g.sh 5";
    project.write("p/generators/generators.yaml", recipe).write("p/generators/g.sh", "echo $1");
    project.run("verify p --generate").exits(0);
    assert_eq!(project.read("p/data/secret/a.ans"), "10\n");
}

#[test]
fn a_float_constant_reaches_a_generator_as_python_prints_it() {
    let project = crate::problems::icpc(
        "problem_format_version: 2025-09\nconstants: {a: 0.50, b: 1.0e-6, c: '0.50', d: 7}",
        &["sample/1"],
    );
    let recipe = "data:\n  secret:\n    data:\n      a: g.sh {{a}} {{b}} {{c}} {{d}}";
    project.write("p/generators/generators.yaml", recipe).write("p/generators/g.sh", "echo \"$*\"");
    project
        .write("p/input_validators/small.sh", "exit 42")
        .write("p/submissions/accepted/right.sh", "cat");
    project.run("generate p").exits(0);
    assert_eq!(project.read("p/data/secret/a.in"), "0.5 1e-06 0.50 7\n");
}

#[test]
fn a_python_generator_runs_on_pypy_where_that_is_installed() {
    let project = secret("one: g.py");
    project.write("generators/g.py", "print('usual')").script("pypy3", "echo quick");
    project.shell("PATH=\"$PWD:$PATH\" caserun generate");
    assert_eq!(project.read("data/secret/one.in"), "quick\n");
}
