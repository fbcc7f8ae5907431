//! The pages' controls, worked with real keys and a real pointer.

use crate::browser::Browser;
use crate::test_project::*;

/// A room whose cell in row 1, column 2 holds 1, and then 0 after the first second.
const DUST: &str = "2 3 3 -1 1 2 -1 3 4";

fn player(flags: &str) -> Option<(TestProject, Browser)> {
    if lacks("chromium") {
        return None;
    }
    let project = TestProject::new();
    project.write("1.in", DUST).run(&format!("trace dust 1.in --html page.html {flags}"));
    let browser = Browser::open(&project, "page.html");
    Some((project, browser))
}

#[test]
fn the_players_keys_step_it_and_leave_the_browsers_own_alone() {
    let Some((_sandbox, mut page)) = player("") else { return };
    page.click("#slider", 0.02);
    page.press("ArrowRight");
    assert!(page.text("#caption").starts_with("Step 1,"));
    page.press("Tab");
    assert_eq!(page.value("document.activeElement.id"), "step");
    page.click("#forward", 0.5);
    page.press("Space");
    page.press("ArrowRight");
    assert_eq!(page.value("slider.value"), "4");
}

#[test]
fn the_readout_follows_the_step_and_stays_on_screen() {
    let Some((_sandbox, mut page)) = player("") else { return };
    page.point("#picture", 0.4);
    assert_eq!(page.text("#pointer"), "Row 1, column 2: 1");
    page.press("ArrowRight");
    page.press("ArrowRight");
    assert_ne!(page.text("#pointer"), "Row 1, column 2: 1");
    assert_eq!(page.value("document.querySelector('#pointer').getBoundingClientRect().bottom < picture.getBoundingClientRect().top"), true);
    assert!(!page.text("#legend").is_empty());
}

#[test]
fn a_step_can_be_typed_and_linked_to() {
    let Some((_sandbox, mut page)) = player("") else { return };
    page.click("#step", 0.4);
    for key in ["End", "Backspace", "2", "Enter"] {
        page.press(key);
    }
    assert!(page.text("#caption").starts_with("Step 2,"));
    assert_eq!(page.value("location.hash"), "#step=2");
    page.go("page.html#step=3");
    page.wait_for("caption.textContent.startsWith('Step 3,')");
}

#[test]
fn a_player_names_its_first_frame_and_the_wrong_step() {
    let Some((_sandbox, mut page)) = player("--step 2") else { return };
    assert!(page.text("#caption").starts_with("Before step 2:"));
    let Some((_sandbox, mut page)) = player("--against 'echo 999'") else { return };
    assert!(page.text("h1").ends_with("goes wrong in step 1"));
}

/// With one WA, and one RE whose message holds "was".
fn report() -> Option<(TestProject, Browser)> {
    if lacks("chromium") {
        return None;
    }
    let project = TestProject::with_case("1", "2");
    project
        .case("cases/a_case_with_a_rather_long_name_for_a_phone", "2", "2")
        .write("other.html", "");
    project
        .write("sol.sh", "[ $(cat) = 1 ] && echo 1 || kill -SEGV $$")
        .run("sol.sh --html page.html")
        .exits(1);
    let browser = Browser::open(&project, "page.html");
    Some((project, browser))
}

#[test]
fn a_verdict_in_the_filter_selects_its_rows_and_dots_also_after_going_back() {
    let Some((_sandbox, mut page)) = report() else { return };
    page.click("#filter", 0.5);
    page.press("W");
    page.press("A");
    assert_eq!(page.text("#count"), "1 of 2 cases");
    assert_eq!(page.value("[...document.querySelector('svg').querySelectorAll('g')].filter((dot) => !dot.style.display).length"), 1);
    page.go("other.html");
    page.value("history.back()");
    page.wait_for("document.querySelector('#filter')?.value == 'WA' && document.querySelector('#count').textContent == '1 of 2 cases'");
}

#[test]
fn a_dot_opens_its_case_with_a_command_to_copy() {
    let Some((_sandbox, mut page)) = report() else { return };
    page.click("svg circle", 0.5);
    page.click("dialog .copy", 0.5);
    assert_eq!(page.value("getSelection().toString()"), "caserun cases/1.in -e sol.sh");
}

#[test]
fn the_table_fits_a_phone() {
    let Some((_sandbox, mut page)) = report() else { return };
    page.resize(375, 700);
    assert!(page.text("#headings").contains("Of limit"));
    assert_eq!(
        page.value("document.querySelector('table').getBoundingClientRect().right <= innerWidth"),
        true
    );
}

#[test]
fn pausing_puts_the_step_in_the_address_and_the_box() {
    let Some((_sandbox, mut page)) = player("") else { return };
    page.click("#play", 0.5);
    page.value("step.focus()");
    page.wait_for("frames[current].step > 0");
    page.value("timer === null || play.click()");
    let step = page.value("String(frames[current].step)");
    assert_eq!(page.value("location.hash.slice(6)"), step);
    assert_eq!(page.value("step.value"), step);
}

#[test]
fn the_stones_player_reaches_the_last_row_of_a_tall_board() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::new();
    project.write("1.in", format!("100 1\n{}X\n0\n", ".\n".repeat(99)));
    project.run("trace stones 1.in --html page.html").exits(0);
    let mut page = Browser::open(&project, "page.html");
    page.click("#rows", 0.5);
    page.press("End");
    page.point("#picture", 0.99);
    assert_eq!(page.text("#pointer"), "Row 100, column 1: X");
}

#[test]
fn a_benchmark_s_page_shows_the_measure_that_decided() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::with_case("", "");
    project.run("bench -e 'sleep 0.1' --base true --measure wall --html slow.html").exits(3);
    project.run("bench -e true --base 'sleep 0.1' --measure wall --html fast.html").exits(0);
    let mut page = Browser::open(&project, "slow.html");
    let milliseconds =
        page.value("parseFloat(document.querySelector('.case').children[4].textContent)");
    assert!(milliseconds.as_f64().unwrap() >= 100.0);
    page.click("svg circle", 0.5);
    assert!(page.text("dialog h2.bad").starts_with("slower by wall time"));
    assert!(page.text("dialog p").contains('×'));
    page.go("fast.html");
    assert_eq!(page.text("h1"), "caserun: faster by wall time, and 1 passed");
}

#[test]
fn the_slowest_case_is_the_one_with_most_judged_time() {
    let project = TestProject::new();
    let case = |n: u64| serde_json::json!({ "id": format!("{n}.in"), "verdict": "AC", "cpu_ns": n, "wall_ns": 1000 - n });
    let summary = serde_json::json!({ "format": 1, "cases": Vec::from_iter((1..=70).map(case)) });
    project
        .write("s.json", summary.to_string())
        .run("report s.json --html page.html")
        .says("slowest 70.in");
    assert!(project.read("page.html").contains("slowest 70.in"));
}
