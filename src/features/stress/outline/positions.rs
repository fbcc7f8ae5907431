//! Removing items that other numbers refer to by their position.
//!
//! Nothing says which numbers are positions, so each reading is tried, and the validator and the
//! verdict decide.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{GraphRole, Outline, Token};
use crate::support::reduce::{Edits, pass};

/// A query such as `2 l r` starts with its kind, and ends with this many positions.
const POSITIONS_IN_A_QUERY: usize = 2;

impl Token {
    fn is_along(&self, dimension: usize) -> bool {
        self.places.iter().any(|(along, _)| *along == dimension)
    }
}

impl Outline {
    /// Keeps a permutation one, by giving the numbers that remain their ranks.
    pub(super) fn remove_and_rank(&self) -> Edits<Self> {
        pass(self.removals(), |outline, (dimension, span)| {
            outline.remove((dimension, span));
            let first = outline.min_magnitude as i64;
            let mut members =
                Vec::from_iter(outline.values_mut().filter(|token| token.is_along(dimension)));
            let sorted = Vec::from_iter(BTreeSet::from_iter(
                members.iter().filter_map(|token| token.number()),
            ));
            for token in &mut members {
                if let Some(number) = token.number() {
                    token.set(first + sorted.partition_point(|&other| other < number) as i64);
                }
            }
        })
    }

    /// Keeps positions in other lists pointing at the same items, or at the nearest that remain.
    pub(super) fn remove_and_shift(&self) -> Edits<Self> {
        let readings = self
            .removals()
            .flat_map(|removal| [(removal.clone(), POSITIONS_IN_A_QUERY), (removal, usize::MAX)]);
        pass(readings, |outline, ((dimension, span), last_of_a_line)| {
            outline.shift_positions(dimension, &span, last_of_a_line);
            outline.remove((dimension, span));
        })
    }

    fn shift_positions(&mut self, dimension: usize, removed: &Range<usize>, last_of_a_line: usize) {
        let len = self.dimensions[dimension];
        let is_elsewhere = |token: &&mut Token| {
            token.counts.is_none()
                && token.graph_role != GraphRole::VertexCount
                && !token.places.is_empty()
                && !token.is_along(dimension)
        };
        let ends = self
            .lines
            .iter_mut()
            .flat_map(|line| line.tokens.iter_mut().rev().take(last_of_a_line));
        let mut positions = Vec::from_iter(ends.filter(is_elsewhere));
        let first = i64::from(positions.iter().all(|token| token.number() != Some(0)));
        for token in &mut positions {
            let index =
                token.number().and_then(|number| usize::try_from(number.checked_sub(first)?).ok());
            if let Some(index) = index.filter(|&index| index < len) {
                let moved = index - (index.clamp(removed.start, removed.end) - removed.start);
                token.set(first + moved.min(len.saturating_sub(removed.len() + 1)) as i64);
            }
        }
    }
}
