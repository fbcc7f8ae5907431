//! The table of a scored problem's solutions and subtasks, with a verdict and points in each cell.

use super::style::{self, BAD, FAINT, Ink, column_width, padded};
use super::table::{Table, TableRow, out_of, points};
use crate::model::summary::Subtask;

/// Follows a cell that is not what was expected, since colour may be off.
const UNMET_MARK: char = '!';
const GAP: &str = "  ";

/// One subtask, or the total.
struct Column {
    /// Its name, its full marks, and a cell for each solution.
    texts: Vec<String>,
    tones: Vec<anstyle::Style>,
}

impl Column {
    fn add_to<'a>(self, lines: impl Iterator<Item = &'a mut String>, ink: Ink) {
        let width = column_width(&self.texts);
        for ((line, text), tone) in lines.zip(&self.texts).zip(self.tones) {
            let padding = &padded(text, width)[text.len()..];
            *line += &format!("{GAP}{}{padding}", ink.paint(tone, text));
        }
    }
}

/// Those of the first solution, which every other has too. There are none if nothing is scored.
pub fn of<'a>(table: &Table<'a>) -> &'a [Subtask] {
    table.rows.first().map_or(&[], |row| &row.solution.subtasks)
}

/// Its name without the folder that it shares with the others.
pub fn short_name(subtask: &Subtask) -> &str {
    subtask.group.name.rsplit('/').next().unwrap_or_default()
}

/// `AC 30`. A subtask that is worth nothing has only its verdict.
pub fn cell_text(subtask: &Subtask) -> String {
    match subtask.verdict {
        None => "?".into(),
        Some(verdict) if subtask.group.max_score == Some(0.0) => verdict.to_string(),
        Some(verdict) => format!("{verdict} {}", points(subtask.group.score)),
    }
}

/// Columns that do not fit in `width` go on in another block below. `indent` is that of the names.
/// The total always stays beside the last subtask.
pub fn render(table: &Table, indent: usize, width: usize, ink: Ink) -> String {
    if of(table).is_empty() {
        return String::new();
    }
    let mut names = vec![String::new(); 2];
    names.extend(table.rows.iter().map(|row| table.name_of(row)));
    let name_width = column_width(&names);
    let start = |name: &String| format!("{:indent$}{}", "", padded(name, name_width));
    let mut blocks: Vec<Vec<String>> = Vec::new();
    let mut room = 0;
    for place in 0..of(table).len() {
        let mut columns = vec![subtask_column(table, place)];
        columns.extend((place + 1 == of(table).len()).then(|| total_column(&table.rows)));
        let needed = columns.iter().map(|column| GAP.len() + column_width(&column.texts)).sum();
        if needed > room {
            blocks.push(names.iter().map(start).collect());
            room = width.saturating_sub(indent + name_width);
        }
        room = room.saturating_sub(needed);
        for column in columns {
            column.add_to(blocks.last_mut().into_iter().flatten(), ink);
        }
    }
    let block = |lines: &Vec<String>| {
        let lines = lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty());
        format!("\n{}\n", Vec::from_iter(lines).join("\n"))
    };
    blocks.iter().map(block).collect::<String>() + &legend(table, indent, ink)
}

fn subtask_column(table: &Table, place: usize) -> Column {
    let first = &of(table)[place];
    let most = first.group.max_score.filter(|&most| most != 0.0);
    let mut column = Column {
        texts: vec![
            short_name(first).into(),
            most.map(|most| format!("of {}", points(Some(most)))).unwrap_or_default(),
        ],
        tones: vec![FAINT; 2],
    };
    for cell in table.rows.iter().map(|row| row.solution.subtasks.get(place)) {
        let (text, tone) = match cell {
            None => (String::new(), FAINT),
            Some(cell) if cell.unmet.is_some() => {
                (format!("{}{UNMET_MARK}", cell_text(cell)), BAD.invert())
            }
            Some(cell) => (cell_text(cell), tone_of(cell)),
        };
        column.texts.push(text);
        column.tones.push(tone);
    }
    column
}

/// An accepted subtask that lacks some of its points.
pub fn is_partial(cell: &Subtask) -> bool {
    let is_short = cell.group.score.zip(cell.group.max_score).is_some_and(|(own, most)| own < most);
    is_short && cell.verdict.is_some_and(|verdict| verdict.is_pass())
}

fn tone_of(cell: &Subtask) -> anstyle::Style {
    if is_partial(cell) { style::CAUTION } else { cell.verdict.map_or(FAINT, style::of_verdict) }
}

fn total_column(rows: &[TableRow]) -> Column {
    let totals = rows.iter().map(|row| out_of(row.solution.score, row.solution.max_score));
    Column {
        texts: ["total".into(), String::new()].into_iter().chain(totals).collect(),
        tones: [FAINT; 2].into_iter().chain(rows.iter().map(|_| style::STRONG)).collect(),
    }
}

fn legend(table: &Table, indent: usize, ink: Ink) -> String {
    let mut cells = table.rows.iter().flat_map(|row| &row.solution.subtasks);
    if !cells.any(|cell| cell.unmet.is_some()) {
        return String::new();
    }
    format!("{:indent$}{}\n", "", ink.paint(FAINT, format!("{UNMET_MARK} is not as filed")))
}
