//! Guessing which numbers count what, by the conventions of contest inputs.

use std::ops::Range;

use super::{GraphRole, Line, Outline, Token};

/// A header is a line of sizes, such as `N M`. A line with more tokens than this is taken for data.
const MAX_HEADER_TOKENS: usize = 5;
/// When header lines follow one another, only the numbers on this many of the latest are kept.
const MAX_HEADER_LINES: usize = 3;
/// A lone number with more characters than this is taken for a row of digits, as in `01101`.
const MAX_NUMBER_LEN: usize = 3;

/// A number in a header, which may count something below it.
#[derive(Clone, Copy, PartialEq)]
struct Count {
    line: usize,
    token: usize,
    value: usize,
}

/// What the lines at the start of a block look like. A block is the data under a header.
struct Shape {
    /// The number of tokens on the first line.
    width: usize,
    /// How many consecutive lines have that many tokens, up to one more than the largest count.
    similar_lines: usize,
    /// The number of lines from the first one to the end of the input.
    lines_left: usize,
    /// Whether each line is one word whose characters are the items, as in `..#.`.
    has_character_rows: bool,
    /// The number of items in a row: its tokens or its characters, or 1 for a record.
    row_len: usize,
    /// Whether a count that is still unused equals the length of a row.
    is_grid: bool,
}

/// The number of lines in a block, and the count that gives it.
#[derive(Clone, Copy)]
struct Rows {
    count: Count,
    /// The count's value, or one less for the edges of a tree.
    height: usize,
}

impl Outline {
    /// Splits `input` into tokens and guesses its structure.
    pub fn of(input: &[u8]) -> Self {
        let line = |text: &[u8]| {
            let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            Line {
                tokens: words.map(|word| Token { text: word.into(), ..Token::default() }).collect(),
                separator: b" ",
            }
        };
        let lines = input.trim_ascii_end().split(|&byte| byte == b'\n').map(line).collect();
        let mut outline = Self { lines, dimensions: Vec::new(), min_magnitude: 1, first_label: 1 };
        let sections = outline.find_blocks();
        outline.find_repeated_sections(&sections);
        outline.place_trailing_lines();
        let has_zero = outline
            .tokens()
            .any(|token| token.is_value() && token.number().is_some_and(|number| number <= 0));
        outline.min_magnitude = u64::from(!has_zero);
        outline
    }

    /// The number of tokens on a line.
    fn width(&self, line: usize) -> usize {
        self.lines[line].tokens.len()
    }

    fn token(&mut self, count: Count) -> &mut Token {
        &mut self.lines[count.line].tokens[count.token]
    }

    fn is_unused(&self, count: &Count) -> bool {
        self.lines[count.line].tokens[count.token].counts.is_none()
    }

    /// The dimension that `count` counts, or a new one of length `len` if there is none yet.
    fn dimension(&mut self, count: Option<Count>, len: usize) -> usize {
        let new = self.dimensions.len();
        let dimension = count.map_or(new, |count| *self.token(count).counts.get_or_insert(new));
        if dimension == new {
            self.dimensions.push(len);
        }
        dimension
    }

    /// Gives every token on `lines` this place: a dimension and an index along it.
    fn place_lines(&mut self, lines: Range<usize>, place: (usize, usize)) {
        self.lines[lines]
            .iter_mut()
            .flat_map(|line| &mut line.tokens)
            .for_each(|token| token.places.push(place));
    }

    /// Makes the tokens of `line`, after the first `skipped`, the items of `dimension`.
    fn place_tokens(&mut self, line: usize, skipped: usize, dimension: usize) {
        self.lines[line].tokens[skipped..]
            .iter_mut()
            .enumerate()
            .for_each(|(index, token)| token.places.push((dimension, index)));
    }

    /// Reads headers and the blocks under them. Returns the first line of each section, which is
    /// some header lines followed by their blocks.
    fn find_blocks(&mut self) -> Vec<usize> {
        let mut sections = Vec::new();
        let mut counts = Vec::new();
        let mut is_in_header = false;
        let mut at = 0;
        while at < self.lines.len() {
            if self.width(at) == 0 {
                at += 1;
            } else if let Some(height) = self.read_block(at, &counts) {
                at += height;
                is_in_header = false;
            } else {
                if !is_in_header {
                    is_in_header = true;
                    sections.push(at);
                    counts.clear();
                }
                if !self.read_counted_line(at) && self.width(at) <= MAX_HEADER_TOKENS {
                    let count = |(token, word): (usize, &Token)| {
                        Some(Count { line: at, token, value: word.number()?.try_into().ok()? })
                    };
                    counts.extend(self.lines[at].tokens.iter().enumerate().filter_map(count));
                    counts.retain(|count| count.line + MAX_HEADER_LINES > at);
                }
                at += 1;
            }
        }
        sections
    }

    /// If the line's first number counts the tokens after it, as in `3 a b c`, records that and
    /// returns true. A list of one or two is too likely to match by chance.
    fn read_counted_line(&mut self, line: usize) -> bool {
        let value = self.width(line).saturating_sub(1);
        let is_counted = value > 2 && self.lines[line].tokens[0].number() == Some(value as i64);
        if is_counted {
            let dimension = self.dimension(Some(Count { line, token: 0, value }), value);
            self.place_tokens(line, 1, dimension);
        }
        is_counted
    }

    /// Reads the lines from `first` on as a block whose size is among `counts`, and returns its
    /// number of lines. Returns `None` if no count fits.
    fn read_block(&mut self, first: usize, counts: &[Count]) -> Option<usize> {
        let largest = counts.iter().map(|count| count.value).max()?;
        let unused: Vec<Count> = counts
            .iter()
            .filter(|count| count.value > 1 && self.is_unused(count))
            .copied()
            .collect();
        let shape = self.shape(first, largest, &unused);
        let rows = shape
            .rows_by_unused_count(&unused)
            .or_else(|| self.rows_by_any_count(first, &shape, counts));
        let columns = shape.column_count(rows, &unused, counts);
        let height = match (rows, columns) {
            (Some(rows), _) => rows.height,
            (None, Some(_)) if shape.has_character_rows => 1,
            (None, Some(_)) => shape.similar_lines,
            (None, None) => return None,
        };
        let lines = first..first + height;
        let has_uneven_lines = height > shape.similar_lines;
        let is_rectangle = || {
            !has_uneven_lines
                && (!shape.has_character_rows || self.character_row_len(lines.clone()).is_some())
        };
        if let Some(count) = columns
            && is_rectangle()
        {
            self.place_columns(lines.clone(), count, &shape);
        } else if has_uneven_lines {
            for line in lines.clone() {
                self.read_counted_line(line);
            }
        } else if let Some(rows) = rows
            && shape.width > 1
        {
            self.find_labels(lines.clone(), rows.possible_vertex_counts(counts));
        }
        if let Some(rows) = rows {
            let dimension = self.dimension(Some(rows.count), height);
            for (index, line) in lines.enumerate() {
                self.place_lines(line..line + 1, (dimension, index));
            }
        }
        Some(height)
    }

    fn shape(&self, first: usize, largest_count: usize, unused: &[Count]) -> Shape {
        let width = self.width(first);
        let similar_lines = (first..self.lines.len())
            .take(largest_count + 1)
            .take_while(|&line| self.width(line) == width)
            .count();
        let characters = self.character_row_len(first..first + similar_lines.min(2));
        // A word among numbers, as in `add 5 6`, makes a record and not a list.
        let words = self.lines[first]
            .tokens
            .iter()
            .filter(|token| token.text[0].is_ascii_alphabetic())
            .count();
        let is_record = 0 < words && words < width;
        let row_len = characters.unwrap_or(if is_record { 1 } else { width });
        Shape {
            width,
            similar_lines,
            lines_left: self.lines.len() - first,
            has_character_rows: characters.is_some(),
            row_len,
            is_grid: row_len > 1 && unused.iter().any(|count| count.value == row_len),
        }
    }

    /// Lets a count serve a second block, unless the first line looks like that block's own count.
    fn rows_by_any_count(&self, first: usize, shape: &Shape, counts: &[Count]) -> Option<Rows> {
        let height = shape.similar_lines;
        let starts_with_own_count =
            shape.width == 1 && self.lines[first].tokens[0].number() == Some(height as i64 - 1);
        if height <= 1 || starts_with_own_count {
            return None;
        }
        counts.iter().find(|count| count.value == height).map(|&count| Rows { count, height })
    }

    /// Makes the items of each line the columns that `count` counts.
    fn place_columns(&mut self, lines: Range<usize>, count: Count, shape: &Shape) {
        let dimension = self.dimension(Some(count), shape.row_len);
        for line in lines {
            if shape.has_character_rows {
                let character = |&byte| Token { text: vec![byte], ..Token::default() };
                self.lines[line] = Line {
                    tokens: self.lines[line].tokens[0].text.iter().map(character).collect(),
                    separator: b"",
                };
            }
            self.place_tokens(line, 0, dimension);
        }
    }

    /// The length of these lines if each is one word of that length, and not just a short number.
    fn character_row_len(&self, lines: Range<usize>) -> Option<usize> {
        let words: Vec<&Token> = self.lines[lines]
            .iter()
            .map(|line| line.tokens.first().filter(|_| line.tokens.len() == 1))
            .collect::<Option<_>>()?;
        let len = words.first()?.text.len();
        let is_text = len > MAX_NUMBER_LEN || words.iter().any(|word| word.number().is_none());
        (is_text && words.iter().all(|word| word.text.len() == len && word.text.is_ascii()))
            .then_some(len)
    }

    /// Marks the first two numbers of each line as the ends of an edge, if one of `bounds` is a
    /// number of vertices large enough for all of them.
    fn find_labels(&mut self, lines: Range<usize>, bounds: Vec<Count>) {
        let ends = self.lines[lines.clone()].iter().flat_map(|line| &line.tokens[..2]);
        let Some(labels) =
            ends.map(|end| end.number().filter(|&label| label >= 0)).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let first = i64::from(!labels.contains(&0));
        let holds_all =
            |bound: &&Count| labels.iter().all(|label| label - first < bound.value as i64);
        if let Some(&bound) = bounds.iter().rev().find(holds_all) {
            self.token(bound).graph_role = GraphRole::VertexCount;
            self.first_label = self.first_label.min(first);
            self.lines[lines]
                .iter_mut()
                .flat_map(|line| &mut line.tokens[..2])
                .for_each(|end| end.graph_role = GraphRole::Label);
        }
    }

    /// Recognises a first line `T` followed by T test cases, each with the same number of sections.
    fn find_repeated_sections(&mut self, sections: &[usize]) {
        let [token] = &self.lines[0].tokens[..] else { return };
        let cases = token.number().filter(|_| token.is_value()).unwrap_or_default().max(0) as usize;
        if cases > 1 && sections.len().is_multiple_of(cases) {
            let dimension = self.dimension(Some(Count { line: 0, token: 0, value: cases }), cases);
            let starts: Vec<_> = sections
                .iter()
                .step_by(sections.len() / cases)
                .map(|&line| line.max(1))
                .chain([self.lines.len()])
                .collect();
            starts
                .windows(2)
                .enumerate()
                .for_each(|(index, case)| self.place_lines(case[0]..case[1], (dimension, index)));
        }
    }

    /// Lets shrinking remove any line or token after the last line whose structure is known.
    /// Earlier unexplained lines stay, since removing one would shift all that is read after it.
    fn place_trailing_lines(&mut self) {
        let is_explained = |line: &Line| {
            line.tokens.iter().any(|token| !token.places.is_empty() || !token.is_value())
        };
        let trailing =
            self.lines.iter().rposition(is_explained).map_or(0, |last| last + 1)..self.lines.len();
        let dimension = self.dimension(None, trailing.len());
        for (index, line) in trailing.enumerate() {
            self.place_lines(line..line + 1, (dimension, index));
            let along = self.dimension(None, self.width(line));
            self.place_tokens(line, 0, along);
        }
    }
}

impl Shape {
    /// The unused count that best gives the number of lines. The likelier readings come first.
    fn rows_by_unused_count(&self, unused: &[Count]) -> Option<Rows> {
        // The number of rows comes first in a grid's `R C`, but last in a graph's `N M`.
        let find = |fits: &dyn Fn(usize) -> bool| {
            let mut fitting = unused.iter().copied().filter(|count| fits(count.value));
            if self.is_grid { fitting.next() } else { fitting.next_back() }
        };
        let one_line_each = |count: Count| Rows { count, height: count.value };
        let tree_edges = |count: Count| Rows { count, height: count.value - 1 };
        let lines = self.similar_lines;
        let may_be_tree = lines > 1 && self.width > 1 && !self.is_grid;
        find(&|value| value == lines)
            .map(one_line_each)
            .or_else(|| find(&|value| may_be_tree && value == lines + 1).map(tree_edges))
            // The next block may happen to have the same width.
            .or_else(|| find(&|value| value < lines).map(one_line_each))
            // Lines of different widths may fill the rest of the input.
            .or_else(|| find(&|value| value == self.lines_left && !self.is_grid).map(one_line_each))
    }

    /// The count that gives the length of a row. An unused one is preferred; any other, such as
    /// the `N` of an N by N grid, needs counted rows or a row of more than two items.
    fn column_count(
        &self,
        rows: Option<Rows>,
        unused: &[Count],
        counts: &[Count],
    ) -> Option<Count> {
        let is_not_row_count = |count: &&Count| rows.is_none_or(|rows| rows.count != **count);
        let fits = |count: &&Count| self.row_len > 1 && count.value == self.row_len;
        let may_reuse = rows.is_some() || self.row_len > 2;
        unused
            .iter()
            .rev()
            .filter(is_not_row_count)
            .find(fits)
            .or_else(|| counts.iter().rev().find(fits).filter(|_| may_reuse))
            .copied()
    }
}

impl Rows {
    /// If these rows are edges, the counts that could be the number of vertices: the rows' own
    /// count for a tree, and any other count for a general graph.
    fn possible_vertex_counts(self, counts: &[Count]) -> Vec<Count> {
        let is_tree = self.count.value > self.height;
        counts.iter().rev().copied().filter(|&count| (count == self.count) == is_tree).collect()
    }
}
