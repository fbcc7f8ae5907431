//! Reports, shards and baselines.

use quick_xml::events::Event;

use crate::sandbox::*;

const HOSTILE: &[u8] = b"::error::x\n</script><script>document.title='owned'</script>]]>|```\n\x1b[2J\0\xff ##[error]x <!--\n";

fn hostile() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .case("cases/<img src=x>|@a\n::warning::##[error]", HOSTILE, "a\nb\nc\n")
        .script("sol", "tee /dev/stderr");
    sandbox
}

#[test]
fn hostile_output_leaves_every_format_valid_and_inert() {
    let sandbox = hostile();
    let ran = sandbox.shell("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=step caserun -e ./sol --json j --junit x --markdown m --html h").exits(1);
    for text in
        [ran.text(), sandbox.read("j"), sandbox.read("x"), sandbox.read("m"), sandbox.read("h")]
    {
        assert!(!text.contains(['\x1b', '\0', '\u{fffd}']), "{text}");
    }
    let commands: Vec<_> = ran
        .stdout
        .lines()
        .chain(ran.stderr.lines())
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        commands.len() == 1
            && commands[0].starts_with("::error file=cases/")
            && !ran.text().contains("##["),
        "{commands:?}"
    );
    assert_eq!(sandbox.json("j")["totals"]["failed"], 1);

    let xml = sandbox.read("x");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&xml), 0);
    while let event @ (Event::Decl(_)
    | Event::Start(_)
    | Event::End(_)
    | Event::Text(_)
    | Event::GeneralRef(_)) = reader.read_event().unwrap()
    {
        elements += usize::from(matches!(event, Event::Start(_)));
    }
    assert!(elements == 4 && !xml.contains("]]>") && xml.contains("failures=\"1\""), "{xml}");

    let markdown = sandbox.read("m");
    let outside_code: String = markdown.split("````").step_by(2).collect();
    assert!(!outside_code.contains('<') && !outside_code.contains("@a"), "{markdown}");
    assert_eq!(markdown.lines().last().unwrap().replace("\\|", "").matches('|').count(), 6);
    assert_eq!(sandbox.read("step").trim(), markdown.trim());
    assert_eq!(sandbox.read("h").matches("</script>").count(), 2);
}

/// The page's body after its scripts, and `actions`, have run.
fn in_chromium(sandbox: &Sandbox, page: &str, actions: &str) -> String {
    let watcher =
        "<script>onerror = (message) => document.body.append('BROKEN ' + message)</script>";
    let tidy = "document.querySelectorAll('script').forEach((script) => script.remove())";
    let driven = sandbox
        .read(page)
        .replace("<body>", &format!("<body>{watcher}"))
        .replace("</body>", &format!("<script>{actions};{tidy}</script></body>"));
    let flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-quic";
    let script = format!(
        "chromium {flags} $([ $(id -u) = 0 ] && echo --no-sandbox) --user-data-dir=profile --dump-dom \"file://$PWD/driven.html\""
    );
    sandbox.write("driven.html", driven).shell(&script).exits(0).omits("BROKEN").stdout
}

#[test]
fn the_page_sorts_filters_and_plots_ten_thousand_cases() {
    if lacks("chromium") {
        return;
    }
    let sandbox = hostile();
    sandbox.run("-e ./sol").exits(1);
    let mut summary = sandbox.summary();
    let case = |n: u64| serde_json::json!({ "id": format!("n/{n}.in"), "verdict": "AC", "cpu_ns": n, "input_bytes": n });
    summary["cases"].as_array_mut().unwrap().extend((1..10_000).map(case));
    sandbox.write("s.json", summary.to_string()).run("report s.json --html page.html").exits(1);
    let page = in_chromium(&sandbox, "page.html", "");
    assert!(
        page.contains("10000 of 10000 cases")
            && page.contains("&lt;/script&gt;")
            && !page.contains("<img")
            && !page.contains("<title>owned")
    );
    assert_eq!((page.matches("<svg").count(), page.matches("class=\"case\"").count()), (2, 200));
    let actions = "filter.value = 'n/999'; filter.oninput(); [...headings.querySelectorAll('button')].find((b) => b.textContent == 'CPU').click()";
    let page = in_chromium(&sandbox, "page.html", actions);
    assert!(
        page.contains("11 of 10000 cases")
            && page.find("<td class=\"\">n/9999.in").unwrap()
                < page.find("<td class=\"\">n/999.in").unwrap()
    );
}

#[test]
fn the_players_slider_reaches_the_answer() {
    if lacks("chromium") {
        return;
    }
    let sandbox = Sandbox::new();
    for (name, input, ending) in [
        ("disks", DISKS, "1,10,0,0"),
        ("dust", "2 3 1 -1 1 2 -1 3 4", "-1,0,1,-1,0,3"),
        ("stones", "2 1 . . 1 1", "46,79"),
    ] {
        sandbox.write("1.in", input).run(&format!("trace {name} 1.in --html page.html")).exits(0);
        let page = in_chromium(
            &sandbox,
            "page.html",
            "slider.value = slider.max; slider.oninput(); document.body.append(`[${cells}]`)",
        );
        assert!(page.contains(&format!("[{ending}]")) && page.contains("Step 1,"), "{page}");
    }
}

#[test]
fn github_gets_no_more_than_it_will_show() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|number| _ = sandbox.case(&format!("cases/disks/{number}"), DISKS, "0"));
    sandbox.write("step", "x".repeat((1 << 20) - 2000));
    let ran = sandbox
        .shell("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=step caserun --json -")
        .exits(1)
        .says("21 more failures");
    assert_eq!(ran.stderr.matches("::error ").count(), 10);
    assert!(serde_json::from_str::<serde_json::Value>(&ran.stdout).is_ok());
    assert!(sandbox.read("step").len() <= 1 << 20 && sandbox.read("step").contains("30 failed"));
}

#[test]
fn a_report_never_overwrites_the_users_files() {
    let sandbox = Sandbox::with_case("in", "in");
    sandbox
        .case("other/2", "in", "in")
        .write("caserun.toml", "")
        .write("sol.cpp", "")
        .script("sol", "touch ran; cat")
        .shell("ln -s cases/1.out link");
    for path in [
        "cases/1.in",
        "./cases/../cases/1.out",
        "other/2.out",
        "link",
        "caserun.toml",
        "sol.cpp",
        "sol",
        "cases",
        "a --html a",
    ] {
        sandbox.run(&format!("-e ./sol --json {path}")).exits(2);
    }
    sandbox.run("bench -e cat --base ./sol --json sol").exits(2);
    sandbox.run("-e ./sol --junit .caserun/summary.json").exits(2);
    assert!(sandbox.read("cases/1.in") == "in" && !sandbox.path("ran").exists());
    sandbox.run("-e ./sol --json out/report.json").exits(0);
    sandbox.run("-e ./sol --json out/report.json --baseline out/report.json").exits(0);
    sandbox.run("-e ./sol --html out/report.json --baseline out/report.json").exits(2);
}

#[test]
fn shards_merge_to_one_run_and_only_if_they_belong_together() {
    let sandbox = Sandbox::new();
    (0..11).for_each(|number| {
        _ = sandbox.case(&format!("cases/{number}"), "a", if number % 4 == 0 { "b" } else { "a" })
    });
    let verdicts = |name| {
        Vec::from_iter(
            sandbox.json(name)["cases"]
                .as_array()
                .unwrap()
                .iter()
                .map(|case| format!("{} {}", case["id"], case["verdict"])),
        )
    };
    sandbox.shell("caserun -e cat --json all; for k in 1 2 3; do caserun -e cat --shard $k/3 --json $k.json; done");
    sandbox.run("report 3.json 1.json 2.json --json merged").exits(1);
    assert_eq!(verdicts("merged"), verdicts("all"));
    sandbox.run("report 1.json 3.json").exits(2).says("missing shard 2/3");
    sandbox.run("report 1.json 2.json 2.json 3.json").exits(2).says("twice");
    for different in ["--shard 3/4", "--shard 3/3 -t 1", "--shard 3/3 --filter '[1-9]'"] {
        sandbox.run(&format!("-e cat {different} --json 3.json"));
        sandbox.run("report 1.json 2.json 3.json").exits(2).says("not shards of one run");
    }
}

#[test]
fn a_baseline_lists_what_changed() {
    let sandbox = Sandbox::with_case("a", "a");
    sandbox.case("cases/2", "a", "b").case("cases/3", "a", "a").run("-e cat --json old.json");
    sandbox
        .write("cases/1.out", "b")
        .write("cases/2.out", "a")
        .shell("mv cases/3.in cases/4.in; mv cases/3.out cases/4.out");
    let ran = sandbox
        .run("-e cat --baseline old.json")
        .exits(1)
        .says("newly failing (1): cases/1.in")
        .says("fixed (1): cases/2.in");
    ran.says("added (1): cases/4.in").says("gone (1): cases/3.in");
}

#[test]
fn format_1_always_opens_whole_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::new();
    for (name, code) in [("run", 1), ("bench", 3)] {
        let fixture = format!("{ROOT}/tests/fixtures/format-1-{name}.json");
        sandbox
            .run(&format!("report '{fixture}' --json again --junit x --markdown m --html h"))
            .exits(code);
        assert_holds(&sandbox.json("again"), &sandbox.json(&fixture));
    }
    sandbox
        .write(
            "least",
            r#"{"format":1,"later":true,"cases":[{"id":"a.in","verdict":"AC","later":1}]}"#,
        )
        .run("report least")
        .exits(0);
    sandbox
        .write("newer", r#"{"format":2,"cases":7}"#)
        .run("report newer")
        .exits(2)
        .says("format 2");
}

/// Later releases may add fields, but not lose or change one.
fn assert_holds(new: &serde_json::Value, old: &serde_json::Value) {
    use serde_json::Value::{Array, Number, Object};
    match old {
        Object(fields) => fields.iter().for_each(|(name, value)| assert_holds(&new[name], value)),
        Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&new[at], item))
        }
        Number(number) => assert!((new.as_f64().unwrap() - number.as_f64().unwrap()).abs() < 1e-9),
        _ => assert_eq!(new, old),
    }
}
