//! `bisect`, on histories that the tests make.

use serde_json::json;

use crate::test_project::*;

const RIGHT: &str = "read n; echo $n";
const WRONG: &str = "read n; [ $n = 2 ] && n=5; echo $n";
const UNBUILT: &str = "(";
const CONFIG: &str = "engine = 'tool'\n[engines.tool]\nbuild = ['sh', '-c', 'sh -n tool.sh && cp tool.sh built && echo >> $BUILDS']\ncommand = 'sh built'";
const GIT: &str = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";

/// One commit for each script, with the tags `c0`, `c1` and so on.
fn history(scripts: &[&str]) -> TestProject {
    let project = TestProject::new();
    project
        .case("cases/1", "1\n", "1\n")
        .case("cases/2", "2\n", "2\n")
        .write(".gitignore", "builds\nlog\n*.json\n");
    project.write("caserun.toml", CONFIG);
    for (number, script) in scripts.iter().enumerate() {
        project.write("tool.sh", format!("# {number}\n{script}\n")).commit();
        project.shell(&format!("git tag c{number}")).exits(0);
    }
    project
}

fn bisect(project: &TestProject, flags: &str) -> Ran {
    project.shell(&format!("BUILDS=$PWD/builds exec caserun bisect --json found.json {flags}"))
}

fn hash(project: &TestProject, revision: &str) -> String {
    project.shell(&format!("git rev-parse {revision}")).exits(0).stdout.trim().into()
}

#[track_caller]
fn assert_found(project: &TestProject, revision: &str) {
    assert_eq!(project.json("found.json")["first_bad"], json!(hash(project, revision)));
}

#[test]
fn it_names_the_first_failure_and_builds_each_commit_once_away_from_the_work_tree() {
    let project =
        history(&[RIGHT, RIGHT, RIGHT, UNBUILT, UNBUILT, RIGHT, WRONG, WRONG, UNBUILT, WRONG]);
    project.write("tool.sh", UNBUILT);
    let ran = bisect(&project, "--good c0")
        .exits(0)
        .says("WA cases/2.in")
        .says("it breaks 1 of the 1 case");
    assert_found(&project, "c6");
    let judged = ran.text().matches(": good ").count() + ran.text().matches(": bad ").count();
    assert_eq!(project.read("builds").lines().count(), judged + 2);
    assert_eq!(project.shell("git status --porcelain").stdout, " M tool.sh\n");
}

#[test]
fn commits_that_do_not_build_or_fail_everything_leave_candidates() {
    let project = history(&[RIGHT, RIGHT, UNBUILT, "exit 1", WRONG, WRONG]);
    bisect(&project, "--good c0")
        .exits(2)
        .says("one of these 3")
        .says("does not build")
        .says("fails in another way");
    let found = project.json("found.json");
    assert_eq!(found["candidates"], json!(["c2", "c3", "c4"].map(|tag| hash(&project, tag))));
    assert!(found["first_bad"].is_null());
}

#[test]
fn ends_that_do_not_differ_exit_1() {
    let project = history(&[WRONG, WRONG, RIGHT]);
    bisect(&project, "--good c0 --bad c1").exits(1).says("fails at");
    bisect(&project, "--good c0").exits(1).says("--measure cpu");
    bisect(&project, "--good HEAD").exits(1).says("one commit");
    bisect(&project, "--good c0 --bad c1 --measure wall --threshold 300")
        .exits(1)
        .says("not confirmed");
    assert!(project.json("found.json")["first_bad"].is_null());
}

#[test]
fn slips_are_errors_that_say_so() {
    let project = history(&[UNBUILT, RIGHT, WRONG]);
    bisect(&project, "--good c2 --bad c1").exits(2).says("swap them");
    bisect(&project, "--good nothing").exits(2).says("no revision `nothing`");
    bisect(&project, "--good c0").exits(2).says("does not build").says("tool.sh");
    project.write("new/1.in", "");
    bisect(&project, "new --good git:c1").exits(2).says("cannot be judged");
    bisect(&project, "--good c1 --explain").exits(2).says("needs a --measure");
    project.run("bisect --good c1 --json cases/1.out").exits(2).says("would overwrite");
}

#[test]
fn it_follows_a_merge_into_the_branch() {
    let project = history(&[RIGHT, RIGHT]);
    let commit = |file: &str, text: &str| project.write(file, text).commit();
    project.shell("git checkout -qb side c0").exits(0);
    commit("a", "");
    commit("tool.sh", &format!("# 0\n\n\n{WRONG}\n"));
    commit("b", "");
    project.shell("git checkout -q -").exits(0);
    commit("c", "");
    project.shell(&format!("{GIT} merge -q -X theirs side -m merged")).exits(0);
    commit("d", "");
    bisect(&project, "--good c1").exits(0);
    assert_found(&project, "side~");
}

#[test]
fn a_failure_that_comes_and_goes_blames_no_commit() {
    let sometimes = "read n; [ $n = 2 ] && mkdir \"$BUILDS.once\" 2>/dev/null && n=5; echo $n";
    let project = history(&[RIGHT, RIGHT, sometimes]);
    bisect(&project, "--good c0").exits(2).says("no one commit is confirmed");
    assert!(project.json("found.json")["first_bad"].is_null());
}

#[test]
fn it_names_a_slowdown_with_its_share_of_the_whole() {
    let pausing = |seconds: &str| format!("read n; [ $n = 2 ] && sleep {seconds}; echo $n");
    let [quick, slow] = ["0.01", "0.06"].map(pausing);
    let project = history(&[&quick, &quick, UNBUILT, &quick, &slow, WRONG, &slow]);
    bisect(&project, "--good c0 --measure wall --threshold 50")
        .exits(0)
        .says("of the whole change")
        .says("on cases/2.in");
    assert_found(&project, "c4");
}

#[test]
fn it_names_a_loss_of_score() {
    let scoring = |factor: u32| format!("read n; echo Score = $((n * {factor})) >&2");
    let [high, low] = [100, 80].map(scoring);
    let project = history(&[&high, &high, &high, &low, &low]);
    bisect(&project, r"--good c0 --measure score --maximize 'Score = (\d+)'").exits(0);
    assert_found(&project, "c3");
    assert_eq!(project.json("found.json")["share"], json!(1.0));
}

#[test]
fn ctrl_c_leaves_no_copy_behind() {
    let project = history(&[RIGHT, "touch \"$BUILDS.began\"; sleep 60"]);
    let mut command = project.command("BUILDS=$PWD/builds exec caserun bisect --good c0 >log 2>&1");
    let temporary = TestProject::new();
    let running = Running(command.env("TMPDIR", temporary.path("")).spawn().unwrap());
    wait_until(|| project.path("builds.began").exists());
    assert_eq!(running.signal("INT"), Some(130));
    assert_eq!(temporary.shell("ls -A").stdout, "");
}

#[test]
fn a_crash_of_another_kind_is_not_blamed_though_no_case_passes() {
    let project = history(&[RIGHT, RIGHT, RIGHT, "exit 2", RIGHT, "exit 1", "exit 1"]);
    bisect(&project, "--good c0").exits(0);
    assert_found(&project, "c5");
}

#[test]
fn a_commit_whose_parent_does_not_build_is_only_a_candidate() {
    let project = history(&[RIGHT, WRONG, UNBUILT, WRONG]);
    project.shell("git checkout -qb mended c2").exits(0);
    project.write("tool.sh", RIGHT).commit();
    bisect(&project, "--good mended --bad c3").exits(2);
    assert_eq!(
        project.json("found.json")["candidates"],
        json!(["c2", "c3"].map(|tag| hash(&project, tag)))
    );
}

#[test]
fn a_score_that_drifts_blames_no_commit() {
    let scripts = Vec::from_iter((0..9).map(|step| format!("echo Score = {} >&2", 1000 - step)));
    let project = history(&Vec::from_iter(scripts.iter().map(String::as_str)));
    bisect(&project, r"--good c0 --measure score --maximize 'Score = (\d+)'")
        .exits(2)
        .says("spread over many commits");
}
