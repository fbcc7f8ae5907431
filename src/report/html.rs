//! Self-contained pages. Data goes in as JSON, and the scripts only ever set it as text.

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use serde_json::json;

use super::style::Ink;
use super::{bench, github, shown, terminal};
use crate::model::summary::{JobResult, Summary};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub fn page(
    title: &str,
    body: Markup,
    data: &impl Serialize,
    script: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    // `<` occurs only inside JSON strings, where this spelling means the same and ends no element.
    let data = serde_json::to_string(data)?.replace('<', "\\u003c").replace("##[", github::IN_JSON);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page/style.css"))) }
            }
            body {
                (body)
                noscript { "The rest of this page needs JavaScript." }
                script #data type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(script)) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let title = format!("caserun: {}", terminal::tally(summary, Ink::Plain));
    let conclusion = bench::conclusion(summary, Ink::Plain).into_iter();
    let remarks = conclusion.chain(
        summary.baseline.iter().flat_map(|changes| terminal::since_baseline(changes, Ink::Plain)),
    );
    let body = html! {
        h1 { (title) }
        p.faint { (terminal::last_line(summary, None, Ink::Plain)) }
        div #overview {}
        @for remark in remarks { p { (remark) } }
        @for warning in summary.warnings.iter().take(100) { p.caution { "warning: " (&**warning) } }
        @for build in &summary.failed_builds {
            h2.bad { (&*build.engine) " failed to build" }
            pre { @for line in &build.log { (&**line) "\n" } }
        }
        div #plots {}
        div.controls {
            input #filter type="search" placeholder="Filter by name, engine or message" aria-label="Filter cases";
            span #count .faint {}
        }
        div.scroll { table { thead { tr #headings {} } tbody #cases {} } }
        button #more hidden { "Show more" }
    };
    let cases: Vec<_> = summary.results.iter().map(row).collect();
    let threshold = summary
        .bench
        .as_ref()
        .filter(|totals| totals.base.is_some())
        .map(|totals| totals.threshold_percent);
    page(
        &title,
        body,
        &json!({ "threshold": threshold, "cases": cases }),
        include_str!("page/report.js"),
        out,
    )
}

/// Each figure goes as a number to sort by and as the text that other reports show.
fn row(case: &JobResult) -> serde_json::Value {
    let timing = case.timing.as_deref();
    let [_, base, _, ratio, interval, _, _, outcome] = bench::cells(case);
    json!({
        "id": case.name(), "engine": case.engine, "verdict": case.verdict, "message": case.message(),
        "wall": [case.wall_ns, shown(case.wall_ns)],
        "cpu": [case.cpu_ns, shown(case.cpu_ns)],
        "memory": [case.peak_memory_bytes, shown(case.peak_memory_bytes)],
        "size": [case.input_bytes, shown(case.input_bytes)],
        "limit": case.time_limit_ns,
        "bench": timing.map(|timing| json!({
            "base": [timing.base.as_ref().and_then(|base| base.cpu_ns), base],
            "ratio": [timing.ratio, format!("{ratio} {interval}")],
            "interval": timing.interval,
            "outcome": outcome,
        })),
        "detail": case.verdict.is_failure().then(|| json!({
            "mismatch": case.mismatch, "stderr_mismatch": case.stderr_mismatch,
            "stderr": case.stderr, "dialogue": case.dialogue,
            "rerun": case.rerun,
        })),
    })
}
