//! The options of a bundle, a config and a command line, laid over each other.

use crate::config::options::CaseOptions;
use crate::config::options::inline_rule::InlineRule;

/// From the weakest to the strongest.
pub struct Layers<'a>(pub &'a [&'a CaseOptions]);

impl Layers<'_> {
    /// The value in the strongest layer that has one.
    pub fn top<T>(&self, value: impl Fn(&CaseOptions) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|layer| value(layer))
    }

    /// A layer's `[[inline]]` rules replace those below it.
    pub fn inline(&self) -> &[InlineRule] {
        self.0.iter().rev().find_map(|layer| layer.inline.as_deref()).unwrap_or_default()
    }

    /// The values of every layer, the weakest's first.
    pub fn all<T: Clone>(&self, values: impl Fn(&CaseOptions) -> &Vec<T>) -> Vec<T> {
        self.0.iter().flat_map(|layer| values(layer)).cloned().collect()
    }
}
