//! A page that plays a simulation back.

use std::io::{self, Write};
use std::ops::ControlFlow;

use serde::Serialize;

use crate::features::sims::{Frame, Look};
use crate::report::html::page;

const CUT_SHORT: &str =
    r#"<p class="caution">This page holds only the first steps; --step N..M chooses others.</p>"#;

/// About 25 MB of page: enough for every second of the contest's largest room.
const MOST_NUMBERS: usize = 9_000_000;
/// As much of a route as the player's window can show.
const ROUTE_CELLS: usize = 48;

/// Frames, each as its difference from the one before.
#[derive(Serialize)]
pub struct Player {
    look: Look,
    rows: usize,
    columns: usize,
    frames: Vec<Delta>,
    pub is_cut_short: bool,
    #[serde(skip)]
    cells: Vec<i32>,
    #[serde(skip)]
    numbers: usize,
}

#[derive(Serialize)]
struct Delta {
    step: usize,
    caption: String,
    /// Pairs: how many cells on from the last change, and by how much the value changes.
    changes: Vec<i32>,
    /// The columns of the route's last cells.
    route: Vec<usize>,
}

impl Player {
    pub fn new(look: Look) -> Self {
        Self {
            look,
            rows: 0,
            columns: 0,
            frames: Vec::new(),
            is_cut_short: false,
            cells: Vec::new(),
            numbers: 0,
        }
    }

    pub fn add(&mut self, frame: &Frame) -> ControlFlow<()> {
        let grid = frame.grid;
        if self.numbers > MOST_NUMBERS
            && self.frames.last().is_some_and(|last| last.step < frame.step)
        {
            self.is_cut_short = true;
            return ControlFlow::Break(());
        }
        let places: Vec<usize> = if self.frames.is_empty() {
            (0..grid.cells.len()).collect()
        } else {
            frame.changed.iter().map(|(row, column)| row * grid.columns + column).collect()
        };
        self.rows = grid.rows;
        self.columns = grid.columns;
        self.cells.resize(grid.cells.len(), 0);
        let mut changes = Vec::new();
        let mut last = 0;
        for at in places {
            changes.extend([(at - last) as i32, grid.cells[at] - self.cells[at]]);
            self.cells[at] = grid.cells[at];
            last = at;
        }
        let route: Vec<_> = frame.route[frame.route.len().saturating_sub(ROUTE_CELLS)..]
            .iter()
            .map(|at| at.1)
            .collect();
        self.numbers += changes.len() + route.len() + 40;
        self.frames.push(Delta {
            step: frame.step,
            caption: format!("{}: {}", frame.phase, frame.note),
            changes,
            route,
        });
        ControlFlow::Continue(())
    }

    pub fn write(&self, title: &str, out: &mut dyn Write) -> io::Result<()> {
        let notice = if self.is_cut_short { CUT_SHORT } else { "" };
        let body = [notice, include_str!("player.html")].concat();
        page(title, &body, self, include_str!("player.js"), out)
    }
}
