//! A spreadsheet with a row for each engine.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use super::table::{Table, TableRow};
use super::wording::shown;
use crate::model::summary::{JobResult, Measure, Student, Summary};
use crate::model::value::rise;
use crate::support::text::Printable;

/// Spreadsheets stop at 16,384 columns, so a larger run has none for its cases.
const MOST_CASES: usize = 16_000;
/// Its verdict, and four figures.
const COLUMNS_OF_A_TIMED_CASE: usize = 5;
/// Spreadsheets show a longer number with an exponent.
const LONGEST_ID: usize = 11;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let tables = Table::all_of(summary);
    let mut seen = HashSet::new();
    let all_groups = summary.solutions.iter().flat_map(|solution| &solution.groups);
    let groups =
        Vec::from_iter(all_groups.map(|group| &*group.name).filter(|name| seen.insert(*name)));
    // The packages of a contest have no cases in common.
    let cases = match &tables[..] {
        [only] if only.cases.len() <= MOST_CASES => &only.cases[..],
        _ => &[],
    };
    let mut header =
        Vec::from(["engine", "verdict", "score", "max_score", "passed", "cases"].map(String::from));
    let is_of_a_class = summary.is_of_a_class();
    if is_of_a_class {
        header.extend(["name", "id", "late", "built"].map(String::from));
    }
    if summary.kind.has_expectations() {
        header.extend(["expected", "as_expected"].map(String::from));
    }
    let has_values = summary.results.iter().any(|result| result.objective.is_some());
    if has_values {
        header.extend(["mean_value", "relative"].map(String::from));
    }
    header.extend(groups.iter().chain(cases).map(|name| as_text(name)));
    let rows = Vec::from_iter(tables.iter().flat_map(|table| &table.rows));
    let first_columns = rows.first().map(|row| bench_columns(summary, row, cases));
    header.extend(first_columns.into_iter().flatten().map(|(heading, _)| heading));
    let has_reused = summary.results.iter().any(|result| result.reused);
    header.extend(has_reused.then(|| "reused".into()));
    let mut records = vec![header];
    for row in rows {
        let figures = bench_columns(summary, row, cases).into_iter().map(|(_, figure)| figure);
        let figures = figures.chain(has_reused.then(|| row.reused().to_string()));
        records.push(
            record(row, is_of_a_class, has_values, &groups, cases.len())
                .into_iter()
                .chain(figures)
                .collect(),
        );
    }
    // Without the mark, Excel reads the file in the system's own code page.
    if !records.iter().flatten().all(|field| field.is_ascii()) {
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    }
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).flexible(true).from_writer(out);
    records.iter().try_for_each(|record| writer.write_record(record))?;
    writer.flush()
}

fn record(
    row: &TableRow,
    is_of_a_class: bool,
    has_values: bool,
    groups: &[&str],
    cases: usize,
) -> Vec<String> {
    let solution = row.solution;
    let mut record = vec![
        as_text(&solution.engine),
        solution.verdict.to_string(),
        shown(solution.score),
        shown(solution.max_score),
        row.passed().to_string(),
        row.results().count().to_string(),
    ];
    if is_of_a_class {
        record.extend(solution.student.as_ref().map(student_fields).unwrap_or_default());
    }
    if let Some(check) = &solution.check {
        record.extend([as_text(&check.expected), shown(check.as_expected)]);
    }
    if has_values {
        record.extend([solution.mean_value, solution.relative].map(shown));
    }
    let scores: HashMap<&str, _> =
        solution.groups.iter().map(|group| (&*group.name, group.score)).collect();
    record.extend(groups.iter().map(|name| shown(scores.get(name).copied().flatten())));
    record.extend(row.cells[..cases].iter().map(|cell| shown(cell.map(cell_text))));
    record
}

/// An id stays a bare number where a spreadsheet would keep it whole, since an import matches on it.
fn student_fields(Student { name, id, late, built }: &Student) -> [String; 4] {
    let id = id.as_deref().unwrap_or_default();
    let survives =
        id.parse::<u64>().is_ok_and(|number| number.to_string() == id && id.len() <= LONGEST_ID);
    [
        as_text(name),
        if survives { id.into() } else { as_text(id) },
        late.to_string(),
        as_text(built),
    ]
}

/// Each heading with its figure: those of the suite, and then those of each case.
fn bench_columns(summary: &Summary, row: &TableRow, cases: &[&str]) -> Vec<(String, String)> {
    let Some(whole) = &summary.bench else { return Vec::new() };
    let own = whole.candidates.iter().find(|own| own.engine == row.solution.engine);
    let totals = own.map_or(whole, |own| &own.totals);
    let [low, high] = [0, 1].map(|end| shown(totals.interval.map(|interval| interval[end])));
    let of_suite = [
        ("base", as_text(&shown(totals.base.as_ref()))),
        ("measure", shown(totals.change.map(|_| totals.measure))),
        ("change", shown(totals.change)),
        ("ratio", shown(totals.ratio)),
        ("low", low),
        ("high", high),
    ];
    let mut columns = Vec::from_iter(of_suite.map(|(heading, figure)| (heading.into(), figure)));
    let cases = if cases.len() * COLUMNS_OF_A_TIMED_CASE <= MOST_CASES { cases } else { &[] };
    for (id, result) in cases.iter().zip(&row.cells) {
        let finding = result.and_then(|result| result.finding(totals.measure));
        let of_finding = finding.map(|own| (own.base as f64, own.new as f64));
        let (base, new) = if totals.measure == Measure::Score {
            result.and_then(JobResult::values)
        } else {
            of_finding
        }
        .unzip();
        let new = new.or(result
            .and_then(|result| result.cpu_ns)
            .filter(|_| totals.base.is_none())
            .map(|time| time.0 as f64));
        let of_case = [
            ("base", shown(base)),
            ("new", shown(new)),
            (
                "ratio",
                shown(
                    finding
                        .map(|own| own.ratio)
                        .or(base.zip(new).map(|(base, new)| rise(base, new).exp())),
                ),
            ),
            ("change", shown(finding.map(|own| own.change))),
        ];
        columns.extend(of_case.map(|(what, figure)| (as_text(&format!("{id} {what}")), figure)));
    }
    columns
}

fn cell_text(result: &JobResult) -> String {
    // The column `reused` says so, which leaves these cells as formulas expect them.
    let verdict = format!("{}{}", if result.known { "known " } else { "" }, result.verdict);
    result.value.map_or(verdict, |value| value.to_string())
}

/// An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date.
fn as_text(name: &str) -> String {
    let name = Printable::of(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    let is_figure = !name.is_empty()
        && name.chars().all(|c| c.is_ascii_digit() || ".,:/-%eE ".contains(c))
        && name.contains(char::is_numeric);
    if is_formula || is_figure { format!("'{name}") } else { name.to_string() }
}
