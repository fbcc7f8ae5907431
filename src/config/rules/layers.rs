//! The options of a bundle, a config and a command line, laid over each other.

use crate::config::options::CaseOptions;

/// From the weakest to the strongest.
pub struct Layers<'a>(pub &'a [&'a CaseOptions]);

impl Layers<'_> {
    /// The value in the strongest layer that has one.
    pub fn top<T>(&self, value: impl Fn(&CaseOptions) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|layer| value(layer))
    }

    /// The values of every layer, the weakest's first.
    pub fn all<T: Clone>(&self, values: impl Fn(&CaseOptions) -> &Vec<T>) -> Vec<T> {
        self.0.iter().flat_map(|layer| values(layer)).cloned().collect()
    }
}
