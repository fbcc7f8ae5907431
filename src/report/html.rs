//! Self-contained pages. Data goes in as JSON, and the scripts only ever set it as text.

use std::io::{self, Write};

use quick_xml::escape::escape;
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, json};

use super::style::Ink;
use super::table::{Table, TableRow, points, unmet_expectation};
use super::wording::{shown, value_text};
use super::{bench, github, subtasks, terminal, verification};
use crate::model::summary::{JobResult, Status, Subtask, Summary};
use crate::support::text::Printable;

const WARNINGS_SHOWN: usize = 100;

/// `body` is markup, in which any text has been through [`escape`].
pub fn page(
    title: &str,
    body: &str,
    data: &impl Serialize,
    script: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    write!(
        out,
        include_str!("page/head.html"),
        title = escape(title),
        style = include_str!("page/style.css"),
        body = body
    )?;
    write!(out, r#"<script id="data" type="application/json">"#)?;
    data.serialize(&mut Serializer::with_formatter(&mut out, InsideScript))?;
    writeln!(out, "</script><script>{script}</script></body></html>")?;
    out.flush()
}

/// An element that holds nothing but text.
fn element(tag: &str, class: &str, text: &str) -> String {
    format!(r#"<{tag} class="{class}">{}</{tag}>"#, escape(text))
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
            "engine": solution.engine,
            "name": table.name_of(row),
            "verdict": solution.verdict,
            "check_mark": row.check_mark(),
            "score": row.score(),
            "points": terminal::score_line(solution),
            "time": shown(row.longest_time()),
            "subtasks": Vec::from_iter(solution.subtasks.iter().map(subtask_cell)),
            "unmet_expectation": unmet_expectation(solution),
        })
    };
    let remarks = table.package.map(|package| verification::remarks(package, Ink::Plain));
    json!({
        "title": table.package.map(verification::title),
        "remarks": remarks.unwrap_or_default(),
        "cases": Vec::from_iter(table.cases.iter().map(Printable::of)),
        "subtasks": Vec::from_iter(subtasks::of(table).iter().map(subtask_heading)),
        "rows": Vec::from_iter(table.rows.iter().map(row)),
    })
}

fn subtask_heading(subtask: &Subtask) -> serde_json::Value {
    let most = subtask.group.max_score.filter(|&most| most != 0.0);
    json!({ "name": subtasks::short_name(subtask), "points": most.map(|most| points(Some(most))) })
}

fn subtask_cell(cell: &Subtask) -> serde_json::Value {
    json!({
        "text": subtasks::cell_text(cell), "verdict": cell.verdict, "time": shown(cell.cpu_ns),
        "is_partial": subtasks::is_partial(cell), "unmet": cell.unmet,
    })
}

fn remarks(summary: &Summary) -> String {
    let mut lines = terminal::score_lines(summary);
    lines.extend(terminal::faults(summary, Ink::Plain));
    lines.extend(bench::conclusion(summary, Ink::Plain));
    if let Some(changes) = &summary.baseline {
        lines.extend(terminal::since_baseline(changes, Ink::Plain));
    }
    let mut markup = String::from_iter(lines.iter().map(|line| element("p", "", line)));
    for warning in summary.warnings.iter().take(WARNINGS_SHOWN) {
        markup += &element("p", "caution", &format!("warning: {warning}"));
    }
    for build in &summary.failed_builds {
        markup += &element("h2", "bad", &format!("{} failed to build", build.engine));
        markup += &element(
            "pre",
            "",
            &String::from_iter(build.log.iter().map(|line| format!("{line}\n"))),
        );
    }
    markup
}

pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let slower = if summary.status() == Status::Slower { "slower, though " } else { "" };
    let title = format!("caserun: {slower}{}", terminal::tally(summary, Ink::Plain));
    let body = format!(
        include_str!("page/report.html"),
        last_line = escape(terminal::last_line(summary, None, Ink::Plain)),
        remarks = remarks(summary)
    );
    let tables = if summary.kind.is_table() { Table::all_of(summary) } else { Vec::new() };
    let threshold = summary.comparison().map(|totals| totals.threshold_percent);
    page(
        &title,
        &body,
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
    let base_cpu = timing.and_then(|timing| timing.base.as_ref()?.cpu_ns);
    let [_, _, _, ratio, interval, _, _, outcome] = bench::cells(case);
    let place = case.input_line.map(|_| format!("{}: ", case.place()));
    let message = place.unwrap_or_default() + case.message();
    json!({
        "id": case.name(), "engine": case.engine, "verdict": case.verdict, "known": case.known,
        "message": message,
        "wall": [case.wall_ns, shown(case.wall_ns)],
        "cpu": [case.cpu_ns, shown(case.cpu_ns)],
        "memory": [case.peak_memory_bytes, shown(case.peak_memory_bytes)],
        "size": [case.input_bytes, shown(case.input_bytes)],
        "value": case.value.map(|value| (value, value_text(value))),
        "limit": case.time_limit_ns,
        "bench": timing.map(|timing| json!({
            "base": [base_cpu, shown(base_cpu)],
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
