//! Markdown, for pull requests and step summaries.

use super::assessment::Assessment;
use super::style::Ink;
use super::table::{Cell, Column, Table};
use super::wording::{short_command, shown};
use super::{failure, grid, terminal};
use crate::config::Verbosity;
use crate::model::summary::{JobResult, RunKind, Status};
use crate::support::text::Printable;
use crate::support::units::counted;

const EXPLAINED: usize = 25;
const GRID_WIDTH: usize = 120;
const ROWS: usize = 500;
const RUN_HEADINGS: [&str; 5] = ["case", "engine", "verdict", "time", "memory"];
const CUT_SHORT: &str = "\n_Cut short to fit; the JSON summary has everything._\n";

/// Whole blocks are left out, from the end, to keep within `most_bytes`.
pub fn render(assessment: &Assessment, most_bytes: usize) -> String {
    let mut text = String::new();
    for block in blocks(assessment) {
        if text.len() + block.len() + CUT_SHORT.len() > most_bytes {
            return if text.is_empty() { text } else { text + CUT_SHORT };
        }
        text += &block;
    }
    text
}

fn blocks(assessment: &Assessment) -> Vec<String> {
    let summary = assessment.summary;
    let mark = if assessment.status() == Status::Passed { "✅" } else { "❌" };
    let title = terminal::last_line(assessment, None);
    let mut blocks = vec![format!("## {mark} caserun: {}\n", inert(title.trim_end()))];
    let mut remarks = assessment.conclusion.clone();
    remarks.extend(
        summary.baseline.iter().flat_map(|changes| terminal::since_baseline(changes, Ink::Plain)),
    );
    remarks.extend(
        assessment.warnings().take(EXPLAINED).map(|warning| format!("warning: {}", warning.text())),
    );
    if !assessment.boards.is_empty() {
        blocks.push(format!("\n{}", fenced(&grid::render(assessment, GRID_WIDTH))));
    }
    blocks.extend(assessment.tables.iter().flat_map(table));
    remarks.extend(assessment.remarks.iter().cloned());
    remarks.extend(terminal::faults(assessment));
    blocks.extend(remarks.iter().map(|line| format!("\n{}\n", inert(line))));
    for build in &summary.failed_builds {
        let log = fenced(&failure::quoted(&build.log, Ink::Plain));
        blocks.push(format!("\n**CE** {} failed to build\n\n{log}", inert(&build.engine)));
    }
    let failures = terminal::failures_to_explain(assessment, Verbosity::Normal);
    blocks.extend(
        failures.into_iter().take(EXPLAINED).map(|result| explanation(result, summary.kind)),
    );
    if assessment.boards.is_empty() {
        blocks.extend(jobs(assessment));
    }
    blocks
}

pub fn explanation(result: &JobResult, run: RunKind) -> String {
    let detail =
        fenced(&(failure::detail(result, Ink::Plain) + &failure::rerun(result, Ink::Plain)));
    format!(
        "\n**{}** {}: {}\n\n{detail}",
        result.verdict_text(),
        inert(&failure::subject(result, run)),
        inert(result.message())
    )
}

fn jobs(assessment: &Assessment) -> Vec<String> {
    let mut results = Vec::from_iter(&assessment.summary.results);
    let is_slower = |result: &JobResult| assessment.slower_jobs.contains_key(&result.job());
    results.sort_by_cached_key(|result| {
        (result.is_pass_or_known() && !is_slower(result), !result.known)
    });
    let (listed, others) = results.split_at(results.len().min(ROWS));
    let mut lines = table(
        &assessment
            .listing
            .as_ref()
            .map_or_else(|| usual_listing(listed), |listing| (listing.table)(listed)),
    );
    if !others.is_empty() {
        lines.push(format!("\n{} not listed.\n", counted(others.len(), "more case")));
    }
    lines
}

fn table(Table { title, columns, rows, legend }: &Table) -> Vec<String> {
    let line = |texts: Vec<String>| format!("| {} |\n", texts.join(" | "));
    let heading =
        |column: &Column| inert(format!("{} {}", column.heading, column.subheading).trim_end());
    let title = title.as_ref().map(|title| format!("\n**{}**\n", inert(&Printable::of(title))));
    let top = format!(
        "{}\n{}|{}\n",
        shown(title),
        line(columns.iter().map(heading).collect()),
        "---|".repeat(columns.len())
    );
    let rows = rows.iter().map(|cells| line(cells.iter().map(|cell| inert(&cell.text)).collect()));
    [top]
        .into_iter()
        .chain(rows)
        .chain(legend.iter().map(|legend| format!("\n{}\n", inert(legend))))
        .collect()
}

fn usual_listing(results: &[&JobResult]) -> Table {
    let row = |result: &&JobResult| {
        let (name, engine) = (result.name().to_string(), short_command(&result.engine));
        [
            name,
            engine,
            result.verdict_text(),
            shown(result.wall_ns),
            shown(result.peak_memory_bytes),
        ]
        .map(Cell::plain)
        .into()
    };
    Table {
        columns: RUN_HEADINGS.map(Column::left).into(),
        rows: results.iter().map(row).collect(),
        ..Table::default()
    }
}

/// Text in which nothing is markup, a link, a mention or an emoji code.
fn inert(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub finds mentions after it has undone escapes, so only a word joiner hides one.
            '@' => escaped.push_str("@&#8288;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '!' | '$' => {
                escaped.extend(['\\', character])
            }
            ':' | '/' if escaped.ends_with(':') => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A code block, with a fence longer than any run of backticks inside it.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let is_indented = text.lines().all(|line| line.starts_with("    "));
    let lines: String = text
        .lines()
        .map(|line| format!("{}\n", if is_indented { &line[4..] } else { line }))
        .collect();
    format!("{fence}text\n{lines}{fence}\n")
}
