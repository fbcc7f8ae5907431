//! Shrinking an input of unknown format, keeping counts in step with what they count.
//!
//! The structure is guessed once, from the original, since in a tiny input everything looks like
//! a count. Each token then knows its places along the dimensions that hold it.

mod guess;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::reduce::{Pass, Reduce, lower, pass, spans};

#[derive(Clone)]
pub struct Outline {
    lines: Vec<Line>,
    /// The length of each dimension.
    dimensions: Vec<usize>,
    /// Numbers stay at or above 1 unless the original shows that 0 is allowed.
    floor: u64,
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
    counts: Option<usize>,
    naming: Naming,
}

/// A token's part in a graph.
#[derive(Clone, Copy, Default, PartialEq)]
enum Naming {
    #[default]
    None,
    /// How many vertices the labels that follow may name.
    Bound,
    Label,
}

impl Token {
    fn number(&self) -> Option<i64> {
        let number: i64 = str::from_utf8(&self.text).ok()?.parse().ok()?;
        (number.to_string().as_bytes() == self.text).then_some(number)
    }

    fn set(&mut self, number: i64) {
        self.text = number.to_string().into_bytes();
    }

    fn is_value(&self) -> bool {
        self.counts.is_none() && self.naming == Naming::None
    }
}

impl Outline {
    fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines.iter().flat_map(|line| &line.tokens)
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Token> {
        self.lines.iter_mut().flat_map(|line| &mut line.tokens).filter(|token| token.is_value())
    }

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
                if let Some(count) = token.number().filter(|_| token.counts == Some(dimension)) {
                    token.set(count - span.len() as i64);
                }
            }
        }
        self.dimensions[dimension] -= span.len();
        if !self.labels_fit() {
            self.renumber();
        }
    }

    fn labels_fit(&self) -> bool {
        let mut bound = 0;
        self.tokens().all(|token| {
            if token.naming == Naming::Bound {
                bound = token.number().unwrap_or_default();
            }
            token.naming != Naming::Label
                || token.number().is_some_and(|label| label - self.first_label < bound)
        })
    }

    /// Closes the gaps between a graph's labels, and drops the vertices that leaves unused.
    fn renumber(&mut self) {
        let first = self.first_label;
        let mut named: Vec<_> = self
            .lines
            .iter_mut()
            .flat_map(|line| &mut line.tokens)
            .filter(|token| token.naming != Naming::None)
            .collect();
        for graph in named.chunk_by_mut(|_, next| next.naming == Naming::Label) {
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

    /// Magnitudes to try in place of a number's, with its sign.
    fn smaller(&self, number: i64) -> impl Iterator<Item = i64> + use<> {
        let flipped = number.checked_neg().filter(|_| number < 0);
        lower(number.unsigned_abs(), self.floor)
            .map(move |size| size as i64 * number.signum())
            .chain(flipped)
    }
}

impl Reduce for Outline {
    fn passes(&self) -> Vec<Pass<Self>> {
        let dimensions = self.dimensions.clone().into_iter().enumerate();
        // Few problems allow an empty list, so one item always stays.
        let removals = dimensions
            .flat_map(|(dimension, len)| spans(len).skip(1).map(move |span| (dimension, span)));
        let values: Vec<_> = self.tokens().filter(|token| token.is_value()).collect();
        let numbers = BTreeSet::from_iter(values.iter().filter_map(|token| token.number()));
        let together = Vec::from_iter(numbers.iter().map(|&number| (number, self.smaller(number))));
        let alone = Vec::from_iter(
            values
                .iter()
                .enumerate()
                .filter_map(|(at, token)| Some((at, self.smaller(token.number()?)))),
        );
        let words = Vec::from_iter(
            values
                .iter()
                .enumerate()
                .filter(|(_, token)| token.number().is_none())
                .map(|(at, token)| (at, token.text.len())),
        );
        vec![
            pass(removals, Self::remove),
            pass([()], |outline, ()| outline.renumber()),
            pass(spans(values.len()).filter(|span| span.len() > 1), |outline, span| {
                let floor = outline.floor as i64;
                let numbers = outline
                    .values_mut()
                    .take(span.end)
                    .skip(span.start)
                    .filter(|token| token.number().is_some());
                numbers.for_each(|token| token.set(floor));
            }),
            pass(
                together.into_iter().flat_map(|(from, smaller)| smaller.map(move |to| (from, to))),
                |outline, (from, to)| {
                    outline
                        .values_mut()
                        .filter(|token| token.number() == Some(from))
                        .for_each(|token| token.set(to));
                },
            ),
            pass(
                alone.into_iter().flat_map(|(at, smaller)| smaller.map(move |to| (at, to))),
                |outline, (at, to)| {
                    outline.values_mut().skip(at).take(1).for_each(|token| token.set(to));
                },
            ),
            pass(
                words
                    .into_iter()
                    .flat_map(|(at, len)| spans(len).skip(1).map(move |span| (at, span))),
                |outline, (at, span)| {
                    outline
                        .values_mut()
                        .skip(at)
                        .take(1)
                        .for_each(|token| drop(token.text.drain(span.clone())));
                },
            ),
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
        let is_utf8 =
            |outline: &Self| outline.tokens().all(|token| str::from_utf8(&token.text).is_ok());
        (self.labels_fit() && (is_utf8(self) || !is_utf8(parent))).then_some(text)
    }
}
