//! A rectangle of cells.

use std::fmt::Display;
use std::io::Write;
use std::ops::{Index, IndexMut, Range};

/// Row, then column, from 0.
pub type Place = (usize, usize);

#[derive(Debug, Clone, PartialEq)]
pub struct Grid<T> {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(Place) -> T) -> Self {
        let cells = (0..rows * columns).map(|at| cell((at / columns, at % columns))).collect();
        Self { rows, columns, cells }
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Grid<U> {
        let cells = self.cells.iter().map(|&cell| convert(cell)).collect();
        Grid { rows: self.rows, columns: self.columns, cells }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<T> {
        let columns = self.columns;
        (0..self.rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.columns..][..self.columns]
    }

    pub fn remove_rows(&mut self, span: Range<usize>) {
        self.cells.drain(span.start * self.columns..span.end * self.columns);
        self.rows -= span.len();
    }

    pub fn remove_columns(&mut self, span: Range<usize>) {
        let mut columns = (0..self.columns).cycle();
        self.cells.retain(|_| columns.next().is_some_and(|column| !span.contains(&column)));
        self.columns -= span.len();
    }
}

impl<T> Index<Place> for Grid<T> {
    type Output = T;

    fn index(&self, (row, column): Place) -> &T {
        &self.cells[row * self.columns + column]
    }
}

impl<T> IndexMut<Place> for Grid<T> {
    fn index_mut(&mut self, (row, column): Place) -> &mut T {
        &mut self.cells[row * self.columns + column]
    }
}

/// Appends one line of values with spaces between them.
pub fn write_line<T: Display>(text: &mut Vec<u8>, values: impl IntoIterator<Item = T>) {
    for (index, value) in values.into_iter().enumerate() {
        let _ = write!(text, "{}{value}", if index == 0 { "" } else { " " });
    }
    text.push(b'\n');
}
