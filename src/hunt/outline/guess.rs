//! Guessing which numbers count what, by the conventions of contest inputs.

use std::ops::Range;

use super::{Line, Naming, Outline, Token};

/// A longer line is data, not sizes.
const HEADER_TOKENS: usize = 5;

/// A number in a header, which may count something below it.
#[derive(Clone, Copy, PartialEq)]
struct Count {
    line: usize,
    token: usize,
    value: usize,
}

impl Outline {
    pub fn of(input: &[u8]) -> Self {
        let line = |text: &[u8]| {
            let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            Line {
                tokens: words.map(|word| Token { text: word.into(), ..Token::default() }).collect(),
                separator: b" ",
            }
        };
        let lines = input.trim_ascii_end().split(|&byte| byte == b'\n').map(line).collect();
        let mut outline = Self { lines, dimensions: Vec::new(), floor: 1, first_label: 1 };
        let sections = outline.find_blocks();
        outline.find_repeated_sections(&sections);
        outline.free_the_rest();
        let has_zero = outline
            .tokens()
            .any(|token| token.is_value() && token.number().is_some_and(|number| number <= 0));
        outline.floor = u64::from(!has_zero);
        outline
    }

    fn width(&self, line: usize) -> usize {
        self.lines[line].tokens.len()
    }

    fn token(&mut self, count: Count) -> &mut Token {
        &mut self.lines[count.line].tokens[count.token]
    }

    fn is_unused(&self, count: &Count) -> bool {
        self.lines[count.line].tokens[count.token].counts.is_none()
    }

    /// The dimension that `count` counts, or one that nothing counts, made if need be.
    fn dimension(&mut self, count: Option<Count>, len: usize) -> usize {
        let new = self.dimensions.len();
        let dimension = count.map_or(new, |count| *self.token(count).counts.get_or_insert(new));
        self.dimensions.extend((dimension == new).then_some(len));
        dimension
    }

    fn place_lines(&mut self, lines: Range<usize>, place: (usize, usize)) {
        self.lines[lines]
            .iter_mut()
            .flat_map(|line| &mut line.tokens)
            .for_each(|token| token.places.push(place));
    }

    fn place_tokens(&mut self, line: usize, skipped: usize, dimension: usize) {
        self.lines[line].tokens[skipped..]
            .iter_mut()
            .enumerate()
            .for_each(|(index, token)| token.places.push((dimension, index)));
    }

    /// Reads headers and the blocks under them. Returns the line on which each run of headers starts.
    fn find_blocks(&mut self) -> Vec<usize> {
        let (mut sections, mut counts, mut at, mut is_in_header) =
            (Vec::new(), Vec::new(), 0, false);
        while at < self.lines.len() {
            if self.width(at) == 0 {
                at += 1;
            } else if let Some(height) = self.block(at, &counts) {
                (at, is_in_header) = (at + height, false);
            } else {
                if !std::mem::replace(&mut is_in_header, true) {
                    sections.push(at);
                    counts.clear();
                }
                if !self.counts_its_own_line(at) && self.width(at) <= HEADER_TOKENS {
                    let count = |(token, word): (usize, &Token)| {
                        Some(Count { line: at, token, value: word.number()?.try_into().ok()? })
                    };
                    counts.extend(self.lines[at].tokens.iter().enumerate().filter_map(count));
                    counts.retain(|count| count.line + 3 > at);
                }
                at += 1;
            }
        }
        sections
    }

    /// `3 a b c`
    fn counts_its_own_line(&mut self, line: usize) -> bool {
        let value = self.width(line).saturating_sub(1);
        let is_counted = value > 2 && self.lines[line].tokens[0].number() == Some(value as i64);
        if is_counted {
            let dimension = self.dimension(Some(Count { line, token: 0, value }), value);
            self.place_tokens(line, 1, dimension);
        }
        is_counted
    }

    /// Explains the lines from `first` on by `counts`, and returns how many it explained.
    fn block(&mut self, first: usize, counts: &[Count]) -> Option<usize> {
        let (width, left) = (self.width(first), self.lines.len() - first);
        let longest = counts.iter().map(|count| count.value).max()?;
        let run = (first..self.lines.len())
            .take(longest + 1)
            .take_while(|&line| self.width(line) == width)
            .count();
        let unused: Vec<Count> = counts
            .iter()
            .filter(|count| count.value > 1 && self.is_unused(count))
            .copied()
            .collect();
        let letters = self.letters_across(first..first + run.min(2));
        // A word among numbers, as in `add 5 6`, makes a record and not a list.
        let words = self.lines[first]
            .tokens
            .iter()
            .filter(|token| token.text[0].is_ascii_alphabetic())
            .count();
        let across = letters.unwrap_or(if words % width == 0 { width } else { 1 });
        let is_grid = across > 1 && unused.iter().any(|count| count.value == across);
        // In `R C` the rows come first; in `N M` before a list of edges, last.
        let ordered: Vec<Count> =
            if is_grid { unused.clone() } else { unused.iter().rev().copied().collect() };
        let with = |fits: &dyn Fn(usize) -> bool, less: usize| {
            ordered.iter().find(|count| fits(count.value)).map(|count| (*count, count.value - less))
        };
        let counts_itself =
            width == 1 && self.lines[first].tokens[0].number() == Some(run as i64 - 1);
        let rows = with(&|value| value == run, 0)
            .or_else(|| with(&|value| value == run + 1 && run > 1 && width > 1 && !is_grid, 1))
            .or_else(|| with(&|value| value < run, 0))
            .or_else(|| with(&|value| value == left && !is_grid, 0))
            .or_else(|| {
                counts
                    .iter()
                    .find(|count| count.value == run && run > 1 && !counts_itself)
                    .map(|count| (*count, run))
            });
        let is_other = |count: &&Count| rows.is_none_or(|(rows, _)| rows != **count);
        let fits = |count: &&Count| across > 1 && count.value == across;
        let columns = unused
            .iter()
            .rev()
            .filter(is_other)
            .find(fits)
            .or_else(|| counts.iter().rev().find(fits).filter(|_| rows.is_some() || across > 2))
            .copied();
        let height = rows
            .map(|(_, height)| height)
            .or(columns.map(|_| if letters.is_some() { 1 } else { run }))?;
        let lines = first..first + height;
        let columns = columns.filter(|_| {
            height <= run && letters.is_none_or(|_| self.letters_across(lines.clone()).is_some())
        });
        if let Some(count) = columns {
            let dimension = self.dimension(Some(count), across);
            for line in lines.clone() {
                if letters.is_some() {
                    let letter = |&byte| Token { text: vec![byte], ..Token::default() };
                    self.lines[line] = Line {
                        tokens: self.lines[line].tokens[0].text.iter().map(letter).collect(),
                        separator: b"",
                    };
                }
                self.place_tokens(line, 0, dimension);
            }
        } else if height > run {
            lines.clone().for_each(|line| _ = self.counts_its_own_line(line));
        } else if let Some((count, _)) = rows.filter(|_| width > 1) {
            let vertices =
                counts.iter().rev().filter(|other| (**other == count) == (count.value > height));
            self.find_labels(lines.clone(), vertices.copied().collect());
        }
        if let Some((count, _)) = rows {
            let dimension = self.dimension(Some(count), height);
            lines
                .enumerate()
                .for_each(|(index, line)| self.place_lines(line..line + 1, (dimension, index)));
        }
        Some(height)
    }

    /// The length of these lines if each is one word of that length, and not just a short number.
    fn letters_across(&self, lines: Range<usize>) -> Option<usize> {
        let words: Vec<&Token> = self.lines[lines]
            .iter()
            .map(|line| line.tokens.first().filter(|_| line.tokens.len() == 1))
            .collect::<Option<_>>()?;
        let len = words.first()?.text.len();
        let is_text = len > 3 || words.iter().any(|word| word.number().is_none());
        (is_text && words.iter().all(|word| word.text.len() == len && word.text.is_ascii()))
            .then_some(len)
    }

    /// Takes the first two numbers of each line for an edge's ends, if one of `bounds` holds them all.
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
            (self.token(bound).naming, self.first_label) =
                (Naming::Bound, self.first_label.min(first));
            self.lines[lines]
                .iter_mut()
                .flat_map(|line| &mut line.tokens[..2])
                .for_each(|end| end.naming = Naming::Label);
        }
    }

    /// A first line `T` over T cases of equally many sections.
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

    /// Lines after the last explained one may go or lose tokens freely. Before it, that would shift the format.
    fn free_the_rest(&mut self) {
        let is_explained = |line: &Line| {
            line.tokens.iter().any(|token| !token.places.is_empty() || !token.is_value())
        };
        let free =
            self.lines.iter().rposition(is_explained).map_or(0, |last| last + 1)..self.lines.len();
        let dimension = self.dimension(None, free.len());
        for (index, line) in free.enumerate() {
            self.place_lines(line..line + 1, (dimension, index));
            let own = self.dimension(None, self.width(line));
            self.place_tokens(line, 0, own);
        }
    }
}
