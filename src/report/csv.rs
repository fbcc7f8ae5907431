//! A spreadsheet with a row for each engine.

use std::io::{self, Write};

use super::assessment::Assessment;
use super::board::Board;
use super::sheet::{MOST_COLUMNS, Sheet, SheetColumn, as_text};
use super::wording::shown;
use crate::model::summary::{JobResult, RunKind};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write(assessment: &Assessment, out: &mut dyn Write) -> io::Result<()> {
    let summary = assessment.summary;
    let of_one_engine = (summary.kind == RunKind::Single).then(|| Board::of(summary));
    let boards = Vec::from_iter(assessment.boards.iter().chain(&of_one_engine));
    // Several boards have no cases in common.
    let cases = match boards[..] {
        [only] if only.cases.len() <= MOST_COLUMNS => &only.cases[..],
        _ => &[],
    };
    let mut sheet = Sheet::default();
    assessment.sheet_columns.iter().for_each(|add| add(summary, cases, &mut sheet));
    let has_reused = summary.results.iter().any(|result| result.reused);

    let has_flaky = summary.totals.flaky > 0;
    let headings = |columns: &[SheetColumn]| {
        Vec::from_iter(columns.iter().map(|column| column.heading.clone()))
    };
    let header = [
        vec!["engine".into(), "verdict".into()],
        headings(&sheet.after_verdict),
        vec!["passed".into(), "cases".into()],
        headings(&sheet.before_cases),
        cases.iter().map(|id| as_text(id)).collect(),
        headings(&sheet.after_cases),
        Vec::from_iter(has_reused.then(|| "reused".into())),
        Vec::from_iter(has_flaky.then(|| "flaky".into())),
    ];
    let mut records = vec![header.concat()];
    for row in boards.iter().flat_map(|board| &board.rows) {
        let [after_verdict, before_cases, after_cases] =
            [&sheet.after_verdict, &sheet.before_cases, &sheet.after_cases].map(|columns| {
                Vec::from_iter(columns.iter().map(|column| (column.field)(row.solution)))
            });
        let record = [
            vec![as_text(&row.solution.engine), row.solution.verdict.to_string()],
            after_verdict,
            vec![row.passed().to_string(), row.results().count().to_string()],
            before_cases,
            row.cells[..cases.len()].iter().map(|cell| shown(cell.map(cell_text))).collect(),
            after_cases,
            Vec::from_iter(has_reused.then(|| row.reused().to_string())),
            Vec::from_iter(
                has_flaky.then(|| row.results().filter(|result| result.flaky).count().to_string()),
            ),
        ];
        records.push(record.concat());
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

fn cell_text(result: &JobResult) -> String {
    // The columns `reused` and `flaky` say so, which leaves these cells as formulas expect them.
    let verdict = format!("{}{}", if result.known { "known " } else { "" }, result.verdict);
    result.value.map_or(verdict, |value| value.to_string())
}
