//! The one model of cells from which the terminal, Markdown and pages draw a table.

use anstyle::Style;

use super::style::{FAINT, Ink, PLAIN, STRONG, column_width, padded};
use super::wording::shown;
use crate::support::text::Printable;

const GAP: &str = "  ";

#[derive(Default)]
pub struct Table {
    pub title: Option<String>,
    pub columns: Vec<Column>,
    /// Each has a cell for each column. The first names the row.
    pub rows: Vec<Vec<Cell>>,
    pub legend: Option<String>,
}

#[derive(Clone)]
pub struct Column {
    pub heading: Printable,
    pub subheading: String,
    pub is_of_figures: bool,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: Printable,
    /// One of the constants in [`super::style`].
    pub style: Style,
    /// Only a page has room for this and the next two.
    pub detail: String,
    pub tip: Option<Printable>,
    /// Whether it shows a failure that was expected.
    pub is_foreseen: bool,
}

impl Column {
    pub fn left(heading: &str) -> Self {
        Self { heading: Printable::of(heading), subheading: String::new(), is_of_figures: false }
    }

    pub fn right(heading: &str) -> Self {
        Self { is_of_figures: true, ..Self::left(heading) }
    }
}

impl Cell {
    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::styled(text, PLAIN)
    }

    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        Self { text: Printable::of(text.as_ref()), style, ..Self::default() }
    }
}

impl Table {
    /// As terminal text. A column with nothing in it is left out, and those that do not fit in `width`
    /// go on in another block below.
    pub fn text(&self, indent: usize, width: usize, ink: Ink) -> String {
        let headings = |column: &Column| {
            [&*column.heading, &column.subheading].map(|text| Cell::styled(text, FAINT))
        };
        let (headings, subheadings): (Vec<_>, Vec<_>) =
            self.columns.iter().map(|column| headings(column).into()).unzip();
        let lines = Vec::from_iter([&headings, &subheadings].into_iter().chain(&self.rows));
        let is_used = |&place: &usize| self.rows.iter().any(|row| !row[place].text.is_empty());
        let with_width =
            |place: usize| (place, column_width(lines.iter().map(|cells| &*cells[place].text)));
        let used = Vec::from_iter((0..self.columns.len()).filter(is_used).map(with_width));
        let Some((names, others)) = used.split_first() else { return String::new() };

        let block = |columns: &[(usize, usize)]| {
            let line = |cells: &&Vec<Cell>| {
                let drawn = [names]
                    .into_iter()
                    .chain(columns)
                    .map(|&(place, width)| self.draw(&cells[place], place, width, ink));
                format!("{:indent$}{}", "", Vec::from_iter(drawn).join(GAP)).trim_end().to_owned()
            };
            String::from_iter(
                lines.iter().map(line).filter(|line| !line.is_empty()).map(|line| line + "\n"),
            )
        };
        let blocks = in_blocks(others, width.saturating_sub(indent + names.1));
        let title = self.title.as_ref().map(|title| ink.paint(STRONG, Printable::of(title)) + "\n");
        let legend = self
            .legend
            .as_ref()
            .map(|legend| format!("{:indent$}{}\n", "", ink.paint(FAINT, Printable::of(legend))));
        shown(title) + &Vec::from_iter(blocks.into_iter().map(block)).join("\n") + &shown(legend)
    }

    fn draw(
        &self,
        Cell { text, style, .. }: &Cell,
        place: usize,
        width: usize,
        ink: Ink,
    ) -> String {
        let padding = &padded(text, width)[text.len()..];
        let text = if text.is_empty() { String::new() } else { ink.paint(*style, text) };
        if self.columns[place].is_of_figures { format!("{padding}{text}") } else { text + padding }
    }
}

/// Each column is a place and a width. The last, which is often a total, stays beside the one before it.
fn in_blocks(columns: &[(usize, usize)], room: usize) -> Vec<&[(usize, usize)]> {
    let needed = |columns: &[(usize, usize)]| {
        columns.iter().map(|(_, width)| GAP.len() + width).sum::<usize>()
    };
    let mut blocks = Vec::new();
    let mut start = 0;
    for place in 1..columns.len().saturating_sub(1) {
        let end = if place + 2 == columns.len() { columns.len() } else { place + 1 };
        if needed(&columns[start..end]) > room {
            blocks.push(&columns[start..place]);
            start = place;
        }
    }
    blocks.push(&columns[start..]);
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: &[[&str; 4]]) -> Table {
        let columns =
            vec![Column::left("name"), Column::right("a"), Column::left("b"), Column::left("sum")];
        Table {
            columns,
            rows: rows.iter().map(|row| row.map(Cell::plain).into()).collect(),
            ..Table::default()
        }
    }

    #[test]
    fn columns_are_padded_by_screen_width_and_an_empty_one_is_left_out() {
        let text = table(&[["한글", "10", "", "x"], ["z", "2", "", "y"]]).text(1, 80, Ink::Plain);
        assert_eq!(text, " name   a  sum\n 한글  10  x\n z      2  y\n");
    }

    #[test]
    fn a_wide_table_goes_on_below_with_its_last_two_columns_together() {
        let text = table(&[["n", "1", "2", "3"]]).text(0, 11, Ink::Plain);
        assert_eq!(text, "name  a\nn     1\n\nname  b  sum\nn     2  3\n");
    }
}
