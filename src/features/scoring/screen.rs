//! Scores in reports: beside each engine's row, in a table of subtasks, and in a spreadsheet.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::json;

use super::ranking::Merit;
use super::score::{GroupScore, Score, Subtask, out_of, points};
use crate::model::summary::{Solution, Summary};
use crate::model::{Notice, NoticeKind, Verdict};
use crate::report::assessment::{Assessment, PageScript};
use crate::report::board::{Board, BoardRow};
use crate::report::sheet::{Sheet, SheetColumn};
use crate::report::style::{self, ALARM, CAUTION, FAINT, STRONG};
use crate::report::table::{Cell, Column, Table};
use crate::report::wording::{shown, value_text};
use crate::support::mean::mean;
use crate::support::text::Printable;
use crate::support::units::{counted, grouped};

/// Follows a cell that is not what was expected, since colour may be off.
const UNMET_MARK: char = '!';

pub fn assess(assessment: &mut Assessment) {
    let summary = assessment.summary;
    assessment
        .notices
        .extend(summary.solutions.iter().filter_map(|solution| fault_in(solution, summary)));
    assessment.sheet_columns.push(add_columns);
    if assessment.boards.is_empty() {
        assessment
            .remarks
            .extend(summary.solutions.iter().filter_map(|solution| line(solution.score())));
        assessment.remarks.extend(mean_value(summary));
    }
    if summary.has_values_to_rank() {
        assessment.page_scripts.push(page_script);
    }
    for board in &mut assessment.boards {
        let direction =
            board.rows.iter().flat_map(BoardRow::results).find_map(|result| result.objective);
        let mut merits =
            Vec::from_iter(board.rows.iter().map(|row| Merit::of(row.solution, direction)));
        merits.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        let has_scores = board.rows.iter().any(|row| !in_a_row(row.solution.score()).is_empty());
        for row in &mut board.rows {
            let score = row.solution.score();
            row.score =
                Cell { tip: line(score).map(Printable::from), ..Cell::plain(in_a_row(score)) };
            row.rank = has_scores.then(|| {
                merits.partition_point(|other| *other < Merit::of(row.solution, direction))
            });
        }
        board.table = subtasks(board);
    }
}

fn page_script(summary: &Summary) -> PageScript {
    let best = summary.best_values();
    PageScript {
        code: include_str!("page.js"),
        data: json!(Vec::from_iter(summary.results.iter().map(|result| best.share(result)))),
    }
}

/// What is wrong with a score, though no case may show it. Where only a group's full marks are known,
/// every case can be AC and the score still short of them.
fn fault_in(solution: &Solution, summary: &Summary) -> Option<Notice> {
    let (engine, score) = (&solution.engine, solution.score());
    if let Some(why) = &score.grader_error {
        return Some(NoticeKind::ERROR.says(format!("{engine} has no score: {why}")));
    }
    let seems_right = solution.verdict.is_pass() && summary.kind.expects_passes();
    let rejection = score.grader_verdict.map(|verdict| format!("its grader gives it {verdict}"));
    let lack = rejection.or_else(|| score.lack_of_points()).filter(|_| seems_right)?;
    Some(NoticeKind::DOUBTFUL_SCORE.says(format!("{engine} is accepted on every case, but {lack}")))
}

/// `score 60/100: small 40/40, large 20/60`
fn line(score: &Score) -> Option<String> {
    let groups = score
        .groups
        .iter()
        .map(|group| format!("{} {}", group.name, out_of(group.score, group.max_score)));
    score
        .is_scored()
        .then(|| format!("score {}: {}", score.text(), Vec::from_iter(groups).join(", ")))
}

fn mean_value(summary: &Summary) -> Option<String> {
    let valued = Vec::from_iter(summary.results.iter().filter(|result| result.objective.is_some()));
    let values = Vec::from_iter(valued.iter().filter_map(|result| result.value));
    let some = (values.len() < valued.len()).then(|| format!("{} of ", grouped(values.len())));
    let cases = counted(valued.len(), "case");
    Some(format!("mean value {} over {}{cases}", value_text(mean(&values)?), shown(some)))
}

/// `60/100`, or the mean value with its `relative`, or nothing where there is neither.
fn in_a_row(score: &Score) -> String {
    let points = score.is_scored().then(|| score.text());
    let mean = score.mean_value.map(|mean| format!("mean {}", value_text(mean)));
    let relative = score.relative.map(|share| format!("relative {share:.4}"));
    Vec::from_iter([points, mean, relative].into_iter().flatten()).join("  ")
}

/// Every engine has the subtasks that the first has. There are none if nothing is scored.
pub fn subtasks(board: &Board) -> Option<Table> {
    let first =
        Some(&board.rows.first()?.solution.score().subtasks).filter(|all| !all.is_empty())?;
    let column = |subtask: &Subtask| {
        let most = subtask.group.max_score.filter(|&most| most != 0.0);
        // The folder that it shares with the others would only take room.
        let name = subtask.group.name.rsplit('/').next().unwrap_or_default();
        Column {
            subheading: shown(most.map(|most| format!("of {}", points(Some(most))))),
            ..Column::left(name)
        }
    };
    let cells = |row: &BoardRow| {
        let score = row.solution.score();
        let cell = |place| {
            score.subtasks.get(place).map(|subtask| subtask_cell(subtask, row)).unwrap_or_default()
        };
        let total = Cell::styled(score.text(), STRONG);
        [Cell::plain(&row.name)]
            .into_iter()
            .chain((0..first.len()).map(cell))
            .chain([total])
            .collect()
    };
    let mut all = board.rows.iter().flat_map(|row| &row.solution.score().subtasks);
    Some(Table {
        columns: [Column::left("")]
            .into_iter()
            .chain(first.iter().map(column))
            .chain([Column::left("total")])
            .collect(),
        rows: board.rows.iter().map(cells).collect(),
        legend: all
            .any(|subtask| subtask.unmet.is_some())
            .then(|| format!("{UNMET_MARK} is not as filed")),
        ..Table::default()
    })
}

/// `AC 30`. A subtask that is worth nothing has only its verdict.
fn subtask_cell(Subtask { group, verdict, cpu_ns, unmet }: &Subtask, row: &BoardRow) -> Cell {
    let text = match verdict {
        None => "?".into(),
        Some(verdict) if group.max_score == Some(0.0) => verdict.to_string(),
        Some(verdict) => format!("{verdict} {}", points(group.score)),
    };
    let is_pass = verdict.is_some_and(Verdict::is_pass);
    let is_partial =
        is_pass && group.score.zip(group.max_score).is_some_and(|(score, most)| score < most);
    let cell = match unmet {
        Some(_) => Cell::styled(format!("{text}{UNMET_MARK}"), ALARM),
        None if is_partial => Cell::styled(text, CAUTION),
        None => Cell::styled(text, verdict.map_or(FAINT, style::of_verdict)),
    };
    let is_foreseen = row.is_as_expected() && verdict.is_some() && (is_partial || !is_pass);
    Cell { detail: shown(*cpu_ns), tip: unmet.clone(), is_foreseen, ..cell }
}

fn add_columns<'a>(summary: &'a Summary, _: &[&'a str], sheet: &mut Sheet<'a>) {
    sheet.after_verdict.push(SheetColumn::new("score", |solution| shown(solution.score().points)));
    sheet
        .after_verdict
        .push(SheetColumn::new("max_score", |solution| shown(solution.score().full_marks)));
    if summary.results.iter().any(|result| result.objective.is_some()) {
        sheet
            .before_cases
            .push(SheetColumn::new("mean_value", |solution| shown(solution.score().mean_value)));
        sheet
            .before_cases
            .push(SheetColumn::new("relative", |solution| shown(solution.score().relative)));
    }
    let mut columns: Vec<(&str, HashMap<&str, Option<f64>>)> = Vec::new();
    let mut places = HashMap::new();
    for solution in &summary.solutions {
        for GroupScore { name, score, .. } in &solution.score().groups {
            let place = *places.entry(name).or_insert_with(|| {
                columns.push((name, HashMap::new()));
                columns.len() - 1
            });
            columns[place].1.insert(&solution.engine, *score);
        }
    }
    sheet.before_cases.extend(columns.into_iter().map(|(name, scores)| {
        SheetColumn::new(name, move |solution| {
            shown(scores.get(&*solution.engine).copied().flatten())
        })
    }));
}
