//! Source files and commands as engines.

use crate::sandbox::*;

const DOUBLE_C: &str =
    "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }\n";

/// Each program recurses deeply, and must pass under a judge's usual memory limit.
fn passes(tool: &str, name: &str, source: &str) {
    if !lacks(tool) {
        Sandbox::with_case("300000\n", "600000\n")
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
fn kotlin() {
    if Sandbox::new().shell("command -v kotlinc").code != Some(0) {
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
    let sandbox = Sandbox::with_case("1", "2");
    let language = |flags| {
        format!(
            "engine = 'sol.c'\n[languages.c]\nbuild = './mycc {flags} -Iinc -o {{exe}} {{source}}'"
        )
    };
    sandbox
        .script("mycc", "exec cc \"$@\"")
        .write("caserun.toml", language(""))
        .write("inc/deep.h", "")
        .write("my.h", "#include <deep.h>\n");
    let builds_once = |sandbox: &Sandbox| {
        sandbox.run("").exits(0).says("building");
        sandbox.run("").exits(0).omits("building");
    };
    builds_once(sandbox.write("sol.c", format!("#include \"my.h\"\n{DOUBLE_C}")));
    builds_once(sandbox.write("sol.c", format!("#include \"my.h\"\n{DOUBLE_C}\n")));
    builds_once(sandbox.write("inc/deep.h", "// edited\n"));
    builds_once(sandbox.write("caserun.toml", language("-O1")));
    builds_once(sandbox.script("mycc", "exec cc -w \"$@\""));
    sandbox.shell("for file in .caserun/build/*/program; do echo damaged >$file; done");
    builds_once(&sandbox);
}

#[test]
fn a_failed_build_is_ce_with_its_message_once() {
    let sandbox = Sandbox::with_case("", "");
    let ran =
        sandbox.case("cases/2", "", "").write("sol.c", "#error oh dear\n").run("-e sol.c").exits(1);
    assert_eq!(
        (sandbox.column("verdict"), ran.text().matches("sol.c:1:2").count()),
        (vec!["CE".into(); 2], 1)
    );
}

#[test]
fn a_missing_program_or_compiler_is_one_error() {
    let sandbox = Sandbox::with_case("", "");
    sandbox.run("-e ./absent").exits(2).says("`./absent` was not found");
    sandbox
        .shell("echo '#!/no/such/shell' >odd; chmod +x odd; caserun -e ./odd")
        .exits(2)
        .says("could not start");
    sandbox.run("-e \"sh -c 'exit 127'\"").exits(1).says("exited with code 127");
    sandbox.run("-e absent.cpp").exits(2).says("absent.cpp");
    sandbox.run("-e 'cat | sort'").exits(2).says("no shell");
    sandbox
        .write("a.zig", "")
        .write("caserun.toml", "[languages.zig]\nbuild = 'no-such-zig {source}'");
    sandbox.run("-e a.zig").exits(2).says("needs `no-such-zig`");
}

#[test]
fn auto_takes_the_nearest_source_and_refuses_a_tie() {
    let sandbox = Sandbox::new();
    sandbox.write("caserun.toml", "[languages.sh]\nrun = 'sh {source}'");
    sandbox
        .case("a/tests/1", "", "a")
        .write("a/1000.sh", "echo a")
        .case("b/1", "", "b")
        .write("b/main.sh", "echo b")
        .write("b/gen.sh", "");
    sandbox.run(". -e auto").exits(0);
    assert_eq!(sandbox.column("engine"), ["a/1000.sh", "b/main.sh"]);
    sandbox.write("a/other.sh", "").run(". -e auto").exits(2).says("a/1000.sh, a/other.sh");
}

#[test]
fn a_program_cannot_quietly_overwrite_its_answer() {
    let sandbox = Sandbox::new();
    sandbox
        .case("x", "", "right")
        .write("sol.sh", "echo wrong | tee x.out")
        .write("caserun.toml", "[languages.sh]\nrun = 'sh {source}'");
    sandbox.run("x.in -e sol.sh").exits(1);
    assert_eq!(sandbox.read("x.out"), "right");
    sandbox.run("x.in -e 'sh sol.sh'").exits(2).says("JE x.in: x.out changed");
}

#[test]
fn inputs_can_be_named_files() {
    let sandbox = Sandbox::with_case("a\r\n", "a");
    sandbox.run("-e 'cat {input}'").exits(0);
    sandbox
        .case("cases/2", "b", "b")
        .write("sol.sh", "test ! -e x.out && cp x.in x.out")
        .run("-e 'sh sol.sh' --io-files x.in,x.out -j 1")
        .exits(0);
    sandbox.run("-e cat --io-files x.in,x.out").exits(1).says("did not write x.out");
}

#[test]
fn headers_found_through_the_environment_or_a_flags_file_count_too() {
    for (variable, flags) in [("CPATH=$PWD/inc", ""), ("", "@flags")] {
        let sandbox = Sandbox::with_case("", "");
        sandbox.write(
            "caserun.toml",
            format!("[languages.c]\nbuild = 'cc {flags} -o {{exe}} {{source}}'"),
        );
        sandbox
            .write("flags", "-I inc")
            .write("sol.c", "#include <v.h>\nint main(void) { return V; }");
        for code in [0, 1] {
            sandbox
                .write("inc/v.h", format!("#define V {code}"))
                .shell(&format!("{variable} caserun -e sol.c"))
                .exits(code);
        }
    }
}
