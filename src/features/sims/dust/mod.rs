//! Spreading dust: every second it spreads, and a purifier blows it round two loops.

mod generate;
mod naive;
mod simplify;
mod strips;
mod tuned;

use std::borrow::Cow;
use std::ops::{ControlFlow, RangeInclusive};

use super::frame::FrameRecorder;
use super::grid::{Grid, Place, write_line};
use super::problem::{Form, Problem};
use super::random::Random;
use super::scan::Scanner;
use super::{Look, Viewer};
use crate::program::{Budget, NoAnswer};
use crate::support::reduce::Edits;

// The contest's limits. The parser accepts inputs outside them.
const CONTEST_MIN_SIDE: usize = 6;
const CONTEST_MAX_SIDE: usize = 50;
const CONTEST_SECONDS: usize = 1000;
const CONTEST_AMOUNT: usize = 1000;

/// The largest product of cells and seconds that the parser accepts.
const MAX_CELL_UPDATES: u64 = 10_000_000_000;

#[derive(Debug, Clone)]
pub struct Dust {
    room: Room,
    seconds: usize,
}

#[derive(Debug, Clone)]
struct Room {
    /// The purifier's cells hold 0. If no amount exceeds 5q + 4 for some whole q, none does after
    /// spreading either. The input allows at most 60,000, so 16 bits are enough.
    amounts: Grid<u16>,
    /// The row of the purifier's upper cell.
    purifier: usize,
}

impl Room {
    fn is_purifier(&self, (row, column): Place) -> bool {
        column == 0 && (row == self.purifier || row == self.purifier + 1)
    }

    fn total(&self) -> u64 {
        self.amounts.cells.iter().map(|&amount| u64::from(amount)).sum()
    }

    /// The amounts as an input gives them, with -1 for the purifier.
    fn as_written(&self) -> Grid<i32> {
        let cell = |at| if self.is_purifier(at) { -1 } else { self.amounts[at].into() };
        Grid::from_fn(self.amounts.rows, self.amounts.columns, cell)
    }

    fn read(scan: &mut Scanner, rows: usize, columns: usize) -> Result<Self, NoAnswer> {
        let mut cells = Vec::with_capacity((rows * columns).min(scan.bytes_left()));
        let mut purifier = None;
        for row in 0..rows {
            // The purifier's lower cell follows its upper one, which must come before the last row.
            let must_be_purifier = match purifier {
                Some(upper) => row == upper + 1,
                None => row + 2 == rows,
            };
            let is_purifier = (must_be_purifier || purifier.is_none()) && scan.take_word(b"-1");
            if is_purifier {
                purifier.get_or_insert(row);
                cells.push(0);
            } else if must_be_purifier {
                return Err(scan.refuse(
                    "-1: the purifier fills two cells of the first column, one above the other",
                ));
            }
            scan.numbers(
                columns - usize::from(is_purifier),
                "an amount of dust",
                0..=60_000,
                &mut cells,
            )?;
        }
        Ok(Self { amounts: Grid { rows, columns, cells }, purifier: purifier.unwrap_or_default() })
    }
}

impl Problem for Dust {
    const NAME: &str = "dust";
    const NUMBER: u32 = 17144;
    const LOOK: Look = Look::Heat;
    const MAX_SIZE: usize = CONTEST_MAX_SIDE;
    const SHAPES: &[&str] = &["dense", "sparse", "faint"];
    const OPT_IN_SHAPES: &[&str] = &["edge"];

    fn parse(input: &[u8]) -> Result<Self, NoAnswer> {
        let mut scan = Scanner::new(input);
        let rows = scan.number("the number of rows", 2..=1000)?;
        let columns = scan.number("the number of columns", 2..=1000)?;
        let most_seconds = (MAX_CELL_UPDATES / (rows * columns) as u64).min(1_000_000) as usize;
        let seconds = scan.number("the number of seconds", 0..=most_seconds)?;
        let room = Room::read(&mut scan, rows, columns)?;
        scan.finish()?;
        Ok(Self { room, seconds })
    }

    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        let grid = self.room.as_written();
        write_line(&mut text, [grid.rows, grid.columns, self.seconds]);
        (0..grid.rows).for_each(|row| write_line(&mut text, grid.row(row)));
        text
    }

    fn solve(input: Cow<[u8]>, form: Form, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        let Self { mut room, seconds } = Self::parse(&input)?;
        match form {
            Form::Naive => naive::simulate(&mut room, seconds, budget)?,
            Form::Tuned(level) => tuned::simulate(&mut room, seconds, level, budget)?,
        }
        Ok(format!("{}\n", room.total()).into_bytes())
    }

    fn generate(random: &mut Random, size: usize, shape: &str) -> Self {
        generate::generate(random, size, shape)
    }

    fn steps(&self) -> usize {
        self.seconds
    }

    fn keep_steps(&mut self, count: usize) {
        self.seconds = self.seconds.min(count);
    }

    fn trace(self, steps: RangeInclusive<usize>, viewer: &mut Viewer) -> ControlFlow<()> {
        let mut room = self.room;
        let skipped = steps.start() - 1;
        tuned::skip(&mut room, skipped);
        let mut recorder = FrameRecorder::new(viewer);
        recorder.show(skipped, "start", format!("total {}", room.total()), room.as_written())?;
        for step in steps {
            naive::spread(&mut room);
            let before = room.total();
            recorder.show(step, "spread", format!("total {before}"), room.as_written())?;
            naive::blow(&mut room);
            let note = format!("{} removed; total {}", before - room.total(), room.total());
            recorder.show(step, "wind", note, room.as_written())?;
        }
        ControlFlow::Continue(())
    }

    fn simplifications(&self) -> Vec<Edits<Self>> {
        simplify::passes(self)
    }

    fn contest_limits_kept(&self) -> Vec<bool> {
        let Grid { rows, columns, cells } = &self.room.amounts;
        let purifier = self.room.purifier;
        vec![
            *rows >= CONTEST_MIN_SIDE,
            *columns >= CONTEST_MIN_SIDE,
            self.seconds >= 1,
            cells.iter().all(|&amount| usize::from(amount) <= CONTEST_AMOUNT),
            purifier >= 2,
            purifier + 4 <= *rows,
        ]
    }
}
