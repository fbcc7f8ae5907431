//! A simulation's frames as JSON.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use crate::features::sims::{Frame, Look};

/// Each frame holds its whole grid, so a long trace of a tall board would not fit in memory.
const MOST_CELLS: usize = 10_000_000;

pub struct JsonFrames {
    look: Look,
    frames: Vec<Value>,
    cells: usize,
}

impl JsonFrames {
    pub fn new(look: Look) -> Self {
        Self { look, frames: Vec::new(), cells: 0 }
    }

    pub fn add(&mut self, frame: &Frame) -> ControlFlow<()> {
        self.cells += frame.grid.cells.len();
        if self.cells > MOST_CELLS {
            return ControlFlow::Break(());
        }
        let row = |cells: &[i32]| match self.look {
            Look::Board => json!(String::from_iter(cells.iter().map(|&c| char::from(c as u8)))),
            _ => json!(cells),
        };
        let grid = Vec::from_iter(frame.grid.cells.chunks(frame.grid.columns).map(row));
        let Frame { step, phase, note, .. } = frame;
        self.frames.push(json!({ "step": step, "phase": phase, "note": note, "grid": grid }));
        ControlFlow::Continue(())
    }

    /// `None` if there were too many.
    pub fn finish(self) -> Option<Vec<Value>> {
        (self.cells <= MOST_CELLS).then_some(self.frames)
    }
}
