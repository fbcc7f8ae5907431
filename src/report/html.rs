//! Self-contained pages. Data goes in as JSON, and the scripts only ever set it as text.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use quick_xml::escape::escape;
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, json};

use super::style::Ink;
use super::table::{Table, TableRow, points};
use super::wording::{shown, value_text};
use super::{bench, bench_conclusion, github, subtasks, terminal, verification};
use crate::model::Notice;
use crate::model::summary::{Change, JobResult, Subtask, Summary};
use crate::model::value::rise;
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
    cases: &'a Summary,
    threshold: Option<f64>,
    grids: Vec<serde_json::Value>,
    /// The log of each engine that failed to build.
    logs: BTreeMap<&'a str, &'a [Printable]>,
}

fn one_row_at_a_time<S: serde::Serializer>(
    summary: &Summary,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let as_filed = summary.solutions.iter().filter(|own| own.as_expected() == Some(true));
    let as_filed: HashSet<&Printable> = as_filed.map(|own| &own.engine).collect();
    serializer
        .collect_seq(summary.results.iter().map(|case| row(case, as_filed.contains(&case.engine))))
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
            "built": row.how_built(),
            "score": row.score(),
            "rank": solution.relative.or(solution.score).unwrap_or(row.passed() as f64),
            "points": terminal::score_line(solution),
            "time": [row.longest_time(), shown(row.longest_time())],
            "subtasks": Vec::from_iter(solution.subtasks.iter().map(subtask_cell)),
            "unmet_expectation": solution.unmet_expectation(),
        })
    };
    let remarks = table.package.map(|package| verification::remarks(package, Ink::Plain));
    json!({
        "title": table.package.map(verification::title),
        "remarks": remarks.unwrap_or_default(),
        "cases": Vec::from_iter(table.cases.iter().map(Printable::of)),
        "headings": Vec::from_iter(table.cases.iter().map(|id| table.short_case(id))),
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
    lines.extend(bench_conclusion::lines(summary, Ink::Plain));
    if let Some(changes) = &summary.baseline {
        lines.extend(terminal::since_baseline(changes, Ink::Plain));
    }
    let mut markup = String::from_iter(lines.iter().map(|line| element("p", "", line)));
    for warning in summary.warnings().map(Notice::text).take(WARNINGS_SHOWN) {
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
    let title =
        format!("caserun: {}{}", change_in_title(summary), terminal::tally(summary, Ink::Plain));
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
            cases: summary,
            logs: summary.build_logs().into_iter().collect(),
            threshold,
            grids: tables.iter().map(grid).collect(),
        },
        concat!(include_str!("page/report.js"), include_str!("page/grid.js")),
        out,
    )
}

/// What a benchmark found, to go before the tally.
fn change_in_title(summary: &Summary) -> String {
    let Some(totals) = summary.comparison() else { return String::new() };
    let is_slower = |result: &&JobResult| result.change() == Some(Change::Slower);
    let (change, measure) = match (totals.change, summary.results.iter().find(is_slower)) {
        (Some(Change::Slower), _) => (Change::Slower, totals.measure),
        (_, Some(case)) => (Change::Slower, case.deciding_measure()),
        (Some(Change::Faster), None) => (Change::Faster, totals.measure),
        _ => return String::new(),
    };
    let link = if change == Change::Slower { "though" } else { "and" };
    format!("{}, {link} ", bench::verdict(change, measure))
}

/// Each figure goes as a number to sort by and as the text that other reports show. `is_as_filed`
/// says that its engine did just what a package expects of it.
fn row(case: &JobResult, is_as_filed: bool) -> serde_json::Value {
    let timing = case.timing.as_deref();
    let finding = case.finding(case.deciding_measure());
    let (base, new) =
        finding.map(|own| (own.base as f64, own.new as f64)).or(case.values()).unzip();
    let of_values = case.values().map(|(base, new)| rise(base, new).exp());
    let [_, base_text, new_text, ratio, interval, _, _, outcome] = bench::cells(case);
    let place = case.input_line.map(|_| format!("{}: ", case.place()));
    let message = place.unwrap_or_default() + case.message();
    json!({
        "id": case.name(), "engine": case.engine, "verdict": case.verdict, "known": case.known,
        "reused": case.reused,
        "as_filed": is_as_filed && !case.verdict.is_pass(),
        "message": message,
        "wall": [case.wall_ns, shown(case.wall_ns)],
        "cpu": [case.cpu_ns, shown(case.cpu_ns)],
        "memory": [case.peak_memory_bytes, shown(case.peak_memory_bytes)],
        "size": [case.input_bytes, shown(case.input_bytes)],
        "value": case.value.map(|value| (value, value_text(value))),
        "limit": case.time_limit_ns,
        "bench": timing.map(|timing| json!({
            "base": [base, base_text], "new": [new, new_text],
            "ratio": [timing.ratio.or(of_values), format!("{ratio} {interval}")],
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
