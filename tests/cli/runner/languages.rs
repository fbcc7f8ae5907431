//! Source files and commands as engines.

use crate::test_project::*;

const DOUBLE_C: &str =
    "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n";

/// Each program recurses deeply, and must pass under a judge's usual memory limit.
fn passes(tool: &str, name: &str, source: &str) {
    if !lacks(tool) {
        TestProject::with_case("300000\n", "600000\n")
            .write(name, source)
            .run(&format!("-e '{name}' -m 256 -t 30"))
            .exits(0);
    }
}

#[test]
fn c() {
    passes("cc", "a+b.c", DOUBLE_C);
}

#[test]
fn cpp() {
    passes(
        "g++",
        "카드 2.cpp",
        "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }",
    );
}

#[test]
fn rust() {
    let source = "fn main() { let n: u32 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap(); print!(\"{}\", 2 * n) }";
    passes("rustc", "1000.rs", source);
}

#[test]
fn python() {
    passes("python3", "my sol.py", "print(2 * int(input()))");
}

#[test]
fn java() {
    let source = "public class Main { static class Deep { static int f(int n) { return n == 0 ? 0 : f(n - 1) + 2; } }
        static byte[] litter;
        public static void main(String[] a) { for (int i = 0; i < 9000; i++) litter = new byte[100000];
            System.out.println(Deep.f(new java.util.Scanner(System.in).nextInt())); } }";
    passes("javac", "1000.java", source);
}

#[test]
fn javascript() {
    passes(
        "node",
        "sol.js",
        "const f = (n) => (n ? f(n - 1) + 2 : 0); console.log(f(+require('fs').readFileSync('/dev/stdin')))",
    );
}

#[test]
fn go() {
    passes(
        "go",
        "1000.go",
        "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(2 * n) }",
    );
}

#[test]
fn pascal() {
    passes("fpc", "1000.pas", "var n: longint; begin read(n); writeln(2 * n) end.");
}

#[test]
fn shell() {
    passes("bash", "sol.sh", "read n; [[ $n ]] && echo $((2 * n))");
}

#[test]
fn rarer_extensions() {
    passes(
        "g++",
        "sol.C",
        "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }",
    );
    passes("python3", "sol.py3", "print(2 * int(input()))");
}

#[test]
fn online_judge_is_defined() {
    let sources = [
        ("cc", "a.c", "#ifdef ONLINE_JUDGE\nint main(void) {}\n#endif"),
        ("g++", "a.cpp", "#ifdef ONLINE_JUDGE\nint main() {}\n#endif"),
        ("python3", "a.py", "import os; os.environ['ONLINE_JUDGE']"),
        (
            "javac",
            "A.java",
            "class A { public static void main(String[] a) { System.getProperty(\"ONLINE_JUDGE\").length(); } }",
        ),
    ];
    for (_, name, source) in sources.into_iter().filter(|(tool, ..)| !lacks(tool)) {
        TestProject::with_case("", "").write(name, source).run(&format!("-e {name}")).exits(0);
    }
}

#[test]
fn a_source_may_be_followed_by_arguments() {
    let project = TestProject::with_case("", "7 8\n");
    project.write("my say.c", "#include <stdio.h>\nint main(int c, char **v) { puts(v[1]); }");
    project.run("-e \"'my say.c' '7 8'\"").exits(0);
}

#[test]
fn an_executable_shell_script_is_still_a_command_in_the_current_folder() {
    let project = TestProject::with_case("", "here");
    project.write("data", "here").script("run.sh", "cat data").run("-e ./run.sh").exits(0);
}

#[test]
fn auto_prefers_a_source_to_an_executable_shell_script() {
    let project = TestProject::with_case("", "here");
    project.write("data", "here").script("run.sh", "cat data");
    project.write("a.c", "int main(void) {}").run("list -e auto").says("\ta.c");
}

#[test]
fn a_java_package_finds_its_siblings_in_any_folder() {
    if lacks("javac") {
        return;
    }
    for folder in ["src/p", "flat"] {
        let project = TestProject::with_case("", "hi\n");
        let word = |text| {
            format!("package p; class Word {{ static String it() {{ return \"{text}\"; }} }}")
        };
        project.write(format!("{folder}/Main.java"), "package p; public class Main { public static void main(String[] a) { System.out.println(Word.it()); } }");
        for (text, code) in [("hi", 0), ("ho", 1)] {
            project
                .write(format!("{folder}/Word.java"), word(text))
                .run(&format!("-e {folder}/Main.java"))
                .exits(code);
        }
    }
}

#[test]
fn javas_garbage_is_not_mle_but_its_live_data_is() {
    if lacks("javac") {
        return;
    }
    let source = "class A { public static void main(String[] a) { byte[][] kept = new byte[Integer.parseInt(a[0])][];
        for (int i = 0; i < 20000; i++) java.util.Arrays.fill(kept[i % kept.length] = new byte[100000], (byte) 1); } }";
    let project = TestProject::with_case("", "");
    project.write("A.java", source);
    assert_eq!(project.verdicts("-e 'A.java 800' -m 256 -t 60"), ["AC"]);
    assert_eq!(project.verdicts("-e 'A.java 3000' -m 256 -t 60"), ["MLE"]);
}

#[test]
fn a_huge_stack_limit_stops_neither_java_nor_node() {
    let sources = [
        ("javac", "A.java", "class A { public static void main(String[] a) {} }"),
        ("node", "a.js", "(() => 0)()"),
    ];
    for (_, name, source) in sources.into_iter().filter(|(tool, ..)| !lacks(tool)) {
        TestProject::with_case("", "")
            .write(name, source)
            .run(&format!("-e {name} --stack-limit 4GiB"))
            .exits(0);
    }
}

#[test]
fn javascript_of_either_kind_runs_under_a_module_package() {
    if lacks("node") {
        return;
    }
    let project = TestProject::with_case("1", "1");
    project
        .write("package.json", r#"{"type": "module"}"#)
        .write("lib.js", "exports.read = () => require('fs').readFileSync(0, 'utf8')");
    project
        .write("old.js", "if (require.main === module) console.log(require('./lib.js').read())")
        .run("-e old.js")
        .exits(0);
    project
        .write("new.js", "import fs from 'fs'; console.log(fs.readFileSync(0, 'utf8'))")
        .run("-e new.js")
        .exits(0);
}

#[test]
fn kotlin() {
    if TestProject::new().shell("command -v kotlinc").code != Some(0) {
        return skip("kotlinc is not installed");
    }
    passes(
        "kotlinc",
        "1000.kt",
        "fun main(args: Array<String>) = println(2 * readLine()!!.toInt())",
    );
}

#[test]
fn a_build_is_reused_until_its_source_header_flags_or_compiler_change() {
    let project = TestProject::with_case("1", "2");
    let language = |flags| {
        format!(
            "engine = 'sol.c'\n[languages.c]\nbuild = './mycc {flags} -Iinc -o {{exe}} {{source}}'"
        )
    };
    project
        .script("mycc", "exec cc \"$@\"")
        .write("caserun.toml", language(""))
        .write("inc/deep.h", "")
        .write("my.h", "#include <deep.h>\n");
    let builds_once = |project: &TestProject| {
        project.run("").exits(0).says("building");
        project.run("").exits(0).omits("building");
    };
    builds_once(project.write("sol.c", format!("#include \"my.h\"\n{DOUBLE_C}")));
    builds_once(project.write("sol.c", format!("#include \"my.h\"\n{DOUBLE_C}\n")));
    builds_once(project.write("inc/deep.h", "// edited\n"));
    builds_once(project.write("caserun.toml", language("-O1")));
    builds_once(project.script("mycc", "exec cc -w \"$@\""));
    project.shell("for file in $(find .caserun/build -name sol); do echo damaged >$file; done");
    builds_once(&project);
}

#[test]
fn a_failed_build_is_ce_with_its_message_once() {
    let project = TestProject::with_case("", "");
    let ran =
        project.case("cases/2", "", "").write("sol.c", "#error oh dear\n").run("-e sol.c").exits(1);
    assert_eq!(
        (project.column("verdict"), ran.text().matches("sol.c:1:2").count()),
        (vec!["CE".into(); 2], 1)
    );
}

#[test]
fn a_missing_program_is_one_error() {
    let project = TestProject::with_case("", "");
    project.run("-e ./absent").exits(2).says("`./absent` was not found");
    project.run("-e absent.cpp").exits(2).says("absent.cpp");
}

#[test]
fn a_program_that_cannot_start_is_an_error() {
    let project = TestProject::with_case("", "");
    project
        .shell("echo '#!/no/such/shell' >odd; chmod +x odd; caserun -e ./odd")
        .exits(2)
        .says("could not start");
}

#[test]
fn exit_code_127_is_the_programs_own_failure() {
    let project = TestProject::with_case("", "");
    project.run("-e \"sh -c 'exit 127'\"").exits(1).says("exited with code 127");
}

#[test]
fn a_pipeline_is_refused_as_there_is_no_shell() {
    let project = TestProject::with_case("", "");
    project.run("-e 'cat | sort'").exits(2).says("no shell");
}

#[test]
fn a_missing_compiler_is_named() {
    let project = TestProject::with_case("", "");
    project
        .write("a.zig", "")
        .write("caserun.toml", "[languages.zig]\nbuild = 'no-such-zig {source}'");
    project.run("-e a.zig").exits(2).says("needs `no-such-zig`");
}

fn two_problems_with_sources() -> TestProject {
    let project = TestProject::new();
    project.write("caserun.toml", "[languages.sh]\nrun = 'sh {source}'");
    project
        .case("a/tests/1", "", "a")
        .write("a/1000.sh", "echo a")
        .case("b/1", "", "b")
        .write("b/main.sh", "echo b")
        .write("b/gen.sh", "");
    project
}

#[test]
fn auto_takes_the_nearest_source() {
    let project = two_problems_with_sources();
    project.run(". -e auto").exits(0);
    assert_eq!(project.column("engine"), ["a/1000.sh", "b/main.sh"]);
}

#[test]
fn auto_names_the_candidates_of_a_tie() {
    let project = two_problems_with_sources();
    project.write("a/other.sh", "").run(". -e auto").exits(1).says("a/1000.sh, a/other.sh");
}

#[test]
fn a_program_cannot_quietly_overwrite_its_answer() {
    let project = TestProject::new();
    project
        .case("x", "", "right")
        .write("sol.sh", "echo wrong | tee x.out")
        .write("caserun.toml", "[languages.sh]\nrun = 'sh {source}'");
    project.run("x.in -e sol.sh").exits(1);
    assert_eq!(project.read("x.out"), "right");
    project.run("x.in -e 'sh sol.sh'").exits(2).says("JE x.in: x.out changed");
}

#[test]
fn the_input_can_be_passed_as_a_path() {
    let project = TestProject::with_case("a\r\n", "a");
    project.run("-e 'cat {input}'").exits(0);
}

#[test]
fn io_files_start_afresh_for_each_case() {
    let project = TestProject::with_case("a\r\n", "a");
    project
        .case("cases/2", "b", "b")
        .write("sol.sh", "test ! -e x.out && cp x.in x.out")
        .run("-e 'sh sol.sh' --io-files x.in,x.out -j 1")
        .exits(0);
}

#[test]
fn an_output_file_that_was_not_written_fails_the_case() {
    let project = TestProject::with_case("a\r\n", "a");
    project.run("-e cat --io-files x.in,x.out").exits(1).says("did not write x.out");
}

#[test]
fn headers_found_through_the_environment_or_a_flags_file_count_too() {
    for (variable, flags) in [("CPATH=$PWD/inc", ""), ("", "@flags")] {
        let project = TestProject::with_case("", "");
        project.write(
            "caserun.toml",
            format!("[languages.c]\nbuild = 'cc {flags} -o {{exe}} {{source}}'"),
        );
        project
            .write("flags", "-I inc")
            .write("sol.c", "#include <v.h>\nint main(void) { return V; }");
        for code in [0, 1] {
            project
                .write("inc/v.h", format!("#define V {code}"))
                .shell(&format!("{variable} caserun -e sol.c"))
                .exits(code);
        }
    }
}
