//! A build is reused for exactly as long as nothing that went into it has changed.

use crate::test_project::*;

const PRINT_K: &str = "#include <stdio.h>\n#include \"k.h\"\nint main(void) { printf(\"%d\", K); }";

/// A project whose one case expects 1.
fn project(files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::with_case("", "1\n");
    for (name, text) in files {
        project.write(name, text);
    }
    project
}

/// The engine passes, is not built a second time, and fails after the shell command `edit`.
#[track_caller]
fn assert_rebuilds(project: &TestProject, engine: &str, edit: &str) {
    project.run(&format!("-e {engine}")).exits(0).says("building");
    project.run(&format!("-e {engine}")).exits(0).omits("building");
    project.shell(edit).exits(0);
    assert_eq!(project.verdicts(&format!("-e {engine}")), ["WA"]);
}

#[test]
fn an_inline_rust_module_and_an_included_file_are_tracked() {
    let main = "mod lib { pub mod v; } fn main() { print!(\"{}{}\", lib::v::V, include_str!(concat!(\"ta\", \"il\"))); }";
    for edit in ["echo 'pub const V: i32 = 2;' >lib/v.rs", "echo 0 >tail"] {
        let project =
            project(&[("sol.rs", main), ("lib/v.rs", "pub const V: i32 = 1;"), ("tail", "")]);
        assert_rebuilds(&project, "sol.rs", edit);
    }
}

#[test]
fn a_variable_that_rustc_compiled_in_is_tracked() {
    let project = project(&[("sol.rs", "fn main() { print!(\"{}\", env!(\"ANSWER\")); }")]);
    project.shell("ANSWER=1 caserun -e sol.rs").exits(0);
    project.shell("ANSWER=2 caserun -e sol.rs").exits(1);
}

#[test]
fn a_java_class_behind_a_wildcard_import_is_tracked() {
    if lacks("javac") {
        return;
    }
    let project = project(&[
        (
            "lib/Helper.java",
            "package lib; public class Helper { public static int v() { return 1; } }",
        ),
        (
            "Main.java",
            "import lib.*; public class Main { public static void main(String[] a) { System.out.println(Helper.v()); } }",
        ),
    ]);
    assert_rebuilds(&project, "Main.java", "sed -i s/1/2/ lib/Helper.java");
}

#[test]
fn a_local_go_package_is_tracked_with_files_that_join_it() {
    if lacks("go") {
        return;
    }
    let joins = "printf 'package lib\\nfunc init() { V = 2 }' >lib/more.go";
    for edit in ["sed -i s/1/2/ lib/v.go", joins] {
        let project = project(&[
            ("go.mod", "module mine\ngo 1.16\n"),
            ("lib/v.go", "package lib\nvar V = 1"),
            (
                "sol.go",
                "package main\nimport (\"fmt\"; \"mine/lib\")\nfunc main() { fmt.Println(lib.V) }",
            ),
        ]);
        assert_rebuilds(&project, "sol.go", edit);
    }
}

#[test]
fn a_header_is_tracked_however_it_was_found() {
    let by_macro = "#define NAME(x) #x\n#include NAME(inc/k.h)\n#include <stdio.h>\nint main(void) { printf(\"%d\", K); }";
    for (flags, source) in [("-idirafter inc", PRINT_K), ("-isystem inc", PRINT_K), ("", by_macro)]
    {
        let config = format!("[languages.c]\nbuild = 'cc {flags} -o {{exe}} {{source}}'");
        let project =
            project(&[("caserun.toml", &config), ("inc/k.h", "#define K 1"), ("sol.c", source)]);
        assert_rebuilds(&project, "sol.c", "echo '#define K 2' >inc/k.h");
    }
}

#[test]
fn a_new_header_that_hides_the_old_one_causes_a_rebuild() {
    let config = "[languages.c]\nbuild = 'cc -Iinc -o {exe} {source}'";
    let project =
        project(&[("caserun.toml", config), ("inc/k.h", "#define K 1"), ("sol.c", PRINT_K)]);
    assert_rebuilds(&project, "sol.c", "echo '#define K 2' >k.h");
}

#[test]
fn a_local_library_is_tracked() {
    let make =
        |k| format!("echo 'int k = {k};' >lib/k.c && cd lib && cc -c k.c && ar rcs libk.a k.o");
    let project = project(&[
        ("caserun.toml", "[languages.c]\nbuild = 'cc -o {exe} {source} -Llib -lk'"),
        ("lib/k.c", ""),
        ("k.h", "extern int k;\n#define K k"),
        ("sol.c", PRINT_K),
    ]);
    project.shell(&make(1)).exits(0);
    assert_rebuilds(&project, "sol.c", &make(2));
}

#[test]
fn files_that_the_compiler_did_not_read_cost_no_rebuild() {
    let project = project(&[("k.h", "#define K 1"), ("sol.c", PRINT_K), ("other.c", "")]);
    project.run("-e sol.c").exits(0);
    project
        .shell("echo x >other.c; echo x >notes.txt; touch k.h sol.c; caserun -e sol.c")
        .exits(0)
        .omits("building");
}

#[test]
fn a_toolchain_that_cannot_say_depends_on_all_that_is_near_and_on_depends_on() {
    let build = "build = ['sh', '-c', 'cat \"$0\" p/pa* .hidden/* >\"$1\"', '{source}', '{exe}']";
    let config =
        format!("[languages.x]\n{build}\nrun = 'cat {{exe}}'\ndepends-on = ['.hidden/**']");
    for edit in ["echo 2 >p/part.txt", "echo 2 >p/patch", "echo 2 >.hidden/new"] {
        let project = project(&[
            ("caserun.toml", &config),
            ("p/a.x", "1"),
            ("p/part.txt", ""),
            (".hidden/old", ""),
        ]);
        assert_rebuilds(&project, "p/a.x", edit);
    }
}

#[test]
fn a_build_is_not_kept_if_an_input_was_touched_while_it_ran() {
    for file in ["sol.c", "k.h"] {
        let source = "#include <stdio.h>\n#include \"k.h\"\nint main(void) { printf(\"%d\", K * 7 / 49 + 1); }";
        let project = project(&[
            ("caserun.toml", "[languages.c]\nbuild = './gcc -o {exe} {source}'"),
            ("k.h", "#define K 7"),
            ("sol.c", source),
        ]);
        let edit_and_undo =
            format!("cp {file} .old; sed -i 's/ 7/ 0/' {file}; cc \"$@\"; cp .old {file}");
        project.script("gcc", &format!("[ -e .old ] && exec cc \"$@\"\n{edit_and_undo}"));
        assert_eq!(project.verdicts("-e sol.c"), ["AC"]);
        assert_eq!(project.verdicts("-e sol.c"), ["WA"], "{file}");
    }
}

#[test]
fn watch_follows_what_the_compiler_read() {
    let config = "[languages.c]\nbuild = 'cc -idirafter .inc -o {exe} {source}'";
    let project =
        project(&[("caserun.toml", config), (".inc/k.h", "#define K 2"), ("sol.c", PRINT_K)]);
    let _running = project.start("-e sol.c --watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write(".inc/k.h", "#define K 1");
    wait_until(|| project.read("log").contains("1 passed"));
}

#[test]
fn a_git_revision_works_in_a_hook_of_a_linked_worktree() {
    if lacks("git") {
        return;
    }
    let project = TestProject::new();
    project
        .case("p/cases/1", "", "1")
        .write("p/k.h", "#define K 1")
        .write("p/sol.c", PRINT_K)
        .commit();
    project.script(
        ".git/hooks/pre-commit",
        "cd p && caserun bench -e sol.c --base git:HEAD --threshold 900",
    );
    let commit = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -am edit";
    let script = format!(
        "git worktree add -q linked && cd linked && echo >>p/sol.c && {commit} && git status --porcelain"
    );
    project.shell(&script).exits(0).says("1 case against git:HEAD").omits(" M ");
}

#[test]
fn a_header_that_is_included_twice_builds_with_the_precompiled_one() {
    if lacks("g++") {
        return;
    }
    let project = TestProject::with_case("", "1\n");
    project.write("lib.h", "#include <bits/stdc++.h>\n");
    for edit in ["", "// edited"] {
        let includes = format!("#include <bits/stdc++.h>\n#include \"lib.h\" {edit}\n");
        project.write("a.cpp", includes + "int main() { puts(\"1\"); }");
        project.shell("env -u CI caserun -e a.cpp").exits(0);
    }
    project.shell("find .cache -name '*.gch' | grep .").exits(0);
    project.shell("for file in $(find .cache -name '*.gch'); do truncate -s 9000 $file; done");
    project.shell("echo // >>a.cpp; env -u CI caserun -e a.cpp").exits(0);
}

#[test]
fn a_header_that_appears_where_the_compiler_looked_causes_a_new_build() {
    for (header, flags, path) in [
        ("\"local/debug.h\"", "", "local/debug.h"),
        ("<local/debug.h>", "--build-flags=-Iextra", "extra/local/debug.h"),
    ] {
        let project = TestProject::with_case("", "1");
        project.write(
            "a.c",
            format!(
                "#include <stdio.h>\n#if __has_include({header})\n#include {header}\n#else\n\
                 #define N 1\n#endif\nint main() {{ printf(\"%d\", N); }}"
            ),
        );
        assert_eq!(project.verdicts(&format!("-e a.c {flags}")), ["AC"]);
        assert_eq!(project.write(path, "#define N 2").verdicts(&format!("-e a.c {flags}")), ["WA"]);
    }
}

#[test]
fn one_of_several_engines_hides_no_module_from_another() {
    if lacks("python3") {
        return;
    }
    let project = TestProject::with_case("1\n", "2\n");
    project.write("s/ann.py", "import heapq\nprint(heapq.nlargest(1, [int(input()) * 2])[0])");
    project.write("s/heapq.py", "print(3)");
    let ran = project.run("cases s/ann.py s/heapq.py").exits(1);
    assert_eq!(project.column("verdict"), ["AC", "WA"]);
    assert_eq!(project.rerun(ran), ["WA"]);
}

#[test]
fn one_of_several_engines_cannot_import_another() {
    if lacks("python3") {
        return;
    }
    let project = TestProject::with_case("1\n", "2\n");
    project.write("s/plain.py", "print(2)").write("s/wrapper.py", "import plain");
    let ran = project.run("cases s/plain.py s/wrapper.py -v");
    assert_eq!(project.column("verdict"), ["AC", "RE"]);
    assert_eq!(project.rerun(ran), ["RE"]);
    assert_eq!(project.verdicts("cases s/wrapper.py"), ["AC"]);
}

#[test]
fn a_header_that_appears_beside_its_includer_causes_a_new_build() {
    for (include, path) in [("../lib/a.h", "lib/k.h"), ("../k.h", "k.h")] {
        let project = TestProject::with_case("", "1");
        let program = "#include <stdio.h>\nint main() { printf(\"%d\", N); }";
        project.write("src/a.c", format!("#include \"{include}\"\n{program}"));
        project.write("lib/a.h", "#include \"k.h\"");
        project.write("far/k.h", "#define N 1").write("far/x/k.h", "#define N 1");
        let arguments = "-e src/a.c --build-flags=-Ifar/x";
        assert_eq!(project.verdicts(arguments), ["AC"]);
        assert_eq!(project.write(path, "#define N 2").verdicts(arguments), ["WA"]);
    }
}

#[test]
fn a_precompiled_header_of_the_users_own_causes_a_new_build() {
    let project = TestProject::with_case("", "");
    project.write("a.c", "#include \"k.h\"\nint main() {}").write("k.h", "");
    project.run("-e a.c").exits(0);
    project.run("-e a.c").exits(0).omits("building");
    project.write("k.h.gch", "").run("-e a.c").says("building");
}
