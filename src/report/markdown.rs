//! Markdown, for pull requests and step summaries.

use super::style::Ink;
use super::wording::{short_command, shown};
use super::{bench, bench_conclusion, failure, grid, terminal};
use crate::config::Verbosity;
use crate::model::summary::{Change, JobResult, RunKind, Status, Summary};
use crate::support::units::counted;

const EXPLAINED: usize = 25;
const GRID_WIDTH: usize = 120;
const ROWS: usize = 500;
const RUN_HEADINGS: [&str; 5] = ["case", "engine", "verdict", "time", "memory"];
const CUT_SHORT: &str = "\n_Cut short to fit; the JSON summary has everything._\n";

/// Whole blocks are left out, from the end, to keep within `most_bytes`.
pub fn render(summary: &Summary, most_bytes: usize) -> String {
    let mut text = String::new();
    for block in blocks(summary) {
        if text.len() + block.len() + CUT_SHORT.len() > most_bytes {
            return if text.is_empty() { text } else { text + CUT_SHORT };
        }
        text += &block;
    }
    text
}

fn blocks(summary: &Summary) -> Vec<String> {
    let mark = if summary.status() == Status::Passed { "✅" } else { "❌" };
    let title = terminal::last_line(summary, None, Ink::Plain);
    let mut blocks = vec![format!("## {mark} caserun: {}\n", inert(title.trim_end()))];
    let mut remarks = bench_conclusion::lines(summary, Ink::Plain);
    remarks.extend(
        summary.baseline.iter().flat_map(|changes| terminal::since_baseline(changes, Ink::Plain)),
    );
    remarks.extend(
        summary.warnings().take(EXPLAINED).map(|warning| format!("warning: {}", warning.text())),
    );
    if summary.kind.is_table() {
        blocks.push(format!("\n{}", fenced(&grid::render(summary, GRID_WIDTH, Ink::Plain))));
    }
    remarks.extend(terminal::score_lines(summary));
    remarks.extend(terminal::faults(summary, Ink::Plain));
    blocks.extend(remarks.iter().map(|line| format!("\n{}\n", inert(line))));
    for build in &summary.failed_builds {
        let log = fenced(&failure::quoted(&build.log, Ink::Plain));
        blocks.push(format!("\n**CE** {} failed to build\n\n{log}", inert(&build.engine)));
    }
    let failures = terminal::failures_to_explain(summary, Verbosity::Normal);
    blocks.extend(
        failures.into_iter().take(EXPLAINED).map(|result| explanation(result, summary.kind)),
    );
    if !summary.kind.is_table() {
        blocks.extend(table(summary));
    }
    blocks
}

fn explanation(result: &JobResult, run: RunKind) -> String {
    let detail =
        fenced(&(failure::detail(result, Ink::Plain) + &failure::rerun(result, Ink::Plain)));
    format!(
        "\n**{}** {}: {}\n\n{detail}",
        result.verdict_text(),
        inert(&failure::subject(result, run)),
        inert(result.message())
    )
}

fn table(summary: &Summary) -> Vec<String> {
    let is_bench = summary.bench.is_some();
    let mut results = Vec::from_iter(&summary.results);
    results.sort_by_key(|result| {
        (result.is_pass_or_known() && result.change() != Some(Change::Slower), !result.known)
    });
    let mut lines = vec![heading_rows(if is_bench { &bench::HEADINGS } else { &RUN_HEADINGS })];
    for result in results.iter().take(ROWS) {
        lines.push(if is_bench { row(&bench::cells(result)) } else { row(&run_cells(result)) });
    }
    if results.len() > ROWS {
        lines.push(format!("\n{} not listed.\n", counted(results.len() - ROWS, "more case")));
    }
    lines
}

fn run_cells(result: &JobResult) -> [String; 5] {
    [
        result.name().to_string(),
        short_command(&result.engine),
        result.verdict_text(),
        shown(result.wall_ns),
        shown(result.peak_memory_bytes),
    ]
}

fn heading_rows(headings: &[impl AsRef<str>]) -> String {
    format!("\n{}|{}\n", row(headings), "---|".repeat(headings.len()))
}

fn row(cells: &[impl AsRef<str>]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| inert(cell.as_ref()))).join(" | "))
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
