//! The HTML pages, opened in Chromium.

use crate::problems::{WRONG_AT_3, subtasks};
use crate::runner::reports::hostile;
use crate::test_project::*;

/// The page's body after its scripts, and `actions`, have run.
fn in_chromium(project: &TestProject, page: &str, actions: &str) -> String {
    let watcher =
        "<script>onerror = (message) => document.body.append('BROKEN ' + message)</script>";
    let tidy = "document.querySelectorAll('script').forEach((script) => script.remove())";
    let driven = project
        .read(page)
        .replace("<body>", &format!("<body>{watcher}"))
        .replace("</body>", &format!("<script>{actions};{tidy}</script></body>"));
    let flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-quic";
    let script = format!(
        "chromium {flags} $([ $(id -u) = 0 ] && echo --no-sandbox) --user-data-dir=profile --dump-dom \"file://$PWD/driven.html\""
    );
    project.write("driven.html", driven).shell(&script).exits(0).omits("BROKEN").stdout
}

fn page_of_ten_thousand_cases() -> TestProject {
    let project = hostile();
    project.run("-e ./sol").exits(1);
    let mut summary = project.summary();
    let case = |n: u64| serde_json::json!({ "id": format!("n/{n}.in"), "verdict": "AC", "cpu_ns": n, "input_bytes": n });
    summary["cases"].as_array_mut().unwrap().extend((1..10_000).map(case));
    project.write("s.json", summary.to_string()).run("report s.json --html page.html").exits(1);
    project
}

#[test]
fn hostile_output_is_inert_in_the_page() {
    if lacks("chromium") {
        return;
    }
    let project = page_of_ten_thousand_cases();
    let page = in_chromium(&project, "page.html", "");
    assert!(
        page.contains("&lt;/script&gt;")
            && !page.contains("<img")
            && !page.contains("<title>owned")
    );
}

#[test]
fn the_page_summarises_ten_thousand_cases() {
    if lacks("chromium") {
        return;
    }
    let project = page_of_ten_thousand_cases();
    let page = in_chromium(&project, "page.html", "");
    assert!(page.contains("10000 of 10000 cases"));
    assert_eq!((page.matches("<svg").count(), page.matches("class=\"case\"").count()), (2, 200));
}

#[test]
fn the_page_sorts_the_filtered_cases() {
    if lacks("chromium") {
        return;
    }
    let project = page_of_ten_thousand_cases();
    let actions = "filter.value = 'n/999'; filter.oninput(); [...headings.querySelectorAll('button')].find((b) => b.textContent == 'CPU').click()";
    let page = in_chromium(&project, "page.html", actions);
    assert!(
        page.contains("11 of 10000 cases")
            && page.find("<td class=\"\">n/9999.in").unwrap()
                < page.find("<td class=\"\">n/999.in").unwrap()
    );
}

#[test]
fn a_click_on_the_grid_opens_the_failure() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::with_case("<b>1", "<b>1");
    project.run("-e cat -e rev --html page.html").exits(1);
    let page = in_chromium(&project, "page.html", "document.querySelector('.grid i.bad').click()");
    let dialog = page.split_once("<dialog open").unwrap().1;
    assert!(dialog.contains("WA rev on cases/1.in") && dialog.contains("&lt;b&gt;"), "{dialog}");
}

#[test]
fn the_players_slider_reaches_the_answer() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::new();
    for (name, input, ending) in [
        ("disks", DISKS, "1,10,0,0"),
        ("dust", "2 3 1 -1 1 2 -1 3 4", "-1,0,1,-1,0,3"),
        ("stones", "2 1 . . 1 1", "46,79"),
    ] {
        project.write("1.in", input).run(&format!("trace {name} 1.in --html page.html")).exits(0);
        let page = in_chromium(
            &project,
            "page.html",
            "slider.value = slider.max; slider.oninput(); document.body.append(`[${cells}]`)",
        );
        assert!(page.contains(&format!("[{ending}]")) && page.contains("Step 1,"), "{page}");
    }
}

#[test]
fn the_page_marks_the_subtask_that_breaks_an_expectation() {
    if lacks("chromium") {
        return;
    }
    let project = subtasks();
    let solution = format!("# @EXPECTED_GRADES@ AC AC\n{WRONG_AT_3}");
    project.write("p/submissions/partially_accepted/a.sh", solution);
    project.run("verify p --html page.html").exits(1);
    let page = in_chromium(&project, "page.html", "");
    assert!(page.contains(r#"class="bad alarm" title="secret/g2 is WA, not AC"><b>WA 0!</b>"#));
    assert_eq!(page.matches("<b>AC 30</b>").count(), 2);
}

#[test]
fn a_reused_pass_looks_like_a_pass() {
    if lacks("chromium") {
        return;
    }
    let project = TestProject::with_case("a", "a");
    project.write("cat.sh", "cat").run("-e cat.sh --reuse").exits(0);
    project.run("-e cat.sh --reuse --html page.html").exits(0);
    assert!(in_chromium(&project, "page.html", "").contains(r#"<td class="good">reused AC<"#));
}
