//! Shrinking an input of unknown format, keeping counts in step with what they count.
//!
//! The structure is guessed once, from the original, since in a tiny input everything looks like
//! a count. A dimension is a sequence whose items can be removed, such as the rows of a grid, its
//! columns, or the test cases in a file. Each token records its index in every dimension that it
//! belongs to.

mod guess;
mod positions;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::support::reduce::{Edits, Reduce, lower, pass, spans};

/// An input split into tokens, with its guessed structure.
#[derive(Clone)]
pub struct Outline {
    lines: Vec<Line>,
    /// The length of each dimension.
    dimensions: Vec<usize>,
    /// Numbers stay at or above 1 unless the original shows that 0 is allowed.
    min_magnitude: u64,
    /// Whether the vertices of a graph are numbered from 0 or from 1.
    first_label: i64,
}

#[derive(Clone)]
struct Line {
    tokens: Vec<Token>,
    /// Empty for a row of characters.
    separator: &'static [u8],
}

#[derive(Clone, Default)]
struct Token {
    text: Vec<u8>,
    /// Pairs of a dimension and an index along it.
    places: Vec<(usize, usize)>,
    /// The dimension whose length this token gives, if any.
    counts: Option<usize>,
    graph_role: GraphRole,
}

/// A token's part in a graph.
#[derive(Clone, Copy, Default, PartialEq)]
enum GraphRole {
    #[default]
    None,
    /// How many vertices the labels that follow may name.
    VertexCount,
    /// The number of the vertex at one end of an edge.
    Label,
}

impl Token {
    /// The token as an integer, if writing that back gives the same text (so not `007` or `+7`).
    fn number(&self) -> Option<i64> {
        let number: i64 = str::from_utf8(&self.text).ok()?.parse().ok()?;
        (number.to_string().as_bytes() == self.text).then_some(number)
    }

    fn set(&mut self, number: i64) {
        self.text = number.to_string().into_bytes();
    }

    /// Whether this is plain data, which can change without affecting the structure.
    fn is_value(&self) -> bool {
        self.counts.is_none() && self.graph_role == GraphRole::None
    }
}

impl Outline {
    fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines.iter().flat_map(|line| &line.tokens)
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Token> {
        self.lines.iter_mut().flat_map(|line| &mut line.tokens).filter(|token| token.is_value())
    }

    /// Removes the items in `span` from a dimension, and lowers the counts of that dimension.
    fn remove(&mut self, (dimension, span): (usize, Range<usize>)) {
        let is_removed = |token: &Token| {
            token.places.iter().any(|(along, index)| *along == dimension && span.contains(index))
        };
        self.lines.retain(|line| line.tokens.is_empty() || !line.tokens.iter().all(is_removed));
        for line in &mut self.lines {
            line.tokens.retain(|token| !is_removed(token));
            for token in &mut line.tokens {
                let later = token
                    .places
                    .iter_mut()
                    .filter(|place| place.0 == dimension && place.1 >= span.end);
                later.for_each(|place| place.1 -= span.len());
                if token.counts == Some(dimension)
                    && let Some(count) = token.number()
                {
                    token.set(count - span.len() as i64);
                }
            }
        }
        self.dimensions[dimension] -= span.len();
        if !self.labels_fit() {
            self.renumber();
        }
    }

    /// Whether every edge's ends are within the vertex count of its graph.
    fn labels_fit(&self) -> bool {
        let mut bound = 0;
        self.tokens().all(|token| {
            if token.graph_role == GraphRole::VertexCount {
                bound = token.number().unwrap_or_default();
            }
            token.graph_role != GraphRole::Label
                || token.number().is_some_and(|label| label - self.first_label < bound)
        })
    }

    /// Makes each graph's labels consecutive, and lowers its vertex count to match unless that
    /// number also counts lines or tokens.
    fn renumber(&mut self) {
        let first = self.first_label;
        let mut named: Vec<_> = self
            .lines
            .iter_mut()
            .flat_map(|line| &mut line.tokens)
            .filter(|token| token.graph_role != GraphRole::None)
            .collect();
        for graph in named.chunk_by_mut(|_, next| next.graph_role == GraphRole::Label) {
            let [bound, labels @ ..] = graph else { continue };
            let used =
                Vec::from_iter(BTreeSet::from_iter(labels.iter().map(|label| label.number())));
            labels.iter_mut().for_each(|label| {
                label.set(first + used.partition_point(|other| *other < label.number()) as i64)
            });
            if bound.counts.is_none() {
                bound.set(used.len().max(1) as i64);
            }
        }
    }

    /// Numbers to try in place of `number`: those nearer to zero, then its absolute value.
    fn smaller(&self, number: i64) -> impl Iterator<Item = i64> + use<> {
        let flipped = number.checked_neg().filter(|_| number < 0);
        lower(number.unsigned_abs(), self.min_magnitude)
            .map(move |size| size as i64 * number.signum())
            .chain(flipped)
    }

    /// Each span of each dimension that might be removed.
    fn removals(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let dimensions = self.dimensions.clone().into_iter().enumerate();
        // Few problems allow an empty list, so the first span, which is all of it, is skipped.
        dimensions
            .flat_map(|(dimension, len)| spans(len).skip(1).map(move |span| (dimension, span)))
    }

    /// Sets all the numbers in a span of `values` to the minimum at once.
    fn minimise_spans(values: &[&Token]) -> Edits<Self> {
        pass(spans(values.len()).filter(|span| span.len() > 1), |outline, span| {
            let minimum = outline.min_magnitude as i64;
            let in_span = outline.values_mut().take(span.end).skip(span.start);
            in_span.filter(|token| token.number().is_some()).for_each(|token| token.set(minimum));
        })
    }

    /// Lowers every copy of a number together, since a failure may depend on their being equal.
    fn lower_equal_numbers(&self, values: &[&Token]) -> Edits<Self> {
        let numbers = BTreeSet::from_iter(values.iter().filter_map(|token| token.number()));
        let options = Vec::from_iter(numbers.iter().map(|&number| (number, self.smaller(number))));
        let changes =
            options.into_iter().flat_map(|(from, smaller)| smaller.map(move |to| (from, to)));
        pass(changes, |outline, (from, to)| {
            let copies = outline.values_mut().filter(|token| token.number() == Some(from));
            copies.for_each(|token| token.set(to));
        })
    }

    fn lower_single_numbers(&self, values: &[&Token]) -> Edits<Self> {
        let options: Vec<_> = values
            .iter()
            .enumerate()
            .filter_map(|(at, token)| Some((at, self.smaller(token.number()?))))
            .collect();
        let changes = options.into_iter().flat_map(|(at, smaller)| smaller.map(move |to| (at, to)));
        pass(changes, |outline, (at, to)| {
            if let Some(token) = outline.values_mut().nth(at) {
                token.set(to);
            }
        })
    }

    /// Removes part of a token that is not a number, but never all of it.
    fn shorten_words(values: &[&Token]) -> Edits<Self> {
        let lengths: Vec<_> = values
            .iter()
            .enumerate()
            .filter(|(_, token)| token.number().is_none())
            .map(|(at, token)| (at, token.text.len()))
            .collect();
        let cuts = lengths
            .into_iter()
            .flat_map(|(at, len)| spans(len).skip(1).map(move |span| (at, span)));
        pass(cuts, |outline, (at, span)| {
            if let Some(token) = outline.values_mut().nth(at) {
                token.text.drain(span);
            }
        })
    }
}

impl Reduce for Outline {
    fn passes(&self) -> Vec<Edits<Self>> {
        let values: Vec<_> = self.tokens().filter(|token| token.is_value()).collect();
        vec![
            pass(self.removals(), Self::remove),
            self.remove_and_rank(),
            self.remove_and_shift(),
            pass([()], |outline, ()| outline.renumber()),
            Self::minimise_spans(&values),
            self.lower_equal_numbers(&values),
            self.lower_single_numbers(&values),
            Self::shorten_words(&values),
        ]
    }

    fn text_if_valid(&self, parent: &Self) -> Option<Vec<u8>> {
        let line = |line: &Line| {
            [
                Vec::from_iter(line.tokens.iter().map(|token| &token.text[..]))
                    .join(line.separator),
                vec![b'\n'],
            ]
            .concat()
        };
        let text: Vec<u8> = self.lines.iter().flat_map(line).collect();
        // Shortening a word must not cut a character in half.
        let is_utf8 =
            |outline: &Self| outline.tokens().all(|token| str::from_utf8(&token.text).is_ok());
        (self.labels_fit() && (is_utf8(self) || !is_utf8(parent))).then_some(text)
    }
}
