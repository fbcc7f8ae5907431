//! Markdown, for pull requests and step summaries.

use super::style::unpainted;
use super::{bench, failure, shown, terminal};
use crate::summary::{CaseResult, Status, Summary};
use crate::units::counted;
use crate::verdict::Verdict;

const EXPLAINED: usize = 25;
const ROWS: usize = 500;

/// Whole blocks are left out, from the end, to keep within `most_bytes`.
pub fn render(summary: &Summary, most_bytes: usize) -> String {
    const CUT: &str = "\n_Cut short to fit; the JSON summary has everything._\n";
    let mut text = String::new();
    for block in blocks(summary) {
        if text.len() + block.len() + CUT.len() > most_bytes {
            return if text.is_empty() { text } else { text + CUT };
        }
        text += &block;
    }
    text
}

fn blocks(summary: &Summary) -> Vec<String> {
    let mark = if summary.status() == Status::Passed { "✅" } else { "❌" };
    let mut blocks = vec![format!(
        "## {mark} caserun: {}\n",
        inert(terminal::last_line(summary, None).trim_end())
    )];
    let conclusion = bench::conclusion(summary).into_iter();
    let warnings =
        summary.warnings.iter().take(EXPLAINED).map(|warning| format!("warning: {warning}"));
    let remarks = conclusion
        .chain(summary.baseline.iter().flat_map(terminal::since_baseline))
        .chain(warnings);
    blocks.extend(remarks.map(|line| format!("\n{}\n", inert(&line))));
    for build in &summary.failed_builds {
        blocks.push(format!(
            "\n**CE** {} failed to build\n\n{}",
            inert(&build.engine),
            fenced(&failure::quoted("", &build.log))
        ));
    }
    for case in
        summary.failures().filter(|case| case.verdict != Verdict::BuildFailed).take(EXPLAINED)
    {
        let detail = format!("{}    rerun: {}\n", failure::detail(case), case.rerun());
        blocks.push(format!(
            "\n**{}** {}: {}\n\n{}",
            case.verdict,
            inert(&case.name()),
            inert(case.message()),
            fenced(&detail)
        ));
    }
    blocks.extend(table(summary));
    blocks
}

fn table(summary: &Summary) -> Vec<String> {
    let is_bench = summary.bench.is_some();
    let headings: &[&str] =
        if is_bench { &bench::HEADINGS } else { &["case", "engine", "verdict", "time", "memory"] };
    let cells = |case: &CaseResult| match is_bench {
        true => bench::cells(case).into(),
        false => vec![
            case.name().to_string(),
            case.engine.to_string(),
            case.verdict.to_string(),
            shown(case.wall_ns),
            shown(case.peak_memory_bytes),
        ],
    };
    let mut cases = Vec::from_iter(&summary.cases);
    cases.sort_by_key(|case| case.verdict.is_pass() && bench::slowdown(case).is_none());
    let mut lines =
        vec![format!("\n| {} |\n|{}\n", headings.join(" | "), "---|".repeat(headings.len()))];
    let row = |case: &&CaseResult| {
        format!("| {} |\n", Vec::from_iter(cells(case).iter().map(|cell| inert(cell))).join(" | "))
    };
    lines.extend(cases.iter().take(ROWS).map(row));
    lines.extend(
        (cases.len() > ROWS)
            .then(|| format!("\n{} not listed.\n", counted(cases.len() - ROWS, "more case"))),
    );
    lines
}

/// Text in which nothing is markup, a link, a mention or an emoji code.
fn inert(text: &str) -> String {
    let mut escaped = String::new();
    for character in unpainted(text).chars() {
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

fn fenced(text: &str) -> String {
    let text = unpainted(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let lines: String = text
        .lines()
        .map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)))
        .collect();
    format!("{fence}text\n{lines}{fence}\n")
}
