//! The grid of many engines, in Chromium.

use serde_json::json;

use crate::browser::Browser;
use crate::problems::*;
use crate::test_project::*;

/// Ann scores 100, Bob 5, and Cy's program does not build.
fn class() -> Option<(TestProject, Browser)> {
    if lacks("chromium") {
        return None;
    }
    let project = TestProject::new();
    project.case("t/easy/1", "a", "a").case("t/easy/2", "b", "b").case("t/hard/big", "cd", "cd");
    let suites = "[[suite]]\nmatch = 'easy'\npoints = 5\n[[suite]]\nmatch = 'hard'\npoints = 95";
    project.write("caserun.toml", suites).write("students/section-two/ann-lindqvist.sh", "cat");
    project.write("students/section-two/bob.sh", "rev").write("students/section-two/cy.c", "oops");
    project.run("t students/*/* --html page.html").exits(1);
    let browser = Browser::open(&project, "page.html");
    Some((project, browser))
}

#[test]
fn a_phone_shows_whole_names() {
    let Some((_sandbox, mut page)) = class() else { return };
    page.resize(400, 800);
    let is_whole =
        "node.scrollWidth <= node.clientWidth && node.getBoundingClientRect().right <= 400";
    assert_eq!(page.each(".rows .name", is_whole), json!([true, true, true]));
}

#[test]
fn scores_line_up_and_sort() {
    let Some((_sandbox, mut page)) = class() else { return };
    let edges = page.each(".grid .score", "node.getBoundingClientRect().right");
    assert!(edges.as_array().unwrap().iter().all(|edge| *edge == edges[0]), "{edges}");
    page.click("button.score", 0.5);
    assert_eq!(page.each(".rows .score", "node.textContent"), json!(["100/100", "5/100", "0/100"]));
    page.click("button.score", 0.5);
    assert_eq!(page.text(".rows .score"), "0/100");
}

#[test]
fn cases_and_their_folders_have_headings_over_their_cells() {
    let Some((_sandbox, mut page)) = class() else { return };
    assert_eq!(page.each(".folders span", "node.textContent"), json!(["easy", "hard"]));
    assert_eq!(page.each(".cases span", "node.textContent"), json!(["1", "2", "big"]));
    let left = "Math.round(node.getBoundingClientRect().left)";
    assert_eq!(page.each(".cases span", left), page.each(".rows .row:first-child i", left));
}

#[test]
fn the_chips_and_the_filter_narrow_the_grid() {
    let Some((_sandbox, mut page)) = class() else { return };
    let shown = ".rows .row:not([hidden]) i:not(.dim)";
    page.click("#overview button[value=WA]", 0.5);
    assert_eq!((page.count(".rows .row:not([hidden])"), page.count(shown)), (1, 1));
    page.click("#overview button[value=WA]", 0.5);
    assert_eq!(page.count(shown), 9);
    page.click("#filter", 0.5);
    "BOB".chars().for_each(|key| page.press(&key.to_string()));
    assert_eq!(page.count(shown), 3);
}

#[test]
fn the_keyboard_reaches_and_opens_a_cell() {
    let Some((_sandbox, mut page)) = class() else { return };
    page.value("document.querySelector('button.time').focus()");
    for key in ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"] {
        page.press(key);
    }
    assert!(page.text("dialog h2").starts_with("WA students/section-two/bob.sh on t/hard/big.in"));
}

#[test]
fn a_double_click_leaves_the_dialog_open_with_the_build_s_log() {
    let Some((_sandbox, mut page)) = class() else { return };
    page.double_click(".rows .row:last-child i");
    assert!(page.text("dialog[open] pre").contains("error"));
}

#[test]
fn the_legend_holds_in_the_dark_too() {
    let Some((_sandbox, mut page)) = class() else { return };
    let legend = page.text("#grids > p");
    assert!(legend.contains("stronger green") && !legend.contains("darker"));
}

#[test]
fn a_verification_is_red_only_where_something_is_not_as_filed() {
    if lacks("chromium") {
        return;
    }
    let project = subtasks();
    project.write("p/submissions/wrong_answer/a.sh", WRONG_AT_3);
    project.run("verify p --html good.html").exits(0);
    let mut page = Browser::open(&project, "good.html");
    assert!(page.count(".bad:not(details *)") == 0 && page.count("i.expected") == 1);
    project
        .write("p/submissions/accepted/a.sh", WRONG_AT_3)
        .run("verify p --html bad.html")
        .exits(1);
    page.go("bad.html");
    assert_eq!(page.count("i.bad"), 1);
}
