//! Falling stones: dropped one at a time, each slides off others until it rests.

mod generate;
mod naive;
mod simplify;
mod tuned;

use std::ops::{ControlFlow, RangeInclusive};

use super::grid::{Grid, write_line};
use super::problem::{Form, Problem};
use super::random::Random;
use super::scan::Scanner;
use super::{Budget, Frame, Halt, Look, Viewer};
use crate::support::reduce::Pass;
use crate::support::text::{Printable, first_char};
use crate::support::units::counted;

const EMPTY: u8 = b'.';
const WALL: u8 = b'X';
const STONE: u8 = b'O';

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
    Halted(Halt),
}

impl Stones {
    /// Reads everything, without finding out whether each drop is possible.
    fn read(input: &[u8]) -> Result<Self, Halt> {
        let mut scan = Scanner::new(input);
        let (board, count) = read_up_to_drops(&mut scan)?;
        let mut drops = Vec::new();
        scan.numbers(count, "a column", 1..=width(&board), &mut drops)?;
        scan.finish()?;
        Ok(Self { board, drops })
    }

    fn play(mut self, form: Form, budget: &mut Budget) -> Result<Board, Stop> {
        match form {
            Form::Naive => naive::play(&mut self.board, &self.drops, budget)?,
            Form::Tuned(_) => tuned::play(&mut self.board, &self.drops, budget)?,
        }
        Ok(self.board)
    }
}

/// Reads the board and the number of stones.
fn read_up_to_drops(scan: &mut Scanner) -> Result<(Board, usize), Halt> {
    let rows = scan.number("the number of rows", 1..=1_000_000)?;
    let width = scan.number("the number of columns", 1..=(MAX_CELLS / rows).min(1000))?;
    let columns = width + 1;
    let cells = match scan.take_if(rows * columns, |text| is_as_printed(text, rows, columns)) {
        Some(text) => text.to_vec(),
        None => read_rows(scan, rows, width)?,
    };
    Ok((Grid { rows, columns, cells }, scan.number("the number of stones", 0..=10_000_000)?))
}

/// Whether the rows are spelled just as they will be printed, so that one copy reads them all.
fn is_as_printed(text: &[u8], rows: usize, columns: usize) -> bool {
    // Counting in a `u8` lets the compiler vectorise the loop. The chunk length is the largest
    // multiple of 32 whose count fits in a `u8`.
    const CHUNK_LEN: usize = 224;
    let cells_in =
        |part: &[u8]| part.iter().map(|&b| u8::from(b == EMPTY || b == WALL)).sum::<u8>();
    let cells: usize = text.chunks(CHUNK_LEN).map(|part| usize::from(cells_in(part))).sum();
    cells + rows == text.len() && text.chunks_exact(columns).all(|row| row[columns - 1] == b'\n')
}

/// Reads the board a row at a time, allowing any whitespace and a lower-case `x`.
fn read_rows(scan: &mut Scanner, rows: usize, width: usize) -> Result<Vec<u8>, Halt> {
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
        cells.push(b'\n');
    }
    Ok(cells)
}

/// The error for a drop into a full column. It scans the input again for the line and column, so
/// that the first reading need not store a position for each of up to ten million drops.
fn refuse_drop(input: &[u8], index: usize) -> Halt {
    let mut scan = Scanner::new(input);
    let _ = read_up_to_drops(&mut scan);
    let column = (0..=index).map(|_| scan.word()).last().unwrap_or_default();
    let found = format!("column {}, whose top cell is occupied", Printable::of(column).clipped(40));
    scan.refuse_within(0, format!("a free column for stone {}", index + 1), found)
}

impl Problem for Stones {
    const NAME: &str = "stones";
    const LOOK: Look = Look::Board;
    const MAX_SIZE: usize = CONTEST_ROWS;
    const SHAPES: &[&str] = &["open", "column", "walls", "zigzag", "dense"];

    fn parse(input: &[u8]) -> Result<Self, Halt> {
        // Only dropping the stones shows whether every drop is possible.
        Self::solve(input, Form::tuned(), &mut Budget::default())?;
        Self::read(input)
    }

    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        write_line(&mut text, [self.board.rows, width(&self.board)]);
        text.extend(&self.board.cells);
        write_line(&mut text, [self.drops.len()]);
        self.drops.iter().for_each(|column| write_line(&mut text, [column]));
        text
    }

    fn solve(input: &[u8], form: Form, budget: &mut Budget) -> Result<Vec<u8>, Halt> {
        match Self::read(input)?.play(form, budget) {
            Ok(board) => Ok(board.cells),
            Err(Stop::Blocked(index)) => Err(refuse_drop(input, index)),
            Err(Stop::Halted(halt)) => Err(halt),
        }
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

    fn trace(mut self, steps: RangeInclusive<usize>, viewer: &mut Viewer) -> ControlFlow<()> {
        let skipped = steps.start() - 1;
        // Parsing has shown that every drop is possible.
        let _ = tuned::play(&mut self.board, &self.drops[..skipped], &mut Budget::default());
        let mut board = self.board;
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
            let column = self.drops[step - 1];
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

    fn simplifications(&self) -> Vec<Pass<Self>> {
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
