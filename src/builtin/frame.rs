//! One moment of a simulation, for showing.

use std::ops::ControlFlow;

use serde::Serialize;

use super::grid::{Grid, Place};

/// What a simulation's cells mean, and so how to draw them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// ASCII characters.
    Board,
    /// Numbers on concentric rings; 0 is a gap.
    Rings,
    /// Amounts; -1 is a fixture.
    Heat,
}

pub struct Frame<'a> {
    pub step: usize,
    pub phase: &'static str,
    /// What happened, in words.
    pub note: String,
    pub grid: &'a Grid<i32>,
    pub changed: &'a [Place],
    /// The cells that something passed through.
    pub route: &'a [Place],
}

/// Takes each frame, and says whether it wants more.
pub type Viewer<'a> = dyn FnMut(&Frame) -> ControlFlow<()> + 'a;

/// Turns successive grids into frames.
pub struct Camera<'a, 'v> {
    viewer: &'a mut Viewer<'v>,
    previous: Option<Grid<i32>>,
}

impl<'a, 'v> Camera<'a, 'v> {
    pub fn new(viewer: &'a mut Viewer<'v>) -> Self {
        Self { viewer, previous: None }
    }

    pub fn show(
        &mut self,
        step: usize,
        phase: &'static str,
        note: String,
        grid: Grid<i32>,
    ) -> ControlFlow<()> {
        let previous = self.previous.as_ref().unwrap_or(&grid);
        let changed: Vec<_> = grid.places().filter(|&at| grid[at] != previous[at]).collect();
        let grid = self.previous.insert(grid);
        (self.viewer)(&Frame { step, phase, note, grid, changed: &changed, route: &[] })
    }
}
