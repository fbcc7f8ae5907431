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
    /// Amounts; -1 is a fixed object, such as the purifier.
    Heat,
}

/// The state of a simulation after one phase of one step.
pub struct Frame<'a> {
    pub step: usize,
    /// The part of the step, such as "spread" or "wind".
    pub phase: &'static str,
    /// What happened, in words.
    pub note: String,
    pub grid: &'a Grid<i32>,
    /// The cells that differ from the previous frame.
    pub changed: &'a [Place],
    /// The cells that something passed through.
    pub route: &'a [Place],
}

/// Takes each frame, and says whether it wants more.
pub type Viewer<'a> = dyn FnMut(&Frame) -> ControlFlow<()> + 'a;

/// Passes successive grids to a viewer as frames, working out which cells changed in each.
pub struct FrameRecorder<'a, 'v> {
    viewer: &'a mut Viewer<'v>,
    previous: Option<Grid<i32>>,
}

impl<'a, 'v> FrameRecorder<'a, 'v> {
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
