//! How the core reaches features without naming them.
//!
//! A seam is a plain type that the core declares. A feature adds values of it, and the core asks for all of them.

use std::any::Any;

/// The values that are being added.
#[derive(Default)]
pub struct Plugs(Vec<Box<dyn Any + Send + Sync>>);

/// Every value that was added. By default there are none.
#[derive(Clone, Copy, Default)]
pub struct Seams(&'static [Box<dyn Any + Send + Sync>]);

impl Plugs {
    pub fn add(&mut self, value: impl Any + Send + Sync) {
        self.0.push(Box::new(value));
    }

    /// They live as long as the process, so a front door does this once.
    pub fn finish(self) -> Seams {
        Seams(self.0.leak())
    }
}

impl Seams {
    /// In the order in which they were added.
    pub fn all<Seam: Any>(self) -> impl DoubleEndedIterator<Item = &'static Seam> + Clone {
        self.0.iter().filter_map(|value| value.downcast_ref())
    }
}
