//! Pages that compare: with a baseline, with a base, and with the best.

use serde_json::json;

use crate::browser::Browser;
use crate::test_project::*;

const SCORED: &str = r"--maximize 'Score = (\d+)' --html page.html";

/// `s.sh A B` gets A on the first case, and B on each of the others.
fn heuristic(cases: usize) -> TestProject {
    let project = TestProject::new();
    (1..=cases).for_each(|seed| _ = project.write(format!("t/{seed}.in"), format!("{seed}\n")));
    project.write("s.sh", "read n; [ $n = 1 ] || shift; echo Score = $1 >&2");
    project
}

#[test]
fn sorting_by_score_gives_the_terminals_ranking() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::new();
    project.write(
        "p/problem.yaml",
        "problem_format_version: 2025-09\nname: P\ntype: scoring\nlimits: {time_limit: 5}\n",
    );
    project.write("p/data/secret/test_group.yaml", "max_score: unbounded\n");
    for number in 1..=3 {
        project
            .write(format!("p/data/secret/{number}.in"), format!("{number}\n"))
            .write(format!("p/data/secret/{number}.ans"), "");
    }
    project.write("p/output_validator/check.sh", "cat > \"$3/score.txt\"; exit 42");
    project
        .write("total.sh", "read n; [ $n = 1 ] && echo 1000 || echo 10")
        .write("steady.sh", "read n; [ $n = 1 ] && echo 500 || echo 20");
    let screen =
        project.run("p -e steady.sh -e total.sh --html page.html").says("1020").says("540").stdout;
    assert!(screen.find("total.sh") < screen.find("steady.sh"), "{screen}");
    let mut page = Browser::open(&project, "page.html");
    page.click("button.score", 0.5);
    assert_eq!(page.each(".rows .name", "node.textContent"), json!(["total.sh", "steady.sh"]));
}

#[test]
fn every_row_that_has_changed_since_the_baseline_is_marked_and_can_be_found() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::new();
    (1..=30).for_each(|number| _ = project.case(&format!("t/{number}"), "a", "a"));
    project
        .case("t/old", "a", "c")
        .case("t/mended", "a", "b")
        .run("t -e cat --json before.json")
        .exits(1);
    project.run("t -e 'tr a b' --baseline before.json --html page.html").exits(1);
    let mut page = Browser::open(&project, "page.html");
    page.click("#overview button[value=fixed]", 0.5);
    assert!(page.count("tr.case") == 1 && page.text("tr.case").contains("t/mended.in"));
    page.click("#overview button[value=fixed]", 0.5);
    page.click("#filter", 0.5);
    ["N", "E", "W", "L", "Y"].iter().for_each(|key| page.press(key));
    assert_eq!(
        page.each("tr.case", "node.textContent.includes('newly failing')"),
        json!(vec![true; 30])
    );
}

#[test]
fn a_slower_candidate_is_not_a_green_row() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::with_case("", "");
    project.run("bench -e 'sleep 0.01' -e 'sleep 0.06' --base 'sleep 0.011' --measure wall --threshold 100 --html page.html").exits(3);
    let mut page = Browser::open(&project, "page.html");
    assert_eq!(page.text(".rows .verdict.bad"), "slower by wall time");
    assert_eq!(page.each(".rows i", "node.classList.contains('bad')"), json!([false, true]));
}

#[test]
fn worse_scores_are_not_green_rows() {
    if lacks("chromium") {
        return;
    }
    let project = heuristic(20);
    project
        .run(&format!(
            "bench t -e 'sh s.sh 90 80' --base 'sh s.sh 100 100' --measure score {SCORED}"
        ))
        .exits(3);
    let mut page = Browser::open(&project, "page.html");
    assert_eq!(page.each("tr.case td.bad", "node.textContent"), json!(vec!["worse"; 20]));
}

#[test]
fn more_memory_is_not_called_slower() {
    if lacks("chromium") || lacks("cc") {
        return;
    }
    let project = TestProject::with_case("", "");
    project.compiled("hog", "#include <stdlib.h>\nint main(int n, char **v) { long size = atol(v[1]) << 20; volatile char *p = malloc(size); while (size > 0) p[size -= 4096] = 1; }");
    for engines in ["-e './hog 32'", "-e './hog 32' -e './hog 8'"] {
        project
            .run(&format!(
                "bench {engines} --base './hog 8' --measure memory --threshold 50 --html page.html"
            ))
            .exits(3);
        let text =
            Browser::open(&project, "page.html").value("document.body.innerText").to_string();
        assert!(text.contains("more memory") && !text.contains("slower"), "{text}");
    }
}

#[test]
fn a_heuristics_grid_shows_where_an_engine_lost() {
    if lacks("chromium") {
        return;
    }
    let project = heuristic(3);
    project.run(&format!("t -e 'sh s.sh 50 100' -e 'sh s.sh 100 99' {SCORED}")).exits(0);
    let mut page = Browser::open(&project, "page.html");
    let looks = [
        "good heat4", "caution heat0", "caution heat0", "caution heat4", "good heat4", "good heat4",
    ];
    assert_eq!(page.each(".rows i", "node.className"), json!(looks));
    page.click(".rows i.caution.heat4", 0.5);
    assert!(page.text("dialog h2").ends_with("50% short of the best"));
}

/// Two engines on sixty cases, all with long names that differ only near their ends.
fn long_names() -> Option<(TestProject, Browser)> {
    if lacks("chromium") {
        return None;
    }
    let project = TestProject::new();
    (1..=60).for_each(|number| {
        _ = project.case(&format!("t/random_tree_with_long_paths_{number}"), "", "")
    });
    let folder = "experiments/simulated-annealing/with-restarts/and-a-long-name";
    project.write(format!("{folder}/v1.sh"), "").write(format!("{folder}/v2.sh"), "");
    project.run(&format!("t {folder}/*.sh --html page.html")).exits(0);
    let mut page = Browser::open(&project, "page.html");
    page.resize(1000, 700);
    page.go("page.html");
    Some((project, page))
}

#[test]
fn a_long_name_keeps_the_part_that_tells_it_apart() {
    let Some((_project, mut page)) = long_names() else { return };
    let is_unclipped =
        "node.scrollWidth <= node.clientWidth + 1 && node.scrollHeight <= node.clientHeight + 1";
    assert_eq!(
        page.each(".rows .name", &format!("{is_unclipped} && node.textContent.slice(-5)")),
        json!(["v1.sh", "v2.sh"])
    );
    let numbers = page.each(
        ".cases span",
        &format!("{is_unclipped} && Number(node.textContent.split('_').at(-1))"),
    );
    assert_eq!(numbers, json!(Vec::from_iter(1..=60)));
}

#[test]
fn the_focused_cell_never_hides_under_the_names() {
    let Some((_project, mut page)) = long_names() else { return };
    page.value("document.querySelector('.rows i').focus()");
    let is_seen = "(({ x, y }) => document.elementFromPoint(x + 4, y + 4) === document.activeElement)(document.activeElement.getBoundingClientRect())";
    for key in ["ArrowRight", "ArrowLeft"] {
        for _ in 1..60 {
            page.press(key);
            assert_eq!(page.value(is_seen), true);
        }
    }
}

#[test]
fn a_pointer_reaches_every_row_of_a_very_tall_board() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::new();
    project
        .write("1.in", format!("30000 1\n{}0\n", ".\n".repeat(30_000)))
        .run("trace stones 1.in --html page.html")
        .exits(0);
    let mut page = Browser::open(&project, "page.html");
    page.click("#rows", 0.5);
    let top = |page: &mut Browser| page.value("Number(byId('rows').value)").as_i64().unwrap();
    let middle = top(&mut page);
    page.click("#down", 0.5);
    assert_eq!(top(&mut page), middle + 40);
    page.click("#up", 0.5);
    page.value("canvas.dispatchEvent(new WheelEvent('wheel', { deltaY: -16 }))");
    assert_eq!(top(&mut page), middle - 1);
}
