//! Falling stones: dropped one at a time, each slides off others until it rests.

mod generate;
mod naive;
mod simplify;
mod tuned;

use std::borrow::Cow;
use std::ops::{ControlFlow, Range, RangeInclusive};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::grid::{Grid, write_line};
use super::problem::{Form, Problem};
use super::random::Random;
use super::scan::Scanner;
use super::{Frame, Look, Viewer};
use crate::program::{Budget, NoAnswer};
use crate::support::reduce::Edits;
use crate::support::text::{Printable, first_char};
use crate::support::units::counted;

const EMPTY: u8 = b'.';
const WALL: u8 = b'X';
const STONE: u8 = b'O';
const LINE_END: u8 = b'\n';

// The contest's upper limits. The parser accepts larger inputs.
const CONTEST_ROWS: usize = 30_000;
const CONTEST_WIDTH: usize = 30;
const CONTEST_DROPS: usize = 100_000;

/// The most cells that the parser accepts on a board.
const MAX_CELLS: usize = 50_000_000;

#[derive(Debug, Clone)]
pub struct Stones {
    board: Board,
    /// The column that each stone is dropped in, counted from 1.
    drops: Vec<u16>,
}

/// The board as it is printed: its last column holds the line ends.
type Board = Grid<u8>;

/// The number of columns that stones can use, which leaves out the line ends.
fn width(board: &Board) -> usize {
    board.columns - 1
}

/// Why not every stone was dropped.
enum Stop {
    /// The drop with this index found its top cell occupied.
    Blocked(usize),
    Halted(NoAnswer),
}

/// An input that has been read, without finding out whether each drop is possible.
struct Reading {
    rows: usize,
    columns: usize,
    cells: Cells,
    drops: Vec<u16>,
    /// Where the first drop is written in the input.
    drops_offset: usize,
}

/// Where the board is, as it will be printed.
enum Cells {
    InInput(Range<usize>),
    Copied(Vec<u8>),
}

impl Reading {
    fn of(input: &[u8]) -> Result<Self, NoAnswer> {
        let mut scan = Scanner::new(input);
        let rows = scan.number("the number of rows", 1..=1_000_000)?;
        let width = scan.number("the number of columns", 1..=(MAX_CELLS / rows).min(1000))?;
        let columns = width + 1;
        let cells = match scan.take_if(rows * columns, |text| is_as_printed(text, rows, columns)) {
            Some(place) => Cells::InInput(place),
            None => Cells::Copied(read_rows(&mut scan, rows, width)?),
        };
        let count = scan.number("the number of stones", 0..=10_000_000)?;
        let drops_offset = scan.offset();
        let mut drops = Vec::new();
        scan.numbers(count, "a column", 1..=width, &mut drops)?;
        scan.finish()?;
        Ok(Self { rows, columns, cells, drops, drops_offset })
    }

    fn into_stones(self, input: &[u8]) -> Stones {
        let cells = match self.cells {
            Cells::InInput(place) => input[place].to_vec(),
            Cells::Copied(cells) => cells,
        };
        Stones { board: Grid { rows: self.rows, columns: self.columns, cells }, drops: self.drops }
    }

    /// Returns the final board. One that lies in the input is played on where it is.
    fn play_tuned(
        self,
        input: &mut Vec<u8>,
        level: Level,
        budget: &mut Budget,
    ) -> Result<Vec<u8>, Stop> {
        match self.cells {
            Cells::InInput(place) => {
                tuned::play(&mut input[place.clone()], self.columns, &self.drops, level, budget)?;
                input.truncate(place.end);
                input.drain(..place.start);
                Ok(std::mem::take(input))
            }
            Cells::Copied(mut cells) => {
                tuned::play(&mut cells, self.columns, &self.drops, level, budget)?;
                Ok(cells)
            }
        }
    }
}

/// Whether the rows are spelled just as they will be printed.
fn is_as_printed(text: &[u8], rows: usize, columns: usize) -> bool {
    let cells = dispatch!(Level::new(), simd => {
        let (blocks, rest) = text.as_chunks::<64>();
        let mut cells = rest.iter().filter(|&&byte| byte == EMPTY || byte == WALL).count();
        for block in blocks {
            let bytes = u8x64::from_slice(simd, block);
            cells += (bytes.simd_eq(EMPTY) | bytes.simd_eq(WALL)).to_bitmask().count_ones() as usize;
        }
        cells
    });
    cells + rows == text.len() && (1..=rows).all(|row| text[row * columns - 1] == LINE_END)
}

/// Reads the board a row at a time, allowing any whitespace and a lower-case `x`.
fn read_rows(scan: &mut Scanner, rows: usize, width: usize) -> Result<Vec<u8>, NoAnswer> {
    let mut cells = Vec::with_capacity((rows * (width + 1)).min(scan.bytes_left()));
    for row in 1..=rows {
        let word = scan.word();
        let expected = || format!("row {row} of {rows}, with {}", counted(width, "cell"));
        if word.is_empty() {
            return Err(scan.refuse(expected()));
        }
        if let Some(at) = word.iter().position(|cell| !b".Xx".contains(cell)) {
            let shown = Printable::of(first_char(&word[at..]));
            return Err(scan.refuse_within(
                at,
                format!("'.' or 'X' in row {row}"),
                format!("'{shown}'"),
            ));
        }
        if word.len() != width {
            return Err(scan.refuse_within(
                word.len().min(width),
                expected(),
                counted(word.len(), "cell"),
            ));
        }
        cells.extend(word.iter().map(u8::to_ascii_uppercase));
        cells.push(LINE_END);
    }
    Ok(cells)
}

/// The error for a drop into a full column. It scans the input again for the line and column, so
/// that the first reading need not store a position for each of up to ten million drops.
fn refuse_drop(input: &[u8], drops_offset: usize, index: usize) -> NoAnswer {
    let mut scan = Scanner::at(input, drops_offset);
    let column = (0..=index).map(|_| scan.word()).last().unwrap_or_default();
    let found = format!("column {}, whose top cell is occupied", Printable::of(column).clipped(40));
    scan.refuse_within(0, format!("a free column for stone {}", index + 1), found)
}

impl Problem for Stones {
    const NAME: &str = "stones";
    const NUMBER: u32 = 3025;
    const LOOK: Look = Look::Board;
    const MAX_SIZE: usize = CONTEST_ROWS;
    const SHAPES: &[&str] = &["open", "column", "walls", "zigzag", "dense"];

    fn parse(input: &[u8]) -> Result<Self, NoAnswer> {
        // Only dropping the stones shows whether every drop is possible.
        Self::solve(input.into(), Form::tuned(), &mut Budget::default())?;
        Ok(Reading::of(input)?.into_stones(input))
    }

    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        write_line(&mut text, [self.board.rows, width(&self.board)]);
        text.extend(&self.board.cells);
        write_line(&mut text, [self.drops.len()]);
        self.drops.iter().for_each(|column| write_line(&mut text, [column]));
        text
    }

    fn solve(input: Cow<[u8]>, form: Form, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        let mut input = input.into_owned();
        let reading = Reading::of(&input)?;
        let drops_offset = reading.drops_offset;
        let board = match form {
            Form::Naive => {
                let Self { mut board, drops } = reading.into_stones(&input);
                naive::play(&mut board, &drops, budget).map(|()| board.cells)
            }
            Form::Tuned(level) => reading.play_tuned(&mut input, level, budget),
        };
        board.map_err(|stop| match stop {
            Stop::Blocked(index) => refuse_drop(&input, drops_offset, index),
            Stop::Halted(halt) => halt,
        })
    }

    fn generate(random: &mut Random, size: usize, shape: &str) -> Self {
        generate::generate(random, size, shape)
    }

    fn steps(&self) -> usize {
        self.drops.len()
    }

    fn keep_steps(&mut self, count: usize) {
        self.drops.truncate(count);
    }

    fn trace(self, steps: RangeInclusive<usize>, viewer: &mut Viewer) -> ControlFlow<()> {
        let skipped = steps.start() - 1;
        // Parsing has shown that every drop is possible.
        let Self { mut board, drops } = self;
        let unlimited = &mut Budget::default();
        let _ = tuned::play(
            &mut board.cells,
            board.columns,
            &drops[..skipped],
            Level::new(),
            unlimited,
        );
        let mut grid = Grid::from_fn(board.rows, width(&board), |at| i32::from(board[at]));
        let note = format!("{} at rest", counted(skipped, "stone"));
        viewer(&Frame {
            step: skipped,
            phase: "start",
            note,
            grid: &grid,
            changed: &[],
            route: &[],
        })?;
        for step in steps {
            let column = drops[step - 1];
            let route: Vec<_> = naive::route(&board, column).collect();
            let end = route[route.len() - 1];
            board[end] = STONE;
            grid[end] = STONE.into();
            let slides =
                counted(route.windows(2).filter(|pair| pair[0].1 != pair[1].1).count(), "slide");
            let note = format!(
                "column {column}, {slides}, rests at row {}, column {}",
                end.0 + 1,
                end.1 + 1
            );
            viewer(&Frame {
                step,
                phase: "drop",
                note,
                grid: &grid,
                changed: &[end],
                route: &route,
            })?;
        }
        ControlFlow::Continue(())
    }

    fn simplifications(&self) -> Vec<Edits<Self>> {
        simplify::passes(self)
    }

    fn contest_limits_kept(&self) -> Vec<bool> {
        let drops = self.drops.len();
        vec![
            self.board.rows <= CONTEST_ROWS,
            width(&self.board) <= CONTEST_WIDTH,
            drops >= 1,
            drops <= CONTEST_DROPS,
        ]
    }
}
