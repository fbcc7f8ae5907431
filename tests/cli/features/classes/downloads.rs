//! The names and the archives in which a class comes.

use crate::test_project::*;

const HALF: &str = "read n; echo $((n / 2))";
const WRONG: &str = "echo 0";
const USES_A_MODULE: &str = "from util import half\nprint(half(int(input())))";
const MODULE: &str = "def half(n): return n // 2";

fn course() -> TestProject {
    TestProject::with_case("8\n", "4\n")
}

fn grade(project: &TestProject, flags: &str) -> Ran {
    project.run(&format!("--submissions d --no-sandbox {flags}"))
}

#[test]
fn blackboard_gives_one_row_for_the_last_attempt() {
    let project = course();
    let (first, last) =
        ("d/HW_1_a_lee_attempt_2024-01-02-10-11-12", "d/HW_1_a_lee_attempt_2024-01-10-09-00-00");
    project.write(format!("{first}_half.sh"), WRONG).write(format!("{last}.txt"), "Name: A");
    project
        .write(format!("{last}_main.py"), USES_A_MODULE)
        .write(format!("{last}_util.py"), MODULE);
    project.write("d/HW_1_bo_attempt_2024-01-02-10-11-12_half.sh", HALF);
    grade(&project, "").exits(0).says("the last of 2 attempts was taken");
    assert_eq!(project.column("engine"), ["a_lee", "bo"]);
}

#[test]
fn brightspace_gives_one_row_for_the_last_attempt_and_none_for_its_index() {
    let project = course();
    project.write("d/111-222 - Student A - Oct 4, 2018 1215 AM/half.sh", WRONG);
    project.write("d/111-222 - Student A - Oct 4, 2018 915 AM/half.sh", HALF);
    project
        .write("d/112-222 - Student B - Oct 4, 2018 915 PM - half.sh", HALF)
        .write("d/index.html", "<html>");
    grade(&project, "").exits(0);
    assert_eq!(project.column("engine"), ["Student A", "Student B"]);
}

#[test]
fn anonymous_students_of_canvas_go_by_their_ids() {
    let project = course();
    project
        .write("d/anon_Xk3pQ_880213_main.py", USES_A_MODULE)
        .write("d/anon_Xk3pQ_880214_util.py", MODULE);
    project.write("d/LATE_anon_7bTz2_880215_half.sh", HALF);
    grade(&project, "").exits(0);
    assert_eq!(project.column("engine"), ["7bTz2", "Xk3pQ"]);
}

#[test]
fn a_pattern_names_the_students_of_any_other_service() {
    let project = course();
    project
        .write("d/ann+9+half.sh", WRONG)
        .write("d/ann+10+half.sh", HALF)
        .write("d/bo+1+half.sh", HALF);
    grade(&project, r"--student-pattern '(?<name>\w+)\+(?<attempt>\d+)\+(?<file>.+)'").exits(0);
    assert_eq!(project.column("engine"), ["ann", "bo"]);
    grade(&project, "--student-pattern '(?<who>.+)'").exits(2).says("the group `who` is none of");
    grade(&project, "--student-pattern '.+'").exits(2).says("has no group for the student");
    grade(&project, "--student-pattern '('").exits(2).says("is not a regular expression");
}

#[test]
fn tar_files_open_as_submissions_and_as_the_download() {
    let project = course();
    project.write("hw/half.sh", HALF);
    project.shell("mkdir d && tar cf d/a.tar hw && tar czf d/b.tar.gz -C hw . && tar czf d/c.tgz hw && tar czf all.tgz d").exits(0);
    grade(&project, "").exits(0);
    assert_eq!(project.column("verdict"), ["AC"; 3]);
    assert_eq!(project.verdicts("--submissions all.tgz --no-sandbox"), ["AC"; 3]);
}

#[test]
fn a_tar_file_is_held_to_the_rules_of_a_zip() {
    let project = course();
    project.write("make.py", r#"
import gzip, io, tarfile
def header(name, size=0, kind=tarfile.REGTYPE, link=""):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type, entry.linkname = size, kind, link
    return entry.tobuf()
open("d/cut.tar", "wb").write(header("half.sh", 9000) + b"echo 4")
open("d/huge.tgz", "wb").write(gzip.compress(header("half.sh", 1 << 32)))
open("d/link.tar", "wb").write(header("half.sh", kind=tarfile.SYMTYPE, link="../../right.sh") + bytes(1024))
open("d/out.tar", "wb").write(header("../half.sh") + bytes(1024))
"#);
    project.write("right.sh", HALF).shell("mkdir d && python3 make.py").exits(0);
    let ran = grade(&project, "").exits(1).says("ends in the middle of half.sh");
    ran.says("more than the limit").says("leads out of its folder");
    assert_eq!(project.column("verdict"), ["CE"; 4]);
}

#[test]
fn zips_of_other_methods_and_with_decomposed_names_open() {
    let project = course();
    project.write(
        "make.py",
        r#"
import zipfile
for name, method in ("a", zipfile.ZIP_BZIP2), ("b", zipfile.ZIP_LZMA), ("c", zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(f"d/{name}.zip", "w", method) as archive:
        archive.writestr("main.py", "from c\u00e1lculo import half\nprint(half(int(input())))")
        archive.writestr("ca\u0301lculo.py", "def half(n): return n // 2")
# With no long repeat in it, what Deflate makes is Deflate64 too.
data = bytearray(open("d/c.zip", "rb").read())
for mark, offset in (b"PK\3\4", 8), (b"PK\1\2", 10):
    for start in range(len(data)):
        if data[start:start + 4] == mark:
            data[start + offset] = 9
open("d/e.zip", "wb").write(data)
"#,
    );
    project.shell("mkdir d && python3 make.py").exits(0);
    grade(&project, "").exits(0);
    assert_eq!(project.column("verdict"), ["AC"; 4]);
}

#[test]
fn an_included_header_is_found_in_angle_brackets() {
    let project = course();
    let source = "#include <course.h>\n#include <stdio.h>\nint main() { printf(\"%d\\n\", FOUR); }";
    project
        .write("lib/course.h", "#define FOUR 4")
        .write("d/a/hw.c", source)
        .write("d/b/hw.c", source);
    project.write("d/b/other/unused.h", "// nothing");
    grade(&project, "--include lib").exits(0);
}

#[test]
fn a_compact_java_source_is_where_the_program_starts() {
    let project = course();
    project
        .write("d/a/Half.java", "void main() { System.out.println(4); }")
        .write("d/a/Box.java", "class Box { int v; }");
    grade(&project, "--csv marks.csv").omits("no program");
    assert!(project.read("marks.csv").contains("Half.java"));
}

#[test]
fn a_receipt_tells_a_lone_students_name_from_the_assignments() {
    let project = course();
    let stem = "d/HW 1_ann_lee_attempt_2024-01-02-10-11-12";
    project
        .write(format!("{stem}.txt"), "Name: Ann Lee (ann_lee)\r\n")
        .write(format!("{stem}_half.sh"), HALF);
    grade(&project, "").exits(0);
    assert_eq!(project.column("engine"), ["ann_lee"]);
}

#[test]
fn a_folder_and_its_tar_file_are_one_program_and_what_a_build_left_is_not_counted() {
    let project = course();
    project.write("d/a/hw/half.sh", HALF).write("hw/half.sh", HALF);
    let large =
        "mkdir hw/target && truncate -s 300M hw/target/junk && tar cf - hw | gzip -1 >d/b.tgz";
    project.shell(&format!("tar czf d/a/hw.tar.gz hw && {large}")).exits(0);
    grade(&project, "").exits(0).says("the folder was taken in place of hw.tar.gz");
}
