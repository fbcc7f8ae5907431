//! A benchmark's figures in words, and as a terminal table.

use super::shown;
use super::style::{self, BAD, CAUTION, FAINT, STRONG, column_width, padded, paint};
use crate::summary::{BenchTotals, CaseResult, Change, Summary};
use crate::units::counted;

pub const HEADINGS: [&str; 8] =
    ["case", "base", "new", "ratio", "95% interval", "base memory", "new memory", "change"];

/// A case's text under each of the headings.
pub fn cells(case: &CaseResult) -> [String; 8] {
    let timing = case.timing.as_deref();
    let base = timing.and_then(|timing| timing.base.as_ref());
    let outcome = match base {
        _ if !case.verdict.is_pass() => case.verdict.to_string(),
        Some(base) if !base.verdict.is_pass() => format!("base {}", base.verdict),
        _ => shown(case.change()),
    };
    [
        case.name().to_string(),
        shown(base.and_then(|base| base.cpu_ns)),
        shown(case.cpu_ns),
        shown(timing.and_then(|timing| timing.ratio).map(times)),
        shown(timing.and_then(|timing| timing.interval).map(interval)),
        shown(base.and_then(|base| base.peak_memory_bytes)),
        shown(case.peak_memory_bytes),
        outcome,
    ]
}

fn figure(ratio: f64) -> String {
    format!("{ratio:.*}", if ratio < 0.1 { 4 } else { 2 })
}

fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

fn interval([low, high]: [f64; 2]) -> String {
    format!("{}–{}", figure(low), figure(high))
}

/// Why a case counts as a regression, if it does.
pub fn slowdown(case: &CaseResult) -> Option<String> {
    (case.change() == Some(Change::Slower)).then(|| {
        let [_, base, new, ratio, interval, ..] = cells(case);
        format!("slower: {new} against {base}, {ratio} ({interval})")
    })
}

/// Whether a reader who is shown only some cases should see this one.
pub fn stands_out(case: &CaseResult) -> bool {
    case.change() != Some(Change::Same)
}

pub fn table<'a>(cases: impl Iterator<Item = &'a CaseResult>) -> String {
    let rows: Vec<_> = cases.map(|case| (case, cells(case))).collect();
    let used: Vec<usize> =
        (0..HEADINGS.len()).filter(|&at| rows.iter().any(|row| !row.1[at].is_empty())).collect();
    let widths: Vec<_> = used
        .iter()
        .map(|&at| column_width(rows.iter().map(|row| &*row.1[at]).chain([HEADINGS[at]])))
        .collect();
    let line = |cells: [&str; 8], colour| {
        let cell = |(&at, &width): (&usize, &usize)| match at {
            0 => format!("  {}", padded(cells[at], width)),
            7 => format!("  {}", paint(colour, cells[at])),
            _ => format!("  {:>width$}", cells[at]),
        };
        String::from_iter(used.iter().zip(&widths).map(cell)).trim_end().to_owned()
    };
    let mut text =
        if rows.is_empty() { String::new() } else { paint(FAINT, line(HEADINGS, FAINT)) + "\n" };
    for (case, cells) in &rows {
        let colour = case
            .change()
            .map_or(if case.verdict.is_pass() { CAUTION } else { BAD }, style::of_change);
        text += &(line(cells.each_ref().map(String::as_str), colour) + "\n");
    }
    text
}

/// What the base got wrong, the suite's ratio, and what the run could have seen.
pub fn conclusion(summary: &Summary) -> Vec<String> {
    let Some(totals @ BenchTotals { base: Some(base), .. }) = &summary.bench else {
        return Vec::new();
    };
    let base_failure = |case: &CaseResult| {
        let base = case.timing.as_ref()?.base.as_ref().filter(|base| !base.verdict.is_pass())?;
        Some(format!(
            "{} {} on {}: {}",
            paint(CAUTION, "not compared: the base got"),
            base.verdict,
            case.name(),
            base.message.as_deref().unwrap_or_default()
        ))
    };
    let mut lines: Vec<_> = summary.cases.iter().filter_map(base_failure).take(10).collect();
    let (Some(change), Some(ratio), Some(range)) = (totals.change, totals.ratio, totals.interval)
    else {
        lines.push(paint(BAD, format!("no case could be compared with {base}")));
        return lines;
    };
    let count = |change| summary.cases.iter().filter(|case| case.change() == Some(change)).count();
    let changes = [Change::Slower, Change::Faster, Change::Inconclusive, Change::Same]
        .into_iter()
        .filter(|&change| count(change) > 0);
    let tally: Vec<_> = changes
        .map(|change| paint(style::of_change(change), format!("{} {change}", count(change))))
        .collect();
    lines.push(format!(
        "{} against {base}: {}",
        counted(totals.compared, "case"),
        tally.join(", ")
    ));
    lines.push(format!(
        "geometric mean {} (99% interval {}): {}",
        paint(STRONG, times(ratio)),
        interval(range),
        paint(style::of_change(change), change)
    ));
    let thresholds =
        summary.cases.iter().filter_map(|case| case.timing.as_ref()?.threshold_percent);
    let short =
        thresholds.filter(|&percent| percent > 2.0 * totals.threshold_percent.max(1.0)).count();
    if short > 0 {
        lines.push(format!(
            "{} so short that start-up noise raises the threshold",
            counted(short, "case")
        ));
    }
    if let (Some(case), Some(suite)) = (totals.detectable_percent, totals.suite_detectable_percent)
    {
        let threshold = totals.threshold_percent;
        lines.push(format!("smallest change this run could have seen: {case:.0}% in a typical case, {suite:.0}% across the suite (threshold {threshold}%)"));
    }
    lines
}

/// The slowdown of the suite as a whole, if one was confirmed.
pub fn suite_slowdown(summary: &Summary) -> Option<String> {
    let totals = summary.bench.as_ref().filter(|totals| totals.change == Some(Change::Slower))?;
    Some(format!(
        "the suite is slower: geometric mean {} ({})",
        times(totals.ratio?),
        interval(totals.interval?)
    ))
}
