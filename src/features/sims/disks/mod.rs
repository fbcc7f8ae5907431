//! Rotating disks: turn some, erase equal neighbours, or else pull the rest towards their mean.

mod generate;
mod naive;
mod simplify;
mod tuned;

use std::borrow::Cow;
use std::ops::{ControlFlow, RangeInclusive};

use super::frame::FrameRecorder;
use super::grid::{Grid, write_line};
use super::problem::{Form, Problem};
use super::random::Random;
use super::scan::Scanner;
use super::{Look, Viewer};
use crate::program::{Budget, NoAnswer};
use crate::support::reduce::Edits;
use crate::support::units::counted;

const ERASED: u16 = 0;

/// The contest's upper limit on the number of disks, of positions and of turns.
const CONTEST_DIMENSION: usize = 50;
/// The contest's upper limit on a number on a disk.
const CONTEST_NUMBER: usize = 1000;

/// The largest product of cells and turns that the parser accepts.
const MAX_CELL_UPDATES: u64 = 10_000_000_000;

#[derive(Debug, Clone)]
pub struct Disks {
    /// Each row holds one disk's numbers, in clockwise order.
    numbers: Grid<u16>,
    turns: Vec<Turn>,
}

#[derive(Debug, Clone, Copy)]
struct Turn {
    /// A disk is rotated if its number, counted from 1, is a multiple of this.
    every: usize,
    direction: Direction,
    places: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Direction {
    Clockwise = 0,
    Anticlockwise = 1,
}

impl Turn {
    fn read(scan: &mut Scanner, positions: usize) -> Result<Self, NoAnswer> {
        let every = scan.number("a disk multiple x", 1..=usize::MAX)?;
        let directions = [Direction::Clockwise, Direction::Anticlockwise];
        let direction = directions[scan.number("a direction d", 0..=1)?];
        let places = match scan.number("a distance k", 0..=usize::MAX)? {
            // The scanner gives `usize::MAX` for a number too large to hold. Only the remainder
            // matters, so work that out from the digits.
            usize::MAX => {
                let digits = scan.last_word().iter().map(|digit| usize::from(digit - b'0'));
                digits.fold(0, |rest, digit| (rest * 10 + digit) % positions)
            }
            places => places,
        };
        Ok(Self { every, direction, places })
    }

    fn describe(&self) -> String {
        let way =
            if self.direction == Direction::Clockwise { "clockwise" } else { "anticlockwise" };
        format!("multiples of {} go {} {way}", self.every, counted(self.places, "place"))
    }
}

impl Problem for Disks {
    const NAME: &str = "disks";
    const NUMBER: u32 = 17822;
    const LOOK: Look = Look::Rings;
    const MAX_SIZE: usize = CONTEST_DIMENSION;
    const SHAPES: &[&str] = &["wide", "narrow", "close", "few"];

    fn parse(input: &[u8]) -> Result<Self, NoAnswer> {
        let mut scan = Scanner::new(input);
        let rows = scan.number("the number of disks", 1..=1000)?;
        let columns = scan.number("the number of positions", 2..=1000)?;
        let most_turns = (MAX_CELL_UPDATES / (rows * columns) as u64).min(100_000) as usize;
        let count = scan.number("the number of turns", 0..=most_turns)?;
        let mut cells = Vec::new();
        scan.numbers(rows * columns, "a number on a disk", 1..=60_000, &mut cells)?;
        let mut turns = Vec::with_capacity(count.min(scan.bytes_left()));
        for _ in 0..count {
            turns.push(Turn::read(&mut scan, columns)?);
        }
        scan.finish()?;
        Ok(Self { numbers: Grid { rows, columns, cells }, turns })
    }

    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        write_line(&mut text, [self.numbers.rows, self.numbers.columns, self.turns.len()]);
        (0..self.numbers.rows).for_each(|row| write_line(&mut text, self.numbers.row(row)));
        for turn in &self.turns {
            write_line(&mut text, [turn.every, turn.direction as usize, turn.places]);
        }
        text
    }

    fn solve(input: Cow<[u8]>, form: Form, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        let disks = Self::parse(&input)?;
        let sum = match form {
            Form::Naive => naive::sum_after_turns(disks, budget)?,
            Form::Tuned(level) => tuned::sum_after_turns(&disks, level, budget)?,
        };
        Ok(format!("{sum}\n").into_bytes())
    }

    fn generate(random: &mut Random, size: usize, shape: &str) -> Self {
        generate::generate(random, size, shape)
    }

    fn steps(&self) -> usize {
        self.turns.len()
    }

    fn keep_steps(&mut self, count: usize) {
        self.turns.truncate(count);
    }

    fn trace(self, steps: RangeInclusive<usize>, viewer: &mut Viewer) -> ControlFlow<()> {
        let mut numbers = self.numbers;
        let skipped = steps.start() - 1;
        self.turns[..skipped].iter().for_each(|turn| naive::take_turn(&mut numbers, turn));
        let mut recorder = FrameRecorder::new(viewer);
        let mut show = |step, phase, what: String, numbers: &Grid<u16>| {
            let note = format!("{what}; sum {}", naive::sum(numbers));
            recorder.show(step, phase, note, numbers.map(i32::from))
        };
        let remaining = counted(naive::remaining(&numbers), "number");
        show(skipped, "start", format!("{remaining} left"), &numbers)?;
        for step in steps {
            let turn = &self.turns[step - 1];
            naive::rotate(&mut numbers, turn);
            show(step, "turn", turn.describe(), &numbers)?;
            let erased = naive::erase(&mut numbers);
            let sum = naive::sum(&numbers);
            let remaining = naive::remaining(&numbers);
            if erased > 0 || remaining == 0 {
                show(step, "erase", format!("{} erased", counted(erased, "number")), &numbers)?;
            } else {
                naive::adjust(&mut numbers);
                let mean = format!("mean {sum}/{remaining} = {:.3}", sum as f64 / remaining as f64);
                show(step, "adjust", mean, &numbers)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn simplifications(&self) -> Vec<Edits<Self>> {
        simplify::passes(self)
    }

    fn contest_limits_kept(&self) -> Vec<bool> {
        let Grid { rows, columns, cells } = &self.numbers;
        vec![
            (2..=CONTEST_DIMENSION).contains(rows),
            (2..=CONTEST_DIMENSION).contains(columns),
            (1..=CONTEST_DIMENSION).contains(&self.turns.len()),
            *rows >= 2 && !self.turns.is_empty(),
            cells.iter().all(|&number| usize::from(number) <= CONTEST_NUMBER),
            self.turns.iter().all(|turn| (2..=*rows).contains(&turn.every)),
            self.turns.iter().all(|turn| (1..*columns).contains(&turn.places)),
        ]
    }
}
