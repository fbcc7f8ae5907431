//! A benchmark's figures in words, and as a table.

use super::timing::{Change, Measure, style_of};
use super::totals::{BenchTotals, Candidate};
use super::values::{mean_in_words, value_verdict};
use crate::model::summary::{JobResult, Summary};
use crate::model::value::rise;
use crate::report::style::{BAD, CAUTION, Ink};
use crate::report::table::{Cell, Column, Table};
use crate::report::wording::{shown, value_text};
use crate::support::units::{ByteSize, Nanos, grouped};

const HEADINGS: [&str; 8] =
    ["case", "base", "new", "ratio", "95% interval", "base memory", "new memory", "change"];

/// A job's text under each of the headings.
pub fn cells(result: &JobResult) -> [String; 8] {
    let base = result.timing().and_then(|timing| timing.base.as_ref());
    let measure = result.deciding_measure();
    let finding = result.finding(measure);
    let outcome = match base {
        _ if !result.verdict.is_pass() => result.verdict_text(),
        Some(base) if !base.verdict.is_pass() => format!("base {}", base.verdict),
        _ => shown(result.change().map(|change| verdict(change, measure))),
    };
    if let Some((base, new)) = result.values().filter(|_| finding.is_none()) {
        let mut cells: [String; 8] = Default::default();
        let ratio = format!("{:.4}×", rise(base, new).exp());
        cells[..4].clone_from_slice(&[
            result.name().to_string(),
            value_text(base),
            value_text(new),
            ratio,
        ]);
        cells[7] = shown(result.change_of_value().map(value_verdict));
        return cells;
    }
    [
        result.name().to_string(),
        shown(finding.map(|finding| amount(finding.base, measure))),
        finding.map_or(shown(result.time()), |finding| amount(finding.new, measure)),
        shown(finding.map(|finding| times(finding.ratio))),
        shown(finding.map(|finding| interval(finding.interval))),
        shown(base.and_then(|base| base.peak_memory_bytes)),
        shown(result.peak_memory_bytes),
        outcome,
    ]
}

pub fn amount(amount: u64, measure: Measure) -> String {
    match measure {
        Measure::Cpu | Measure::Wall => Nanos(amount).to_string(),
        Measure::Memory => ByteSize(amount).to_string(),
        Measure::Instructions | Measure::Score => grouped(amount),
    }
}

pub fn noun(measure: Measure) -> &'static str {
    match measure {
        Measure::Cpu => "CPU time",
        Measure::Wall => "wall time",
        Measure::Memory => "memory",
        Measure::Instructions => "instructions",
        Measure::Score => "score",
    }
}

/// A verdict by any measure but the usual one says which.
pub fn verdict(change: Change, measure: Measure) -> String {
    match (measure, change) {
        (Measure::Cpu, _) => change.to_string(),
        (Measure::Score, _) => value_verdict(change).into(),
        (Measure::Memory, Change::Slower) => "more memory".into(),
        (Measure::Memory, Change::Faster) => "less memory".into(),
        _ => format!("{change} by {}", noun(measure)),
    }
}

fn decimals(ratio: f64) -> usize {
    if ratio < 0.1 { 4 } else { 2 }
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.0$}×", decimals(ratio))
}

pub fn interval([low, high]: [f64; 2]) -> String {
    // Two decimals cannot show on which side of a 1% threshold a narrow interval lies.
    let decimals = decimals(low).max(if high - low < 0.04 { 3 } else { 2 });
    format!("{low:.decimals$}–{high:.decimals$}")
}

/// Why a job counts as a regression, if it does.
pub fn slowdown(result: &JobResult) -> Option<String> {
    (result.change() == Some(Change::Slower)).then(|| {
        let [_, base, new, ratio, interval, .., outcome] = cells(result);
        format!("{outcome}: {new} against {base}, {ratio} ({interval})")
    })
}

/// The slowdown of the suite as a whole, if one was confirmed.
pub fn suite_slowdown(summary: &Summary) -> Option<String> {
    let totals = summary.bench()?;
    let of_candidate = |candidate: &Candidate| {
        Some(format!("with {}, {}", candidate.engine, slowdown_in(&candidate.totals)?))
    };
    let named = Vec::from_iter(totals.candidates.iter().filter_map(of_candidate));
    if named.is_empty() { slowdown_in(totals) } else { Some(named.join("; ")) }
}

fn slowdown_in(totals: &BenchTotals) -> Option<String> {
    if totals.change != Some(Change::Slower) {
        return None;
    }
    if let Some(score) = totals.score.filter(|_| totals.measure == Measure::Score) {
        return Some(format!(
            "the values are worse: geometric mean {}",
            mean_in_words(&score, Ink::Plain)
        ));
    }
    let (which, ratio, range) = match totals.without_short_cases {
        Some(long) if long.change == Change::Slower => {
            (" without its short cases", long.ratio, long.interval)
        }
        _ => ("", totals.ratio?, totals.interval?),
    };
    let verb = if totals.measure == Measure::Memory { "takes" } else { "is" };
    Some(format!(
        "the suite {verb} {}: geometric mean{which} {} ({})",
        verdict(Change::Slower, totals.measure),
        times(ratio),
        interval(range)
    ))
}

/// Whether a reader who is shown only some jobs should see this one.
pub fn stands_out(result: &JobResult) -> bool {
    result.change().map_or(result.values().is_none(), |change| change != Change::Same)
}

/// The names and the outcome are text, and the columns between them are figures.
pub fn table(results: &[&JobResult]) -> Table {
    let last = HEADINGS.len() - 1;
    let column = |(at, heading)| {
        if at == 0 || at == last { Column::left(heading) } else { Column::right(heading) }
    };
    let row = |result: &&JobResult| {
        let uncompared = if result.is_pass_or_known() { CAUTION } else { BAD };
        let mut cells = Vec::from(cells(result).map(Cell::plain));
        cells[last].style =
            result.change().or(result.change_of_value()).map_or(uncompared, style_of);
        cells
    };
    let columns = HEADINGS.into_iter().enumerate().map(column).collect();
    Table { columns, rows: results.iter().map(row).collect(), ..Table::default() }
}
