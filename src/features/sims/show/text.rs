//! A simulation's frames as text.

use std::collections::HashSet;
use std::ops::Range;

use crate::features::sims::{Frame, Look};
use crate::report::style::{ADVICE, CAUTION, FAINT, Ink, STRONG};
use crate::support::units::counted;

const ROWS_SHOWN: usize = 24;
const SCREEN_COLUMNS: usize = 110;

fn heading(frame: &Frame) -> String {
    format!("# step {}, {}: {}", frame.step, frame.phase, frame.note)
}

fn cell_text(look: Look, value: i32) -> String {
    if look == Look::Board { char::from(value as u8).to_string() } else { value.to_string() }
}

/// The whole grid, spelled as in an input, to diff against one's own prints.
pub fn plain(frame: &Frame, look: Look) -> String {
    let mut text = heading(frame) + "\n";
    for row in 0..frame.grid.rows {
        let cells: Vec<_> =
            frame.grid.row(row).iter().map(|&value| cell_text(look, value)).collect();
        text += &(cells.join(if look == Look::Board { "" } else { " " }) + "\n");
    }
    text
}

/// A window on the grid, with `*` on changed cells and `|`, `/` or `\` along a route.
pub fn marked(frame: &Frame, look: Look, ink: Ink) -> String {
    let grid = frame.grid;
    let changed: HashSet<_> = frame.changed.iter().collect();
    let focus = frame.changed.first().copied().unwrap_or_default();
    let digits = if look == Look::Board {
        1
    } else {
        grid.cells.iter().map(|value| value.to_string().len()).max().unwrap_or(1)
    };
    let rows = window(grid.rows, if look == Look::Board { ROWS_SHOWN } else { 50 }, focus.0);
    let columns = window(
        grid.columns,
        SCREEN_COLUMNS / if look == Look::Board { 1 } else { digits + 2 },
        focus.1,
    );
    let mut text = ink.paint(STRONG, heading(frame)) + "\n";
    for row in rows.clone() {
        let cell = |column| {
            let (value, is_changed) =
                (cell_text(look, grid[(row, column)]), changed.contains(&(row, column)));
            match (look, is_changed, route_mark(frame, row, column)) {
                (Look::Board, true, _) => ink.paint(CAUTION.invert(), value),
                (Look::Board, false, Some(mark)) => ink.paint(ADVICE, mark),
                (Look::Board, ..) => value,
                (_, true, _) => ink.paint(CAUTION, format!(" {value:>digits$}*")),
                _ if value == "0" => ink.paint(FAINT, format!(" {value:>digits$} ")),
                _ => format!(" {value:>digits$} "),
            }
        };
        let pointer = if look == Look::Board && frame.changed.iter().any(|at| at.0 == row) {
            ink.paint(CAUTION, " *")
        } else {
            String::new()
        };
        let number =
            ink.paint(FAINT, format!("{:>1$} │", row + 1, grid.rows.to_string().len() + 1));
        text += &format!(
            "{number}{}{pointer}\n",
            String::from_iter(columns.clone().map(cell)).trim_end()
        );
    }
    for (shown, all, noun) in [(rows, grid.rows, "row"), (columns, grid.columns, "column")] {
        if shown.len() < all {
            text += &(ink.paint(
                FAINT,
                format!("  showing {} to {} of {}", shown.start + 1, shown.end, counted(all, noun)),
            ) + "\n");
        }
    }
    text + "\n"
}

fn window(len: usize, size: usize, focus: usize) -> Range<usize> {
    let start = focus.saturating_sub(size * 2 / 3).min(len.saturating_sub(size));
    start..len.min(start + size)
}

/// A route has one cell a row, from the top. The mark shows the way out of it.
fn route_mark(frame: &Frame, row: usize, column: usize) -> Option<char> {
    let (here, next) = (frame.route.get(row)?, frame.route.get(row + 1)?);
    (here.1 == column).then(|| ['/', '|', '\\'][next.1 + 1 - column])
}
