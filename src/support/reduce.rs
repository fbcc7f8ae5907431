//! The traits and helpers for shrinking a failing input, which offers edits that may simplify it.

use std::ops::Range;

/// One change, to be tried on a copy.
pub type Edit<T> = Box<dyn Fn(&mut T) + Send + Sync>;

/// Edits of one kind, with the largest change first.
pub type Edits<T> = Box<dyn Iterator<Item = Edit<T>>>;

/// An input whose structure is known.
pub trait Reduce: Clone + Send + Sync + 'static {
    /// The kinds of edit to try on this input, in order.
    fn passes(&self) -> Vec<Edits<Self>>;

    /// The input as a file, unless the edit that made it from `parent` broke a rule.
    fn text_if_valid(&self, parent: &Self) -> Option<Vec<u8>>;
}

/// Makes an edited input and its text when called, since most are never needed.
pub type Candidate<'a> = Box<dyn Fn() -> Option<(Box<dyn Shrinkable>, Vec<u8>)> + Send + Sync + 'a>;

/// A [`Reduce`] as a trait object, so that one shrinking loop serves every type of input.
pub trait Shrinkable: Send + Sync {
    /// The candidates of the pass with this number, if there is one.
    fn candidates(&self, pass: usize) -> Option<Box<dyn Iterator<Item = Candidate<'_>> + '_>>;
}

impl<T: Reduce> Shrinkable for T {
    fn candidates(&self, pass: usize) -> Option<Box<dyn Iterator<Item = Candidate<'_>> + '_>> {
        let edits = self.passes().into_iter().nth(pass)?;
        Some(Box::new(edits.map(move |edit| -> Candidate {
            Box::new(move || {
                let mut edited = self.clone();
                edit(&mut edited);
                let text = edited.text_if_valid(self)?;
                Some((Box::new(edited), text))
            })
        })))
    }
}

/// A pass that applies `edit` with each of `choices` in turn.
pub fn pass<T: 'static, C: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = C> + 'static,
    edit: fn(&mut T, C),
) -> Edits<T> {
    let bind = move |choice: C| -> Edit<T> { Box::new(move |input| edit(input, choice.clone())) };
    Box::new(choices.into_iter().map(bind))
}

/// All of `0..len`, then its halves, quarters and so on down to single items, last ones first.
pub fn spans(len: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let widths = std::iter::successors(Some(len), |&width| (width > 1).then(|| width.div_ceil(2)));
    widths.filter(|&width| width > 0).flat_map(move |width| {
        (1..=len).rev().step_by(width).map(move |end| end.saturating_sub(width)..end)
    })
}

/// Values from `floor` up to just under `value`, each halving the distance that is left.
pub fn lower(value: u64, floor: u64) -> impl Iterator<Item = u64> + Clone {
    let gaps = std::iter::successors(Some(value.saturating_sub(floor)), |gap| Some(gap / 2));
    gaps.take_while(|&gap| gap > 0).map(move |gap| value - gap)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_and_values_start_with_the_largest_change() {
        assert_eq!(Vec::from_iter(spans(3)), [0..3, 1..3, 0..1, 2..3, 1..2, 0..1]);
        assert_eq!(spans(0).count(), 0);
        assert_eq!(Vec::from_iter(lower(9, 1)), [1, 5, 7, 8]);
    }
}
