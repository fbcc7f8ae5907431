//! Programs that their own tools build: Cargo packages, Go modules and Java with its resources.

use crate::test_project::*;

const CALLS_THE_LIBRARY: &str = r#"fn main() { println!("{}", hw::two()); }"#;
const JAVA_APP: &str =
    "public class App { public static void main(String[] a) { System.out.println(VALUE); } }";

fn manifest(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n")
}

fn wanting_two() -> TestProject {
    TestProject::with_case("1\n", "2\n")
}

fn grade(project: &TestProject) -> Vec<String> {
    let confinement = if lacks_landlock() { "--no-sandbox" } else { "" };
    project.verdicts(&format!("--submissions d {confinement}"))
}

#[test]
fn a_source_in_a_cargo_package_gets_its_dependencies_and_follows_their_edits() {
    let project = wanting_two();
    project.write("round/Cargo.toml", manifest("round") + "[dependencies]\nhw = { path = 'hw' }");
    project
        .write("round/hw/Cargo.toml", manifest("hw"))
        .write("round/hw/src/lib.rs", "pub fn two() -> i32 { 2 }");
    project
        .write("round/src/bin/a.rs", CALLS_THE_LIBRARY)
        .write("round/src/bin/b.rs", "not written yet");
    for _ in 0..2 {
        assert_eq!(project.verdicts("-e round/src/bin/a.rs"), ["AC"]);
    }
    project.run("-e round/src/bin/a.rs").omits("building");
    project.write("round/hw/src/lib.rs", "pub fn two() -> i32 { 3 }");
    assert_eq!(project.verdicts("-e round/src/bin/a.rs"), ["WA"]);
    assert_eq!(project.verdicts("-e round/src/bin/b.rs"), ["CE"]);
    project.write("round/loose.rs", r#"fn main() { println!("2"); }"#);
    assert_eq!(project.verdicts("-e round/loose.rs"), ["AC"]);
}

#[test]
fn a_students_cargo_package_is_built_and_an_absent_crate_costs_no_mark() {
    let project = wanting_two();
    for (student, more) in
        [("a", ""), ("b", "[dependencies]\nnot-downloaded-here = '1'"), ("c", "")]
    {
        project.write(format!("d/{student}/Cargo.toml"), manifest("hw") + more);
        project.write(format!("d/{student}/src/main.rs"), CALLS_THE_LIBRARY);
    }
    project
        .write("d/a/src/lib.rs", "pub fn two() -> i32 { 2 }")
        .write("d/a/src/bin/tool.rs", "fn main() {}");
    project.write("d/a/rust-toolchain", "absent");
    project
        .write("d/e/Cargo.toml", manifest("hw") + "[dev-dependencies]\nnot-downloaded-here = '1'")
        .write("d/e/src/main.rs", r#"fn main() { println!("2"); }"#);
    project
        .write("d/f/Cargo.toml", manifest("hw"))
        .write("d/f/src/main.rs", r#"fn main() { println!("{}", 1 + cfg!(ONLINE_JUDGE) as u8); }"#);
    assert_eq!(grade(&project), ["AC", "JE", "CE", "AC", "AC"]);
    project
        .write("caserun.toml", "include = 'data'\n[submission]\nmain = 'main.rs'")
        .write("data/words.txt", "");
    assert_eq!(grade(&project), ["AC", "JE", "CE", "AC", "AC"]);
}

#[test]
fn a_go_module_has_packages_of_its_own() {
    let project = wanting_two();
    project
        .write("d/a/go.mod", "module hw\n\ngo 1.17")
        .write("d/a/calc/calc.go", "package calc\nfunc Two() int { return 2 }");
    project.write(
        "d/a/main.go",
        "package main\nimport (\"fmt\"; \"hw/calc\")\nfunc main() { fmt.Println(calc.Two()) }",
    );
    assert_eq!(grade(&project), ["AC"]);
    assert_eq!(project.verdicts("-e d/a"), ["AC"]);
    assert_eq!(project.verdicts("-e d/a/main.go"), ["AC"]);
}

#[test]
fn java_gets_its_resources_and_its_jars() {
    let project = wanting_two();
    let resource = r#"new java.util.Scanner(App.class.getResourceAsStream("/n.txt")).nextInt()"#;
    project
        .write("d/a/src/main/resources/n.txt", "2")
        .write("d/a/src/main/java/App.java", JAVA_APP.replace("VALUE", resource));
    project.write("Two.java", "public class Two { public static int get() { return 2; } }");
    project.write("d/b/src/App.java", JAVA_APP.replace("VALUE", "Two.get()"));
    project.write("d/c/game/App.java", JAVA_APP.replace("VALUE", "Two.get()"));
    project.shell("javac Two.java && mkdir d/b/lib && jar cf d/b/lib/two.jar Two.class && cp -r d/b/lib d/c").exits(0);
    assert_eq!(grade(&project), ["AC"; 3]);
    project.write("caserun.toml", "include = 'staff'").write(
        "staff/Grader.java",
        "public class Grader { public static void main(String[] a) { App.main(a); } }",
    );
    assert_eq!(grade(&project), ["AC"; 3]);
}

#[test]
fn rust_may_be_of_either_edition() {
    let project = wanting_two();
    project
        .write("new.rs", r#"fn main() { if let Some(n) = Some(2) && n > 1 { println!("{n}"); } }"#);
    project.write("old.rs", r#"fn main() { let gen = 2; println!("{gen}"); }"#);
    assert_eq!(project.verdicts("-e new.rs -e old.rs"), ["AC", "AC"]);
}

#[test]
fn ruby_and_c_sharp_run_with_their_helpers() {
    if lacks("ruby") || lacks("mcs") {
        return;
    }
    let project = wanting_two();
    project
        .write("d/a/hw.rb", "require_relative 'util'\nputs two")
        .write("d/a/util.rb", "def two = 2");
    project.write(
        "d/b/Hw.cs",
        "class Hw { static void Main() { System.Console.WriteLine(Util.Two); } }",
    );
    project.write("d/b/Util.cs", "class Util { public const int Two = 2; }");
    assert_eq!(grade(&project), ["AC", "AC"]);
    project.write("d/b/Util.cs", "namespace Later;");
    assert_eq!(grade(&project), ["AC", "CE"]);
    assert_eq!(grade(project.write("d/b/hw.csproj", "<Project/>")), ["AC", "JE"]);
}

#[test]
fn a_script_that_asks_for_pypy_gets_it() {
    let project = wanting_two();
    project
        .script("pypy3", "echo 2")
        .write("a.py", "#!/usr/bin/env pypy3\nprint(3)")
        .write("b.py", "print(3)");
    project.shell("PATH=\"$PWD:$PATH\" caserun -e a.py -e b.py");
    assert_eq!(project.column("verdict"), ["AC", "WA"]);
}

#[test]
fn a_confined_program_finds_the_libraries_that_the_user_installed() {
    if lacks_landlock() {
        return;
    }
    let project = wanting_two();
    project.write("a.py", "import course\nprint(course.TWO)");
    let install = r#"site=$(python3 -m site --user-site); mkdir -p "$site"; echo 'TWO = 2' >"$site/course.py""#;
    project
        .shell(&format!(
            "export PYTHONUSERBASE=\"$PWD/base\"; {install}; caserun -e a.py --sandbox"
        ))
        .exits(0);
}

#[test]
fn scraps_beside_the_file_that_was_asked_for_cost_no_marks() {
    let project = wanting_two();
    project.write("caserun.toml", "[submission]\nmain = 'hw.c'").write("d/a/notes.c", "a scrap");
    project.write("d/a/hw.c", "#include <stdio.h>\nint main() { puts(\"2\"); }");
    project
        .write("d/b/hw.c", "int two(void);\nint main() { return two(); }")
        .write("d/b/two.c", "int two(void) {");
    assert_eq!(grade(&project), ["AC", "CE"]);
}

#[test]
fn a_go_module_that_the_sandbox_cannot_download_costs_no_mark() {
    if lacks_landlock() {
        return;
    }
    let project = wanting_two();
    let digest = format!("h1:{}=", "A".repeat(43));
    project.write("d/a/go.mod", "module hw\n\ngo 1.17\n\nrequire example.com/two v1.0.0");
    project.write(
        "d/a/go.sum",
        format!("example.com/two v1.0.0 {digest}\nexample.com/two v1.0.0/go.mod {digest}\n"),
    );
    project.write(
        "d/a/main.go",
        "package main\nimport \"example.com/two\"\nfunc main() { two.Print() }",
    );
    assert_eq!(grade(&project), ["JE"]);
}

#[test]
fn students_share_compiled_crates_and_cannot_change_them() {
    if lacks_landlock() {
        return;
    }
    let project = wanting_two();
    let source = r#"fn main() { println!("{}", strsim::levenshtein("ab", "")); }"#;
    for student in ["a", "b"] {
        project.write(
            format!("d/{student}/Cargo.toml"),
            manifest("hw") + "[dependencies]\nstrsim = '0.11'",
        );
        project.write(format!("d/{student}/src/main.rs"), source);
    }
    let shared = project.path(".caserun/build");
    // It fails if the crate was not there before its own build began, or if it can write among the shared ones.
    let script = format!(
        r#"fn main() {{
            let deps = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("../../../deps");
            let libraries = deps.read_dir().unwrap().flatten().filter(|file| file.path().extension().unwrap() == "rlib");
            let began = std::fs::metadata("Cargo.lock").unwrap().modified().unwrap();
            assert!(libraries.into_iter().any(|file| file.metadata().unwrap().modified().unwrap() < began));
            assert!(std::fs::write(std::path::Path::new({shared:?}).join("x"), "").is_err());
            assert!(std::fs::write(std::env::var("CARGO_HOME").unwrap() + "/config.toml", "").is_err());
        }}"#
    );
    project.write("d/b/build.rs", script);
    for _ in 0..2 {
        assert_eq!(grade(&project), ["AC", "AC"]);
    }
    project.write("d/b/Cargo.toml", manifest("hw") + "[dependencies]\nnot-downloaded-here = '1'");
    project.run("--submissions d").says("the crate not-downloaded-here");
}

#[test]
fn a_go_module_that_has_been_downloaded_is_lent_unless_some_are_private() {
    if lacks_landlock() {
        return;
    }
    let project = wanting_two();
    let (module, versions) = ("example.com/two@v1.0.0", "proxy/example.com/two/@v");
    project
        .write(format!("{module}/go.mod"), "module example.com/two\n")
        .write(format!("{module}/two.go"), "package two\nconst Two = 2");
    project
        .write(format!("{versions}/v1.0.0.mod"), "module example.com/two\n")
        .write(format!("{versions}/v1.0.0.info"), r#"{"Version":"v1.0.0"}"#);
    project.write("d/a/go.mod", "module hw\n\ngo 1.17\n\nrequire example.com/two v1.0.0\n");
    project.write(
        "d/a/main.go",
        "package main\nimport (\"fmt\"; \"example.com/two\")\nfunc main() { fmt.Println(two.Two) }",
    );
    let variables = "export GOMODCACHE=\"$PWD/modules\" GOFLAGS=-modcacherw GOSUMDB=off";
    let pack = format!(
        "python3 -c \"import zipfile; z = zipfile.ZipFile('{versions}/v1.0.0.zip', 'w'); [z.write('{module}/' + n) for n in ['go.mod', 'two.go']]\""
    );
    project
        .shell(&format!(
            "{variables}; {pack}; cd d/a; GOPROXY=\"file://$OLDPWD/proxy\" go mod tidy"
        ))
        .exits(0);
    project
        .shell(&format!("{variables}; GOPRIVATE=example.org caserun --submissions d"))
        .says("go mod download");
    project.shell(&format!("{variables}; caserun --submissions d")).exits(0);
}

#[test]
fn a_build_that_wants_the_network_costs_no_mark() {
    if lacks_landlock() {
        return;
    }
    let project = wanting_two();
    project
        .write("d/a/hw.c", "")
        .write("d/a/build", "echo 'curl: (6) Could not resolve host: example.com'; exit 6");
    project
        .write("d/b/hw.c", "")
        .write("d/b/build", "echo 'hw.c:3: error: near \"Could not resolve host\"'; exit 1");
    assert_eq!(grade(&project), ["JE", "CE"]);
}

#[test]
fn a_script_with_no_extension_starts_a_program_whose_other_code_is_a_library() {
    let project = wanting_two();
    project
        .write("d/a/bin/two", "#!/bin/sh\n. \"${0%/*}/../lib/two.sh\"; two")
        .write("d/a/bin/setup", "#!/bin/sh\n");
    project.write("d/a/lib/two.sh", "two() { echo 2; }").write("d/b/two", "#!/bin/sh\necho 2");
    project.write("d/c/lib/two.sh", "echo 2").write("d/c/submit", "#!/bin/sh\necho 3");
    assert_eq!(grade(&project), ["AC"; 3]);
}

#[test]
fn haskell_runs_with_its_modules() {
    let project = wanting_two();
    // CI does not install it.
    if project.shell("command -v ghc").code != Some(0) {
        return skip("ghc is not installed");
    }
    project
        .write("d/a/hw.hs", "import Two\nmain = print two")
        .write("d/a/Two.hs", "module Two where\ntwo = 2");
    assert_eq!(grade(&project), ["AC"]);
}
