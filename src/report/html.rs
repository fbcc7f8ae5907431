//! Self-contained pages. Data goes in as JSON, and the scripts only ever set it as text.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, json};

use super::assessment::Assessment;
use super::board::{Board, BoardRow};
use super::style::{ALARM, BAD, CAUTION, FAINT, GOOD, Ink};
use super::table::{Cell, Column, Table};
use super::wording::{escape, shown, value_text};
use super::{github, terminal};
use crate::model::Notice;
use crate::model::summary::{Changes, JobResult};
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
    cases: &'a Assessment<'a>,
    tables: Vec<serde_json::Value>,
    /// One for each script that a feature has added.
    additions: Vec<&'a serde_json::Value>,
    grids: Vec<serde_json::Value>,
    /// The log of each engine that failed to build.
    logs: BTreeMap<&'a str, &'a [Printable]>,
}

fn one_row_at_a_time<S: serde::Serializer>(
    assessment: &Assessment,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let as_expected = assessment.rows().filter(|row| row.is_as_expected());
    let as_expected: HashSet<&Printable> = as_expected.map(|row| &row.solution.engine).collect();
    let marks = assessment.summary.baseline.as_ref().map(Changes::marks).unwrap_or_default();
    serializer.collect_seq(
        assessment
            .summary
            .results
            .iter()
            .map(|case| row(case, as_expected.contains(&case.engine), marks.of(case))),
    )
}

/// A board's rows, without their cells, which the page finds among the cases.
fn grid(board: &Board) -> serde_json::Value {
    let row = |row: &BoardRow| {
        json!({
            "engine": row.solution.engine,
            "name": row.name,
            "verdict": row.solution.verdict,
            "check_mark": row.check_mark(),
            "note": row.note,
            "score": row.score.text,
            "score_tip": row.score.tip,
            "rank": row.rank.unwrap_or(row.passed()), "passed": row.passed(),
            "time": [row.longest_time(), shown(row.longest_time())],
            "complaint": row.complaint(),
        })
    };
    json!({
        "title": board.title,
        "remarks": board.remarks,
        "cases": Vec::from_iter(board.cases.iter().map(Printable::of)),
        "headings": Vec::from_iter(board.cases.iter().map(|id| board.short_case(id))),
        "table": board.table.as_ref().map(table),
        "rows": Vec::from_iter(board.rows.iter().map(row)),
    })
}

fn table(Table { title, columns, rows, legend }: &Table) -> serde_json::Value {
    let looks = [
        (GOOD, "good"),
        (BAD, "bad"),
        (ALARM, "bad alarm"),
        (CAUTION, "caution"),
        (FAINT, "faint"),
    ];
    let cell = |Cell { text, style, detail, tip, is_foreseen }: &Cell| {
        let look = looks.iter().find(|(known, _)| known == style).map(|(_, look)| *look);
        json!({ "text": text, "look": if *is_foreseen { Some("expected") } else { look }, "detail": detail, "tip": tip })
    };
    let column = |column: &Column| json!([column.heading, column.subheading, column.is_of_figures]);
    json!({
        "title": title,
        "columns": Vec::from_iter(columns.iter().map(column)),
        "rows": Vec::from_iter(rows.iter().map(|cells| Vec::from_iter(cells.iter().map(cell)))),
        "legend": legend,
    })
}

fn remarks(assessment: &Assessment) -> String {
    let summary = assessment.summary;
    let mut lines =
        [&assessment.remarks[..], &terminal::faults(assessment), &assessment.conclusion].concat();
    if let Some(changes) = &summary.baseline {
        lines.extend(terminal::since_baseline(changes, Ink::Plain));
    }
    let mut markup = String::from_iter(lines.iter().map(|line| element("p", "", line)));
    for warning in assessment.warnings().map(Notice::text).take(WARNINGS_SHOWN) {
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

pub fn write(assessment: &Assessment, out: &mut dyn Write) -> io::Result<()> {
    let added =
        Vec::from_iter(assessment.page_scripts.iter().map(|script| script(assessment.summary)));
    let title = format!("caserun: {}", terminal::tally(assessment));
    let body = format!(
        include_str!("page/report.html"),
        last_line = escape(terminal::last_line(assessment, None)),
        remarks = remarks(assessment)
    );
    let data = ReportData {
        cases: assessment,
        logs: assessment.summary.build_logs().into_iter().collect(),
        grids: assessment.boards.iter().map(grid).collect(),
        tables: assessment.tables.iter().map(table).collect(),
        additions: added.iter().map(|script| &script.data).collect(),
    };
    let core = concat!(include_str!("page/report.js"), include_str!("page/grid.js"));
    let functions = Vec::from_iter(added.iter().map(|script| script.code)).join(",");
    page(&title, &body, &data, &format!("{core}start([{functions}]);"), out)
}

/// Each figure goes as a number to sort by and as the text that other reports show. `is_foreseen`
/// says that its engine did just what was expected of it, and `since` what is new since the baseline.
fn row(case: &JobResult, is_foreseen: bool, since: Option<&str>) -> serde_json::Value {
    let place = case.input_line.map(|_| format!("{}: ", case.place()));
    let message = place.unwrap_or_default() + case.message();
    let failure = if case.flaky {
        case.failed_runs.first()
    } else {
        Some(case).filter(|case| case.verdict.is_failure())
    };
    json!({
        "id": case.name(), "engine": case.engine, "verdict": case.verdict, "known": case.known,
        "reused": case.reused, "flaky": case.flaky, "since": since,
        "foreseen": is_foreseen && !case.verdict.is_pass(),
        "message": message,
        "wall": [case.wall_ns, shown(case.wall_ns)],
        "cpu": [case.cpu_ns, shown(case.cpu_ns)],
        "memory": [case.peak_memory_bytes, shown(case.peak_memory_bytes)],
        "size": [case.input_bytes, shown(case.input_bytes)],
        "value": case.value.map(|value| (value, value_text(value))),
        "limit": case.time_limit_ns,

        "detail": failure.map(|failure| json!({
            "mismatch": failure.mismatch, "stderr_mismatch": failure.stderr_mismatch, "files": failure.files, "stderr": failure.stderr,
            "dialogue": failure.dialogue, "evidence": failure.evidence, "rerun": failure.rerun,
        })),
    })
}
