//! Self-contained pages. Data goes in as JSON, and the scripts only ever set it as text.

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, json};

use super::style::Ink;
use super::table::{Table, TableRow, breach};
use super::{bench, github, shown, terminal, verification};
use crate::model::summary::{JobResult, RunKind, Status, Summary};
use crate::support::text::Printable;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Holds the place of the data, which is written straight to the file. No escaped text can hold it.
const DATA_MARK: &str = "<!--data-->";

pub fn page(
    title: &str,
    body: Markup,
    data: &impl Serialize,
    script: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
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
                script #data type="application/json" { (PreEscaped(DATA_MARK)) }
                script { (PreEscaped(script)) }
            }
        }
    };
    let page = page.into_string();
    let (before, after) = page.split_once(DATA_MARK).unwrap_or_default();
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    out.write_all(before.as_bytes())?;
    data.serialize(&mut Serializer::with_formatter(&mut out, InsideScript))?;
    writeln!(out, "{after}")?;
    out.flush()
}

/// JSON in which no string can end the element that holds it, or be taken for a CI command.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(text.replace('<', "\\u003c").replace("##[", github::IN_JSON).as_bytes())
    }
}

#[derive(Serialize)]
struct ReportData<'a> {
    #[serde(serialize_with = "one_row_at_a_time")]
    cases: &'a [JobResult],
    threshold: Option<f64>,
    grids: Vec<serde_json::Value>,
}

fn one_row_at_a_time<S: serde::Serializer>(
    results: &[JobResult],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(results.iter().map(row))
}

/// A table's rows, without their cells, which the page finds among the cases.
fn grid(table: &Table) -> serde_json::Value {
    let row = |row: &TableRow| {
        let solution = row.solution;
        json!({
            "engine": solution.engine, "name": table.name_of(row), "verdict": solution.verdict, "standing": row.standing(),
            "score": row.score(), "points": terminal::score_line(solution), "time": shown(row.longest_time()), "breach": breach(solution),
        })
    };
    json!({
        "title": table.package.map(verification::title),
        "remarks": table.package.map(|package| verification::remarks(package, Ink::Plain)).unwrap_or_default(),
        "cases": Vec::from_iter(table.cases.iter().map(Printable::of)),
        "rows": Vec::from_iter(table.rows.iter().map(row)),
    })
}

pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let slower = if summary.status() == Status::Slower { "slower, though " } else { "" };
    let title = format!("caserun: {slower}{}", terminal::tally(summary, Ink::Plain));
    let conclusion = bench::conclusion(summary, Ink::Plain).into_iter();
    let remarks = conclusion.chain(
        summary.baseline.iter().flat_map(|changes| terminal::since_baseline(changes, Ink::Plain)),
    );
    let body = html! {
        h1 { (title) }
        p.faint { (terminal::last_line(summary, None, Ink::Plain)) }
        div #overview {}
        div #grids {}
        @for line in summary.solutions.iter().filter(|_| summary.kind == RunKind::Single).filter_map(terminal::score_line) { p { (line) } }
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
    let tables = if summary.kind == RunKind::Single { Vec::new() } else { Table::all_of(summary) };
    let threshold = summary
        .bench
        .as_ref()
        .filter(|totals| totals.base.is_some())
        .map(|totals| totals.threshold_percent);
    page(
        &title,
        body,
        &ReportData {
            cases: &summary.results,
            threshold,
            grids: tables.iter().map(grid).collect(),
        },
        concat!(include_str!("page/report.js"), include_str!("page/grid.js")),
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
            "interval": timing.interval, "threshold": timing.threshold_percent,
            "outcome": outcome,
        })),
        "detail": case.verdict.is_failure().then(|| json!({
            "mismatch": case.mismatch, "stderr_mismatch": case.stderr_mismatch,
            "stderr": case.stderr, "dialogue": case.dialogue,
            "evidence": case.evidence, "rerun": case.rerun,
        })),
    })
}
