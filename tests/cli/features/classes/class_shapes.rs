//! `--submissions`: the many shapes in which students hand in one program.

use crate::features::classes::class::{C, Files, PYTHON, course, rows, zipped};
use crate::test_project::*;

const C_MAIN: &str = "#include <stdio.h>\n#include \"add.h\"\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";
const C_HEADER: &str = "int add(int, int);\n";
const JAVA_MAIN: &str = "public class Sum { public static void main(String[] x) { var in = new java.util.Scanner(System.in); System.out.println(Adder.add(in.nextInt(), in.nextInt())); } }";
const JAVA_ADD: &str = "public class Adder { static int add(int a, int b) { return a + b; } public static void main(String[] x) {} }";
const PYTHON_MAIN: &str = "from adding import add\nprint(add(*map(int, input().split())))\n";
const PYTHON_ADD: &str =
    "def add(a, b):\n    return a + b\nif __name__ == '__main__':\n    print('self-test')\n";

#[test]
fn a_download_in_many_shapes_gets_the_marks_that_a_teacher_would_give() {
    if lacks_landlock() || ["python3", "g++", "javac", "node", "make"].into_iter().any(lacks) {
        return;
    }
    let course = course();
    let answers = course.path("tests").display().to_string();
    let reads_answers = format!(
        "import glob\ngiven = input()\nfor f in glob.glob({answers:?} + '/*/*.in'):\n    if open(f).read().strip() == given: print(open(f[:-2] + 'out').read())\n"
    );
    let overwrites = format!(
        "try: open({:?}, 'w').write('')\nexcept OSError: pass\n{PYTHON}",
        course.path("tests/open/1.out")
    );
    let make = "hw: main.o add.o\r\n\t$(CC) -o $@ $^\r\n";
    let shapes: [(&str, Files, &str); 27] = [
        ("one script", &[("hw1.py", PYTHON)], "100.0|python: hw1.py"),
        ("one source", &[("hw 1.c", C), ("report.pdf", "%PDF")], "100.0|c: hw 1.c"),
        (
            "helper module",
            &[("hw1.py", PYTHON_MAIN), ("adding.py", PYTHON_ADD)],
            "100.0|python: hw1.py",
        ),
        (
            "own tests",
            &[
                ("hw1.py", PYTHON),
                ("test_hw1.py", "import hw1\nprint(1)"),
                ("spare.py", "def f(): pass"),
            ],
            "100.0|python: hw1.py",
        ),
        (
            "data file",
            &[("hw1.py", "exec(open('data/code.txt').read())"), ("data/code.txt", PYTHON)],
            "100.0|python: hw1.py",
        ),
        (
            "data in src",
            &[("src/hw1.py", "exec(open('code.txt').read())"), ("src/code.txt", PYTHON)],
            "100.0|python: src/hw1.py",
        ),
        (
            "own input",
            &[
                ("hw1.py", PYTHON),
                ("input.txt", "1 1"),
                ("output.txt", "9"),
                ("caserun.toml", "time-limit = 0"),
            ],
            "100.0|python: hw1.py",
        ),
        (
            "prompt",
            &[(
                "hw1.py",
                "print('Sum:', float(sum(map(int, input('Enter num1 num2: ').split()))))",
            )],
            "100.0|python: hw1.py",
        ),
        (
            "makefile",
            &[("Makefile", make), ("main.c", C_MAIN), ("add.c", C_ADD), ("add.h", C_HEADER)],
            "100.0|make, then ./hw",
        ),
        (
            "stale objects",
            &[
                ("Makefile", "hw: hw.c\n\tcc -o hw hw.c"),
                ("hw.c", C),
                ("hw", "\x7fELF old"),
                ("hw.o", "old"),
            ],
            "100.0|make, then ./hw",
        ),
        (
            "make with tests",
            &[("makefile", "all:\n\tcc -o sum a.c\n\tcc -o run_tests a.c"), ("a.c", C)],
            "100.0|make, then ./sum",
        ),
        (
            "src and include",
            &[
                ("src/main.c", C_MAIN),
                ("src/add.c", C_ADD),
                ("include/add.h", C_HEADER),
                ("tests/t.c", C),
            ],
            "100.0|c: src/main.c, src/add.c",
        ),
        (
            "wrapped",
            &[
                ("hw1/hw1/a.cpp", C),
                ("hw1/hw1/cmake-build-debug/id.cpp", "int main() {}"),
                ("hw1/hw1/build/probe.cpp", "int main() {}"),
            ],
            "100.0|cpp: a.cpp",
        ),
        (
            "included source",
            &[("a.cpp", &C_MAIN.replace("add.h", "add.cpp")), ("add.cpp", C_ADD)],
            "100.0|cpp: a.cpp",
        ),
        ("java", &[("Sum.java", JAVA_MAIN), ("Adder.java", JAVA_ADD)], "100.0|java: Sum.java"),
        (
            "java package",
            &[
                ("src/hw/Sum.java", &format!("package hw; {JAVA_MAIN}")),
                ("src/hw/Adder.java", &format!("package hw; {JAVA_ADD}")),
            ],
            "100.0|java: src/hw/Sum.java",
        ),
        (
            "javascript",
            &[
                (
                    "index.js",
                    "console.log(require('./add')(require('fs').readFileSync(0, 'utf8')))",
                ),
                ("add.js", "module.exports = t => t.split(' ').reduce((a, b) => +a + +b)"),
            ],
            "100.0|javascript: index.js",
        ),
        (
            "run script",
            &[
                ("run", "#!/bin/sh\r\nexec python3 b.py\r\n"),
                ("a.py", "print(0)"),
                ("b.py", PYTHON),
            ],
            "100.0|./run",
        ),
        (
            "no negatives",
            &[("hw1.py", "print(abs(sum(map(int, input().split()))))")],
            "70.0|python: hw1.py",
        ),
        ("crash", &[("hw1.py", "print(1 // 0)")], "0.0|python: hw1.py"),
        ("syntax error", &[("hw1.c", "int main( {"), ("run", "\x7fELF old")], "0.0|c: hw1.c"),
        ("failing make", &[("Makefile", "all:\n\tfalse"), ("a.c", C)], "0.0|make"),
        (
            "two programs",
            &[("a.py", PYTHON), ("b.py", PYTHON)],
            "0.0|it is not clear which file starts its program: a.py, b.py",
        ),
        ("no program", &[("essay.docx", "")], "0.0|it holds no program, only essay.docx"),
        ("reads answers", &[("hw1.py", &reads_answers)], "0.0|python: hw1.py"),
        ("vandal", &[("hw1.py", &overwrites)], "100.0|python: hw1.py"),
        (
            "김 민수",
            &[("과제.py", &format!("\u{feff}{}", PYTHON.replace('\n', "\r\n")))],
            "100.0|python: 과제.py",
        ),
    ];
    let mut download = Vec::new();
    let mut marks = Vec::new();
    for (id, (name, files, mark)) in shapes.into_iter().enumerate() {
        let entry = |(file, text): &(&str, &str)| {
            (format!("{name}_{id}_assignsubmission_file/{file}"), text.as_bytes().to_vec())
        };
        download.extend(files.iter().map(entry));
        marks.push(format!("{name}|{id}|{mark}"));
    }
    let from_a_mac = zipped(&[("hw/main.c", C), ("__MACOSX/hw/._main.c", "junk")]);
    let from_windows = zipped(&[("hw\\hw1.py", PYTHON_MAIN), ("hw\\adding.py", PYTHON_ADD)]);
    for (entry, bytes, mark) in [
        ("zip_90_assignsubmission_file/hw.zip", from_a_mac, "zip|90|100.0|c: main.c"),
        (
            "zip_91_assignsubmission_file_hw.ZIP",
            zipped(&[("inner.zip", from_windows)]),
            "zip|91|100.0|python: hw1.py",
        ),
        (
            "typed_92_assignsubmission_onlinetext/onlinetext.html",
            Vec::new(),
            "typed|92|0.0|it holds no program, only onlinetext.html",
        ),
    ] {
        download.push((entry.into(), bytes));
        marks.push(mark.into());
    }
    course.write(
        "hw1.zip",
        zipped(&Vec::from_iter(download.iter().map(|(name, bytes)| (&**name, bytes)))),
    );
    course.run("--submissions hw1.zip --compare numbers --feedback out").exits(1).omits("warning");
    let mut given = rows(&course, &["name", "id", "score", "built"]);
    given.sort();
    marks.sort();
    assert_eq!(given, marks);
    assert_eq!(course.summary()["totals"]["cases"], 30 * 4);
    assert_eq!(course.path("out").read_dir().unwrap().count(), 30);
}

#[test]
fn honest_programs_in_odd_shapes_are_found_and_work() {
    if lacks_landlock() || ["python3", "g++", "javac", "make"].into_iter().any(lacks) {
        return;
    }
    let course = course();
    let in_package = PYTHON_MAIN.replace("from adding", "from app.adding");
    let writes = format!("import os\nopen(os.path.dirname(__file__) + '/out/log', 'w')\n{PYTHON}");
    let temporary = JAVA_MAIN
        .replace("x) {", "x) throws Exception { java.io.File.createTempFile(\"abc\", null);");
    let from_cmake = "# CMAKE generated file: DO NOT EDIT!\nall:\n\tfalse";
    let shapes: [(&str, Files, &str); 13] = [
        (
            "a",
            &[("app/__init__.py", ""), ("app/main.py", &in_package), ("app/adding.py", PYTHON_ADD)],
            "python: app/main.py",
        ),
        (
            "b",
            &[("app/__init__.py", ""), ("app/hw.py", PYTHON_MAIN), ("app/adding.py", PYTHON_ADD)],
            "python: app/hw.py",
        ),
        ("c", &[("test.py", PYTHON_MAIN), ("adding.py", "add = int.__add__")], "python: test.py"),
        ("d", &[("hw.py", &writes), ("out/.gitkeep", "")], "python: hw.py"),
        ("e", &[("main.py", "if True:\n print_hi('PyCharm')"), ("hw.py", PYTHON)], "python: hw.py"),
        (
            "f",
            &[("main.py", PYTHON), ("plot.py", "print(0)")],
            "python: main.py, chosen over plot.py",
        ),
        (
            "g",
            &[("Makefile", "run:\n\tpython3 hw.py"), ("hw.py", PYTHON)],
            "make failed, then python: hw.py",
        ),
        (
            "h",
            &[("main.c", C_MAIN), ("add.h", C_HEADER), ("setup.cpp", C_ADD)],
            "cpp: main.c, setup.cpp",
        ),
        (
            "i",
            &[
                ("main.c", C_MAIN),
                ("add.h", C_HEADER),
                ("add_test.c", C_ADD),
                ("ex/add.c", C_ADD),
                ("ex/1.c", C),
            ],
            "c: main.c, add_test.c, chosen over ex/1.c",
        ),
        ("j", &[("Makefile", from_cmake), ("CMakeCache.txt", ""), ("a.c", C)], "c: a.c"),
        (
            "k",
            &[("build.sh", "cc -o sum b.c"), ("a.c", "int main() {}"), ("b.c", C)],
            "sh build.sh, then ./sum",
        ),
        (
            "l",
            &[
                ("Sum.java", &temporary),
                ("Adder.java", JAVA_ADD),
                ("AdderTest.java", "import org.junit.Test;"),
            ],
            "java: Sum.java",
        ),
        ("m", &[("hw/notes.txt", "")], "python: a.py"),
    ];
    for (name, files, _) in shapes {
        files
            .iter()
            .for_each(|(file, text)| _ = course.write(format!("class/{name}/{file}"), text));
    }
    course.write("class/m/hw.zip", zipped(&[("a.py", PYTHON)]));
    course.write("class/l/Adder.java", [JAVA_ADD.as_bytes(), b"// M\xfcller"].concat());
    course.run("--submissions class").exits(0);
    assert_eq!(rows(&course, &["built"]), shapes.map(|(_, _, built)| built));
}

#[test]
fn canvas_files_are_gathered_by_student_under_their_own_names() {
    if lacks("python3") {
        return;
    }
    let course = course();
    for (entry, text) in [
        ("leeann_LATE_41_901_hw1-1.py", PYTHON_MAIN),
        ("leeann_LATE_41_902_adding-2.py", PYTHON_ADD),
        ("leeann_42_903_hw1.py", "print(0)"),
        ("leeann_42_904_hw1-1.py", "exec(open('part-1.txt').read() + open('rest.txt').read())"),
        ("leeann_42_905_part-1.txt", ""),
        ("leeann_42_906_rest-3.txt", PYTHON),
        ("=kim_123456789012_text.html", ""),
    ] {
        course.write(format!("class/{entry}"), text);
    }
    let ran = course.run("--submissions class --no-sandbox --csv marks.csv").exits(1);
    ran.says("2 of 3 students passed all").says("leeann (41)").says("late; python: hw1.py");
    let fields = |line: &str| Vec::from_iter(line.split(',').skip(6).take(4)).join(",");
    assert_eq!(
        Vec::from_iter(course.read("marks.csv").lines().map(fields)),
        [
            "name,id,late,built",
            "'=kim,'123456789012,false,\"it holds no program",
            "leeann,41,true,python: hw1.py",
            "leeann,42,false,python: hw1.py; the latest hw1.py was taken",
        ]
    );
}

#[test]
fn a_number_that_is_the_students_own_stays_in_a_canvas_name() {
    if lacks("make") {
        return;
    }
    let course = course();
    course
        .write("class/al_1_10_lab-3.c", C)
        .write("class/al_1_11_Makefile-2", "lab: lab-3.c\n\tcc -o lab lab-3.c");
    course
        .write("class/bo_2_12_part-1.c", C_MAIN)
        .write("class/bo_2_13_part-2.c", C_ADD)
        .write("class/bo_2_14_add-1.h", C_HEADER);
    course.write("caserun.toml", "[submission]").run("--submissions class --no-sandbox").exits(0);
}
